#include "exchange/halo.h"
#include "exchange/post.h"
#include "exchange/slab_load.h"
#include "particles/pages.h"

KERNEL_INLINE Segment segment_of_chunk(const HaloCopy *copy, int64_t chunk) {
  int low = 0, high = copy->count;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    if (copy->segments[middle].first_chunk <= chunk)
      low = middle;
    else
      high = middle;
  }
  return copy->segments[low];
}

// Copies `length` values of a row.
KERNEL_INLINE void copy_run(const Segment *segment, int64_t in_array, int64_t in_buffer, int length,
                            bool packing) {
  char *buffer = segment->buffer + segment->buffer_start;
  const int64_t step = segment->stride[0];
  if (segment->sign) {
    int *sum = (int *)segment->array + in_array, *packed = (int *)buffer + in_buffer;
    for (int k = 0; k < length && packing; k++) packed[k] = sum[k * step];
    for (int k = 0; k < length && !packing; k++) accumulate(&sum[k], segment->sign * packed[k]);
  } else {
    real *value = (real *)segment->array + in_array, *packed = (real *)buffer + in_buffer;
    for (int k = 0; k < length; k++) (packing ? packed : value)[k] = (packing ? value : packed)[k];
  }
}

// Takes whole multiples of `size` out of a place. A lone member seldom needs the division.
KERNEL_INLINE unsigned carry(unsigned *place, unsigned size) {
  const unsigned whole = TEAM_SIZE == 1 && *place <= size ? *place == size : *place / size;
  *place -= whole * size;
  return whole;
}

KERNEL_INLINE void copy_chunk(const HaloCopy *copy, const Segment *segment, int64_t chunk,
                              bool packing) {
  const int64_t first = (chunk - segment->first_chunk) * segment_chunk(&copy->grid);
  const int64_t volume = (int64_t)segment->size[0] * segment->size[1] * segment->size[2];
  const int length = (int)min_long(volume - first, segment_chunk(&copy->grid));
  // A lone member takes the rest of a row at a time.
  unsigned x = (unsigned)first + team_member(), y = 0, z = 0;
  for (int i = team_member(), run; i < length; i += run * TEAM_SIZE, x += run * TEAM_SIZE) {
    if (x >= (unsigned)segment->size[0]) {
      y += carry(&x, segment->size[0]);
      if (DIM == 3) z += carry(&y, segment->size[1]);
    }
    const int64_t offset = x * segment->stride[0] + y * segment->stride[1] + z * segment->stride[2];
    run = TEAM_SIZE == 1 ? min_int(segment->size[0] - (int)x, length - i) : 1;
    if (TEAM_SIZE == 1) { // short rows each miss the cache
      const int64_t later = segment->array_start + offset + 12 * segment->stride[1];
      lane_prefetch((char *)segment->array + later * (segment->sign ? sizeof(int) : sizeof(real)),
                    1);
    }
    copy_run(segment, segment->array_start + offset, first + i, run, packing);
  }
}

TEAM_KERNEL(pack_segments, HaloCopy) {
  const Segment segment = segment_of_chunk(args, team.index);
  copy_chunk(args, &segment, team.index, true);
}

// Sums from several segments may land on one cell.
TEAM_KERNEL(unpack_segments, HaloCopy) {
  const Segment segment = segment_of_chunk(args, team.index);
  if (TEAM_SIZE == 1 && segment.sign) {
    TEAM_ACCUMULATES { copy_chunk(args, &segment, team.index, false); }
  } else {
    copy_chunk(args, &segment, team.index, false);
  }
}

TEAM_KERNEL(post_particles, Post) {
  const Box *own = &args->grid.own;
  const int length = queue_length(&args->store.transit);
  LAUNCH_EACH (i, length) {
    Particle *particle = &args->store.transit.particles[i];
    if (particle->species == NO_SPECIES) continue;
    int direction = DIRECTIONS / 2;
    EACH (a, DIM) {
      const int side = (particle->cell[a] >= own->hi[a]) - (particle->cell[a] < own->lo[a]);
      if (args->cut[a]) direction += side * (a == 0 ? 1 : a == 1 ? 3 : 9);
    }
    if (direction == DIRECTIONS / 2) continue;

    const int m = args->mailbox_at[direction], index = atomic_add(&args->posted[m], 1);
    if (index >= args->mailbox[m].capacity) continue;
    particle_wrap(&args->grid, particle);
    ((Particle *)(args->send + args->mailbox[m].offset + MAILBOX_HEADER))[index] = *particle;
    particle->species = NO_SPECIES;
    particle->escaped = false;
  }
}

TEAM_KERNEL(seal_mailboxes, Post) {
  TEAM_EACH (m, args->mailbox_count)
    *(int *)(args->send + args->mailbox[m].offset) =
        min_int(args->posted[m], args->mailbox[m].capacity);
}

TEAM_KERNEL(collect_particles, Post) {
  for (int m = 0; m < args->mailbox_count; m++) {
    const char *mailbox = args->receive + args->mailbox[m].offset;
    const int count = *(const int *)mailbox;
    LAUNCH_EACH (i, count)
      transit_put(&args->store, atomic_add(args->store.transit.count, 1),
                  (const Particle *)(mailbox + MAILBOX_HEADER) + i);
  }
}

TEAM_KERNEL(count_slab_load, LoadCount) {
  TEAM_SHARED int in_plane[TILE_PLANES];
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  const int lo = args->grid.own.lo[0], hi = args->grid.own.hi[0], first = shard.corner[0];
  const bool near_end = first < lo + MAX_CUT_MOVE || first + TILE_PLANES > hi - MAX_CUT_MOVE;
  if (store_broken(store)) return;

  TEAM_EACH (i, TILE_PLANES) in_plane[i] = 0;
  team_sync();
  for (int s = 0; s < store->species_count; s++) {
    const int count = shard_count(store, &shard, s);
    if (team_leader()) atomic_add_long(&args->load->total, count);
    TEAM_EACH (i, near_end ? count : 0)
      team_add(&in_plane[shard_particle(store, &shard, s, i).cell[0] - first], 1);
  }
  team_sync();
  TEAM_EACH (i, TILE_PLANES)
    EACH (side, 2) {
      const int depth = side ? hi - 1 - (first + i) : first + i - lo;
      if (in_plane[i] && depth < MAX_CUT_MOVE)
        atomic_add_long(&args->load->plane[side][depth], in_plane[i]);
    }
}
