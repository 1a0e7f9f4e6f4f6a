// Which cells go where. A rank's halo is covered by the boxes of other ranks, their periodic
// repeats and their mirror images in walls. Each overlap is a segment, sent straight from its
// owner, so one round serves a halo of any width.
#pragma once

#include "backend/device.h"
#include "grid/domain.h"

typedef enum {
  CARGO_NONE,
  CARGO_CURRENT,   // three components of integer sums, added up, for the filter
  CARGO_CHARGE,    // likewise, one component on the nodes
  CARGO_FIELDS,    // E and B, copied
  CARGO_SMOOTHING, // one component of reals in grid.current, copied to both sides
  CARGO_SAMPLE,    // one component of reals in grid.current, copied to the cells above
} CargoKind;

typedef struct {
  CargoKind kind;
  void *array;
} Cargo;

// A block of an array, and where it lies in a message.
typedef struct {
  void *array;
  char *buffer;
  int64_t array_start;
  int64_t buffer_start; // in bytes
  int64_t stride[3];    // negative in a mirror image
  int64_t first_chunk;  // teams share out all segments in chunks
  int size[3];
  int sign; // of integers to be added; 0 for reals to be copied
} Segment;

// Values for each team. Long chunks repay the search for their segment; on a small grid they
// would leave a GPU idle.
INLINE int segment_chunk(const Grid *grid) { return grid->field.size > 1 << 21 ? 4096 : 512; }

typedef struct {
  Segment *segments;
  int capacity; // further segments are only counted
  int count;
  int64_t chunks;
} SegmentList;

// Cargo moves from its owners under the cuts `from` into the halos under the cuts `to`.
typedef struct {
  const Domain *domain;
  const Cuts *from, *to;
  int filter_passes;
  int x_margin; // more cells of E and B on each side, to size for moves of the cuts
} HaloRoute;

// Lists what the rank at `source` sends to the one at `target`, as seen by one of the two, packed
// from byte `start` of `buffer`. Returns the byte where it ends.
C_LINKAGE int64_t halo_list_segments(SegmentList *list, const HaloRoute *route, Cargo cargo,
                                     const int source[3], const int target[3], bool sending,
                                     char *buffer, int64_t start);

// Whether any cargo could pass between two places along an axis.
C_LINKAGE bool halo_connects(const HaloRoute *route, int axis, int place, int other);

typedef struct {
  Grid grid;
  const Segment *segments;
  int count;
} HaloCopy;

DECLARE_KERNEL(pack_segments, HaloCopy, int64_t)
DECLARE_KERNEL(unpack_segments, HaloCopy, int64_t)
