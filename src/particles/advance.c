#include "particles/advance.h"

#include <string.h>

// Species are created together, so their charges must cancel: the last takes the others' rounding.
static double charge_in_quanta(const Deck *deck, int species, double quanta_per_q0) {
  double others = 0;
  for (int s = 0; s < deck->species_count - 1; s++) {
    const double charge = rint(deck->species[s].charge * deck->species[s].weight * quanta_per_q0);
    if (s == species) return charge;
    others += charge;
  }
  return -others;
}

Advance advance_prepare(const Deck *deck, const Domain *domain, const Store *store,
                        const Fields *fields, int64_t step) {
  static const WallKind kinds[] = {[PARTICLE_PERIODIC] = WALL_NONE,
                                   [PARTICLE_REFLECT] = WALL_REFLECTS,
                                   [PARTICLE_ABSORB] = WALL_ABSORBS};
  const Grid *grid = &domain->grid;
  Advance advance = {.grid = *grid,
                     .store = *store,
                     .field_values = fields->values,
                     .sums = fields->sums,
                     .courant = (real)(deck->dt / deck->dx),
                     .keep = grid->own,
                     .inner = grid->own};
  for (int s = 0; s < deck->species_count; s++) {
    const SpeciesDeck *species = &deck->species[s];
    advance.species[s] = (Mover){
        .pusher = species->pusher,
        .half_kick = (real)(species->charge / species->mass * deck->dt / (2 * deck->larmor0)),
        .dither = (real)(((uint32_t)step * SCATTER * 0x1p-32 - 0.5) * (1 - 0x1p-20) * 0x1p-23),
        .charge = deck->deposit ? (real)charge_in_quanta(deck, s, fields->quanta_per_q0) : 0,
    };
  }
  // A neighbour's halo reaches this far in, and a particle's current so far from its tile.
  const int margin = fields->filter.passes + grid_driven_ghosts(grid) + grid_shape_reach(grid) + 2;
  for (int a = 0; a < 3; a++) {
    advance.walls.hi[a] = grid->cells[a];
    for (int side = 0; side < 2; side++)
      advance.wall_kind[a][side] = kinds[deck->particle_boundary[a][side]];
    if (domain->ranks[a] == 1) continue;
    advance.inner.lo[a] += margin;
    advance.inner.hi[a] -= margin;
  }
  if (deck->problem->injector) {
    advance.walls.hi[0] = front_at(deck, step).edge;
    advance.wall_kind[0][1] = WALL_INJECTOR;
  }
  return advance;
}

void particles_advance(Advance *advance, TileGroup group) {
  if (group == TILES_OUTER && !memcmp(&advance->inner, &advance->grid.own, sizeof(Box))) return;
  advance->group = group;
  advance_shards(advance, store_teams(&advance->store));
}

void particles_evict(Advance *advance, Box keep) {
  advance->keep = keep;
  evict_from_shards(advance, store_teams(&advance->store));
}

void particles_drop(Advance *advance, int planes) {
  Box keep = advance->grid.own;
  keep.lo[0] = max_int(keep.lo[0], planes);
  advance->drops = true;
  particles_evict(advance, keep);
}

void particles_deposit_charge(const Advance *advance) {
  deposit_shard_charge(advance, store_teams(&advance->store));
}
