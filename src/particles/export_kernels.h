// The kernel of export.h, for one ORDER.
#pragma once

#include "base/tally_kernel.h"
#include "particles/export.h"
#include "particles/gather.h"

// A tracked particle is chosen by its id, so it is in every sample or in none.
KERNEL_INLINE bool in_sample(const Selection *selection, const Particle *particle) {
  const bool tracked = store_tracks(&selection->store, selection->species);
  const uint64_t hash =
      tracked ? hash_add(0, particle->id) : particle_hash(&selection->grid, particle);
  return hash <= selection->highest_hash;
}

SHAPED_KERNEL(select_particles, Selection) {
  TEAM_SHARED FieldCache cache;
  const Store *store = &args->store;
  const Shard shard = store_shard(store, args->first_team + team.index);
  const int end = min_int(shard_count(store, &shard, args->species), args->end_index);
  if (args->field_values) cache_fill(&cache, &args->grid, args->field_values, shard.corner);

  const bool all = args->highest_hash == UINT64_MAX;
  int64_t selected = 0;
  int first_place = 0;
  TEAM_EACH (i, end - args->first_index) {
    const Particle particle = shard_particle(store, &shard, args->species, args->first_index + i);
    if (!all && !in_sample(args, &particle)) continue;
    selected++;
    if (args->total) continue;
    const int index =
        all ? team_claim(store->transit.count, i, end - args->first_index, &first_place)
            : atomic_add(store->transit.count, 1);
    transit_put(store, index, &particle);
    if (args->field_values) gather_at(&cache, &particle, shard.corner, args->felt[index].value);
  }
  if (args->total) team_add_to_total(args->total, selected);
}
