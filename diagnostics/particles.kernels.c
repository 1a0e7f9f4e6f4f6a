#include "diagnostics/batch.h"
#include "diagnostics/frames.h"

#include "base/tally_kernel.h"

KERNEL_INLINE void moment_terms(double *term, const Batch *batch, Moment moment) {
  if (moment.index[0] == NO_INDEX) {
    BATCH_EACH (k, *batch) term[k] = 1;
    return;
  }
  double gamma[BATCH];
  BATCH_EACH (k, *batch) {
    const double u[3] = {batch_u(batch, 0, k), batch_u(batch, 1, k), batch_u(batch, 2, k)};
    gamma[k] = sqrt(1 + dot(u, u));
    term[k] = 1 / gamma[k];
  }
  EACH (n, 2) {
    const int index = moment.index[n];
    if (index == 0)
      BATCH_EACH (k, *batch) term[k] *= gamma[k];
    if (index > 0)
      BATCH_EACH (k, *batch) term[k] *= batch_u(batch, index - 1, k);
  }
}

KERNEL_INLINE void kinetic_terms(double *term, const Batch *batch) {
  BATCH_EACH (k, *batch) {
    Particle particle = particle_blank(0);
    EACH (c, 3) particle.u[c] = batch_u(batch, c, k);
    term[k] = particle_kinetic(&particle);
  }
}

TEAM_KERNEL(sum_particles, ParticleSum) {
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  const int count = shard_count(store, &shard, args->species);
  if (count == 0) return;
  if (team_leader()) atomic_add_long(&args->total->count, count);

  ExactSum sum = {{0, 0, 0}};
  if (args->kind == SUM_HASH) {
    uint64_t hash = 0;
    TEAM_EACH (i, count) {
      const Particle particle = shard_particle(store, &shard, args->species, i);
      hash += particle_hash(&args->grid, &particle);
    }
    sum.limb[0] = (int64_t)hash;
  } else {
    TEAM_EACH_BATCH (first, count) {
      const Batch batch = shard_batch(store, &shard, args->species, first);
      double term[BATCH];
      if (args->kind == SUM_KINETIC)
        kinetic_terms(term, &batch);
      else
        moment_terms(term, &batch, args->moment);
      BATCH_EACH (k, batch) exact_add_checked(&sum, term[k], store->tally);
    }
  }
  team_add_to_exact(&args->total->kinetic, &sum);
}

// A team keeps values for the cells of its tile, with x running fastest.
enum {
  TILE_ROWS = TILE_CELLS(DIM, 1, 1),
  TILE_LAYERS = TILE_CELLS(DIM, 1, 2),
  TILE_VOLUME = TILE_PLANES * TILE_ROWS * TILE_LAYERS
};

KERNEL_INLINE int tile_index(int x, int y, int z) { return (z * TILE_ROWS + y) * TILE_PLANES + x; }

// This rank's cells of a tile, counted from its corner.
KERNEL_INLINE Box tile_part(const Store *store, const Shard *shard) {
  Box part;
  EACH (a, 3) {
    part.lo[a] = max_int(store->grid.own.lo[a] - shard->corner[a], 0);
    part.hi[a] = min_int(store->grid.own.hi[a] - shard->corner[a], 1 << store->tile_bits[a]);
  }
  return part;
}

// The frame in which the plasma of each cell is at rest, and the direction of B there. Lanes may
// run past the last cell.
typedef struct {
  double v[3][TILE_VOLUME + LANES], direction[3][TILE_VOLUME + LANES];
  double gamma[TILE_VOLUME + LANES], along[TILE_VOLUME + LANES];
} RestFrames;

// Of LANES cells.
KERNEL_INLINE void find_rest_frames(RestFrames *frames, int first, const MomentSample *sample,
                                    const int cell[3]) {
  const int row[3] = {cell[0], sample->by_planes ? sample->grid.own.lo[1] : cell[1],
                      sample->by_planes ? sample->grid.own.lo[2] : cell[2]};
  const int64_t index = layout_index(&sample->grid.current, row);
  real lanes[3][3][LANES];
  EACH (c, 3) {
    lane_store(lanes[0][c], lane_load(sample->velocity[c] + index), LANES);
    lane_store(lanes[1][c], centred_value(&sample->fields, QUANTITY_E, c, cell), LANES);
    lane_store(lanes[2][c], centred_value(&sample->fields, QUANTITY_B, c, cell), LANES);
  }
  for (int l = 0; l < LANES; l++) {
    double v[3], e[3], b[3], direction[3];
    EACH (c, 3) v[c] = lanes[0][c][l], e[c] = lanes[1][c][l], b[c] = lanes[2][c][l];
    // Rounding may take the velocity of a very fast flow to c.
    const double room = (1 - 0x1p-30) / sqrt(dot(v, v)), shrink = room < 1 ? room : 1;
    const Boost boost = boost_to(shrink * v[0], shrink * v[1], shrink * v[2]);
    field_direction(e, b, &boost, direction);
    EACH (c, 3)
      frames->v[c][first + l] = boost.v[c], frames->direction[c][first + l] = direction[c];
    frames->gamma[first + l] = boost.gamma, frames->along[first + l] = boost.along;
  }
}

