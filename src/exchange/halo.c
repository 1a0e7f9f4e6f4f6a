#include "exchange/halo.h"

// How far beyond its own cells a rank has something to give, and how far it needs.
typedef struct {
  int components;
  bool summed;
  int source_below, source_above, target_below, target_above;
} Reach;

static Reach cargo_reach(const HaloRoute *route, CargoKind kind, int axis) {
  const Grid *grid = &route->domain->grid;
  const int ghosts = grid_field_ghosts(grid) + (axis ? 0 : route->x_margin);
  if (kind == CARGO_FIELDS) return (Reach){FIELD_COMPONENTS, false, 0, 0, ghosts, ghosts};
  const int smoothing = route->domain->smoothing_ghosts;
  if (kind == CARGO_SMOOTHING) return (Reach){1, false, 0, 0, smoothing, smoothing};
  if (kind == CARGO_SAMPLE) return (Reach){1, false, 0, 0, 0, route->domain->current_ghosts};
  const int given = grid_shape_reach(grid),
            needed = grid_driven_ghosts(grid) + route->filter_passes;
  return (Reach){kind == CARGO_CURRENT ? 3 : 1, true, given, given + 1, needed, needed + 1};
}

// Along one axis: `length` cells from `source`, taken in `direction`, land upwards from `target`.
typedef struct {
  int source, target, length, direction;
} Run;

// A one-cell axis repeats once for each cell of the halo, and again in its mirror images.
enum { MAX_RUNS = 4 * (MAX_FILTER_PASSES + 8) };

typedef struct {
  int count;
  Run run[MAX_RUNS];
} Runs;

// Adds the overlap with [lo, hi) of the image that takes cell i to offset + direction i.
static void add_image(Runs *runs, const int64_t source[2], int64_t lo, int64_t hi, int64_t offset,
                      int direction) {
  const int64_t first = max_long(direction > 0 ? offset + source[0] : offset - source[1] + 1, lo);
  const int64_t end = min_long(direction > 0 ? offset + source[1] : offset - source[0] + 1, hi);
  if (first >= end) return;
  runs->run[runs->count++] =
      (Run){(int)((first - offset) * direction), (int)first, (int)(end - first), direction};
}

static void find_runs(Runs *runs, const HaloRoute *route, CargoKind kind, int axis, bool half,
                      int source_place, int target_place) {
  const Domain *domain = route->domain;
  runs->count = 0;
  if (axis >= domain->grid.dim) {
    runs->run[runs->count++] = (Run){0, 0, 1, 1};
    return;
  }
  const Reach reach = cargo_reach(route, kind, axis);
  const bool periodic = domain->grid.periodic[axis];
  const int *from = route->from->at[axis], *to = route->to->at[axis];
  const int64_t cells =
      route->from == &domain->widest ? from[domain->ranks[axis]] : domain->grid.cells[axis];
  int64_t source[2] = {from[source_place] - reach.source_below,
                       from[source_place + 1] + reach.source_above};
  if (!periodic && kind == CARGO_FIELDS && source[1] == cells) source[1]++; // the far wall's nodes
  const int64_t lo = to[target_place] - reach.target_below;
  const int64_t hi = to[target_place + 1] + reach.target_above;

  // Sums are mirrored in walls as in a conductor, which makes a period of twice the length.
  const bool mirrored = !periodic && reach.summed;
  const int64_t period = mirrored ? 2 * cells : cells;
  const int64_t repeats =
      periodic || mirrored ? (reach.target_above + reach.source_above) / period + 1 : 0;
  for (int64_t k = -repeats; k <= repeats; k++) {
    if (kind != CARGO_SAMPLE || k == 0) add_image(runs, source, lo, hi, k * period, 1);
    if (mirrored) add_image(runs, source, lo, hi, k * period - half, -1);
  }
}

bool halo_connects(const HaloRoute *route, int axis, int place, int other) {
  Runs runs;
  for (CargoKind kind = CARGO_CURRENT; kind <= CARGO_SAMPLE; kind++)
    for (int way = 0; way < 4; way++) {
      find_runs(&runs, route, kind, axis, way / 2, way % 2 ? place : other,
                way % 2 ? other : place);
      if (runs.count) return true;
    }
  return false;
}

// One component of a cargo between two ranks.
typedef struct {
  Segment model; // with the array, the buffer and the sign
  Layout layout;
  int component, chunk;
  bool sending, to_self;
  bool half[3];
} Stream;

static int64_t add_segment(SegmentList *list, const Stream *stream, const Run run[3],
                           int64_t start) {
  Segment segment = stream->model;
  int cell[3];
  bool in_place = stream->to_self;
  for (int a = 0; a < 3; a++) {
    in_place = in_place && run[a].source == run[a].target && run[a].direction > 0;
    cell[a] = stream->sending ? run[a].source : run[a].target;
    segment.size[a] = run[a].length;
    segment.stride[a] = stream->layout.stride[a] * (stream->sending ? run[a].direction : 1);
    if (run[a].direction < 0 && !stream->half[a]) segment.sign = -segment.sign;
  }
  if (in_place) return start;

  const int64_t volume = (int64_t)run[0].length * run[1].length * run[2].length;
  segment.array_start =
      stream->component * stream->layout.size + layout_index(&stream->layout, cell);
  segment.buffer_start = start;
  segment.first_chunk = list->chunks;
  if (list->count < list->capacity) list->segments[list->count] = segment;
  list->count++;
  list->chunks += divide_up(volume, stream->chunk);
  return start + round_up(volume * (int64_t)(segment.sign ? sizeof(int) : sizeof(real)), 8);
}

int64_t halo_list_segments(SegmentList *list, const HaloRoute *route, Cargo cargo,
                           const int source[3], const int target[3], bool sending, char *buffer,
                           int64_t start) {
  if (cargo.kind == CARGO_NONE) return start;
  const Domain *domain = route->domain;
  const Reach reach = cargo_reach(route, cargo.kind, 0);
  const Grid grid = domain_grid(domain, sending ? route->from : route->to);
  Stream stream = {
      .model = {.array = cargo.array, .sign = reach.summed},
      .layout = cargo.kind == CARGO_FIELDS ? grid.field : grid.current,
      .chunk = segment_chunk(&grid),
      .sending = sending,
      .to_self = domain_rank_at(domain, source) == domain_rank_at(domain, target),
  };
  stream.model.buffer = buffer;

  Runs runs[3];
  for (; stream.component < reach.components; stream.component++) {
    for (int a = 0; a < 3; a++) {
      stream.half[a] = cargo.kind == CARGO_CURRENT && staggered(stream.component, a);
      find_runs(&runs[a], route, cargo.kind, a, stream.half[a], source[a], target[a]);
    }
    for (int k = 0; k < runs[2].count; k++)
      for (int j = 0; j < runs[1].count; j++)
        for (int i = 0; i < runs[0].count; i++)
          start = add_segment(list, &stream,
                              (Run[]){runs[0].run[i], runs[1].run[j], runs[2].run[k]}, start);
  }
  return start;
}
