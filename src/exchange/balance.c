#include "exchange/balance.h"

#include "base/ranks.h"

#include <string.h>

// Moving a cut copies the fields, so it waits until it is this share of a slab's load off.
static const double TOLERANCE = 0.01;

// Of the transit buffer, for one of a slab's two cuts. The rest is for unevenness across the slab.
static const double TRANSIT_SHARE = 0.4;

void balancer_create(Balancer *balancer, Memory *memory, const Domain *domain) {
  const Purpose purpose = PURPOSE_EXCHANGE;
  balancer->device_load = memory_take(memory, purpose, SPACE_DEVICE, 1, sizeof(SlabLoad));
  balancer->loads = memory_take(memory, purpose, SPACE_TABLE, domain->ranks[0], sizeof(SlabLoad));
}

void balancer_start(Balancer *balancer, const Domain *domain) {
  const int *place = domain->place;
  MPI_Comm_split(MPI_COMM_WORLD, place[0], this_rank(), &balancer->slab);
  MPI_Comm_split(MPI_COMM_WORLD, place[1] * domain->ranks[2] + place[2], place[0], &balancer->row);
}

void balancer_stop(Balancer *balancer) {
  MPI_Comm_free(&balancer->slab);
  MPI_Comm_free(&balancer->row);
}

// What a rank can take and still have room until the cuts next move.
static int64_t pool_room(const Domain *domain, const Deck *deck, int64_t held) {
  const Box *own = &domain->grid.own;
  const double plane = deck->ppc0 * box_size(own, 1) * box_size(own, 2);
  return (int64_t)(domain->max_particles - domain_period_planes(deck) * plane) - held;
}

// A slab has as much room as if all its ranks were as full as the fullest.
static void gather_loads(Balancer *balancer, const Domain *domain, const Deck *deck,
                         const Store *store) {
  enum { WORDS = sizeof(SlabLoad) / sizeof(int64_t) };
  SlabLoad load;
  device_zero(balancer->device_load, sizeof load);
  count_slab_load(&(LoadCount){store->grid, *store, balancer->device_load}, store_teams(store));
  device_copy(&load, balancer->device_load, sizeof load);
  int64_t room[2] = {pool_room(domain, deck, load.total), store->transit.capacity};
  MPI_Allreduce(MPI_IN_PLACE, room, 2, MPI_INT64_T, MPI_MIN, balancer->slab);
  load.pool_room = room[0];
  load.transit_room = room[1];
  MPI_Allreduce(MPI_IN_PLACE, &load, WORDS, MPI_INT64_T, MPI_SUM, balancer->slab);
  MPI_Allgather(&load, WORDS, MPI_INT64_T, balancer->loads, WORDS, MPI_INT64_T, balancer->row);
}

// How many of `planes` to hand over to come closest to `wanted` particles, but not past `limit`.
static int planes_to_move(const int64_t planes[MAX_CUT_MOVE], double wanted, double limit,
                          int64_t *moved) {
  int count = 0;
  for (*moved = 0; count < MAX_CUT_MOVE; *moved += planes[count++]) {
    const double next = (double)planes[count];
    if ((double)*moved + next / 2 >= wanted || (double)*moved + next > limit) break;
  }
  return count;
}

void balancer_level(SlabLoad *loads, int slabs, int *cut) {
  double total = 0, below = 0;
  for (int c = 0; c < slabs; c++) total += (double)loads[c].total;
  for (int c = 1; c < slabs; c++) {
    below += (double)loads[c - 1].total;
    const double excess = below - total * c / slabs;
    if (fabs(excess) <= TOLERANCE * total / slabs) continue;
    const bool down = excess > 0;
    SlabLoad *giver = &loads[c - down], *taker = &loads[c - !down];
    const double transit = (double)min_long(giver->transit_room, taker->transit_room);
    const double limit = fmin(TRANSIT_SHARE * transit, (double)taker->pool_room);
    int64_t moved;
    const int planes = planes_to_move(giver->plane[down], fabs(excess), limit, &moved);
    cut[c] += down ? -planes : planes;
    taker->pool_room -= moved;
  }
}

bool balancer_choose_cuts(Balancer *balancer, Domain *domain, const Deck *deck, const Store *store,
                          int64_t step) {
  if (!domain->moving) return false;
  const int slabs = domain->ranks[0];
  int *next = domain->next.at[0];
  next[slabs] = max_int(next[slabs], domain_reach(domain, deck, step));
  if (slabs > 1) {
    gather_loads(balancer, domain, deck, store);
    balancer_level(balancer->loads, slabs, next);
    // Each cut is within MAX_CUT_MOVE of one that kept the limits, so it still is after this.
    domain_limit_widths(domain);
  }
  return memcmp(next, domain->cuts.at[0], (size_t)(slabs + 1) * sizeof(int)) != 0;
}