// What a particle adds to the pressure along or across B in the rest frame of its cell, times the
// Lorentz factor that turns the density into that frame's. Dividing by the particle's own gamma in
// the wall frame makes the sum a tensor.
KERNEL_INLINE void pressure_terms(double *term, const Batch *batch, const int *cell,
                                  const RestFrames *frames, QuantityKind kind) {
  BATCH_EACH (k, *batch) {
    const int i = cell[k];
    const Boost boost = {
        {frames->v[0][i], frames->v[1][i], frames->v[2][i]}, frames->gamma[i], frames->along[i]};
    double u[3], direction[3];
    EACH (c, 3) u[c] = batch_u(batch, c, k), direction[c] = frames->direction[c][i];
    const double weight = boost.gamma / sqrt(1 + dot(u, u));
    boost_momentum(&boost, u);
    const double along = dot(u, direction) * dot(u, direction), across = (dot(u, u) - along) / 2;
    term[k] = weight * (kind == QUANTITY_T_PARALLEL ? along : across > 0 ? across : 0);
  }
}

// Sums pressures if it has room for `frames`.
KERNEL_INLINE void sum_in_cells(const MomentSample *sample, Team team, RestFrames *frames) {
  TEAM_SHARED int64_t sums[TILE_VOLUME];
  const Store *store = &sample->store;
  const Shard shard = store_shard(store, team.index);
  const Box part = tile_part(store, &shard);
  bool any = false;
  for (int s = 0; s < store->species_count; s++) any |= shard_count(store, &shard, s) > 0;
  if (!any) return;

  TEAM_EACH (i, TILE_VOLUME) sums[i] = 0;
  if (frames)
    TEAM_EACH_3D (place, part, TILE_PLANES, TILE_ROWS, TILE_LAYERS) {
      int cell[3];
      EACH (a, 3) cell[a] = shard.corner[a] + place[a];
      find_rest_frames(frames, tile_index(place[0], place[1], place[2]), sample, cell);
    }
  team_sync();
  for (int s = 0; s < store->species_count; s++) {
    const int count = sample->weight[s] != 0 ? shard_count(store, &shard, s) : 0;
    TEAM_EACH_BATCH (first, count) {
      const Batch batch = shard_batch(store, &shard, s, first);
      int cell[BATCH];
      double term[BATCH];
      BATCH_EACH (k, batch)
        cell[k] = tile_index(batch_cell(&batch, 0, k), batch_cell(&batch, 1, k),
                             batch_cell(&batch, 2, k));
      if (frames)
        pressure_terms(term, &batch, cell, frames, sample->kind);
      else
        moment_terms(term, &batch, sample->moment);
      BATCH_EACH (k, batch) term[k] = rint(sample->weight[s] * term[k]);
      BATCH_EACH (k, batch) team_add_long(&sums[cell[k]], (int64_t)term[k]);
    }
  }
  team_sync();
  const Layout *layout = &sample->grid.current;
  TEAM_EACH_3D (place, part, TILE_PLANES, TILE_ROWS, TILE_LAYERS) {
    int cell[3];
    EACH (a, 3) cell[a] = shard.corner[a] + place[a];
    const int64_t *from = sums + tile_index(place[0], place[1], place[2]);
    int64_t *to = sample->sums + layout_index(layout, cell);
    EACH (l, LANES)
      if (place[0] + l < part.hi[0]) atomic_add_long(to + l, from[l]);
  }
}

TEAM_KERNEL(sum_moment_in_cells, MomentSample) { sum_in_cells(args, team, NULL); }

TEAM_KERNEL(sum_pressure_in_cells, MomentSample) {
  TEAM_SHARED RestFrames frames;
  sum_in_cells(args, team, &frames);
}

TEAM_KERNEL(count_in_planes, PlaneCount) {
  TEAM_SHARED int load[TILE_PLANES];
  const Store *store = &args->store;
  const Shard shard = store_shard(store, team.index);
  for (int s = 0; s < store->species_count; s++) {
    TEAM_EACH (x, TILE_PLANES) load[x] = 0;
    team_sync();
    const int count = shard_count(store, &shard, s);
    TEAM_EACH_BATCH (first, count) {
      const Batch batch = shard_batch(store, &shard, s, first);
      BATCH_EACH (k, batch) team_add(&load[batch_cell(&batch, 0, k)], 1);
    }
    team_sync();
    TEAM_EACH (x, TILE_PLANES)
      if (load[x])
        atomic_add_long(&args->load[shard.corner[0] + x - args->grid.own.lo[0]],
                        load[x] * args->weight[s]);
    team_sync();
  }
}
