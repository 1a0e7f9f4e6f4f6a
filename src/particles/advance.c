#include "particles/advance.h"

#include <string.h>

Advance advance_prepare(const Deck *deck, const Domain *domain, const Store *store,
                        const Fields *fields, Front front) {
  static const WallKind kinds[] = {[PARTICLE_PERIODIC] = WALL_NONE,
                                   [PARTICLE_REFLECT] = WALL_REFLECTS,
                                   [PARTICLE_ABSORB] = WALL_ABSORBS};
  const Grid *grid = &domain->grid;
  Advance advance = {.grid = *grid,
                     .store = *store,
                     .field_values = fields->values,
                     .sums = fields->sums,
                     .courant = fields->courant,
                     .keep = grid->own,
                     .inner = grid->own};
  for (int s = 0; s < deck->species_count; s++) {
    const SpeciesDeck *species = &deck->species[s];
    advance.species[s] = (Mover){
        .moves = species->pusher != PUSHER_NONE,
        .half_kick = (real)(species->charge / species->mass * deck->dt / (2 * deck->larmor0)),
        .charge = deck->deposit ? (real)rint(species->charge * fields->quanta_per_q0) : 0,
    };
  }
  // A neighbour's halo reaches this far in, and a particle's current two cells from its tile.
  const int margin = fields->filter.passes + 4;
  for (int a = 0; a < 3; a++) {
    advance.walls.hi[a] = grid->cells[a];
    for (int side = 0; side < 2; side++)
      advance.wall_kind[a][side] = kinds[deck->particle_boundary[a][side]];
    if (domain->ranks[a] == 1) continue;
    advance.inner.lo[a] += margin;
    advance.inner.hi[a] -= margin;
  }
  if (deck->problem->injector) {
    advance.walls.hi[0] = front.edge;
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

void particles_deposit_charge(const Advance *advance) {
  deposit_shard_charge(advance, store_teams(&advance->store));
}
