#include "exchange/balance.h"

#include "base/ranks.h"

#include <string.h>

// Moving a cut copies the fields, so it waits until it is this share of a slab's load off.
static const double TOLERANCE = 0.01;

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

static void gather_loads(Balancer *balancer, const Store *store) {
  enum { WORDS = sizeof(SlabLoad) / sizeof(int64_t) };
  SlabLoad load;
  device_zero(balancer->device_load, sizeof load);
  count_slab_load(&(LoadCount){store->grid, *store, balancer->device_load}, store_teams(store));
  device_copy(&load, balancer->device_load, sizeof load);
  MPI_Allreduce(MPI_IN_PLACE, &load, WORDS, MPI_INT64_T, MPI_SUM, balancer->slab);
  MPI_Allgather(&load, WORDS, MPI_INT64_T, balancer->loads, WORDS, MPI_INT64_T, balancer->row);
}

// How many of `planes` to hand over to come closest to `wanted` particles, but not past `limit`.
static int planes_to_move(const int64_t planes[MAX_CUT_MOVE], double wanted, double limit) {
  double moved = 0;
  int count = 0;
  for (; count < MAX_CUT_MOVE; count++) {
    const double next = (double)planes[count];
    if (moved + next / 2 >= wanted || (count > 0 && moved + next > limit)) break;
    moved += next;
  }
  return count;
}

static void level_loads(const Balancer *balancer, Domain *domain, const Deck *deck) {
  const int slabs = domain->ranks[0];
  const SlabLoad *loads = balancer->loads;
  const double plane = deck->ppc0 * domain->grid.cells[1] * domain->grid.cells[2];
  double total = 0, below = 0;
  for (int c = 0; c < slabs; c++) total += (double)loads[c].total;
  for (int c = 1; c < slabs; c++) {
    below += (double)loads[c - 1].total;
    const double excess = below - total * c / slabs, limit = MAX_CUT_MOVE * plane;
    if (fabs(excess) <= TOLERANCE * total / slabs) continue;
    domain->next.at[0][c] += excess > 0 ? -planes_to_move(loads[c - 1].plane[1], excess, limit)
                                        : planes_to_move(loads[c].plane[0], -excess, limit);
  }
}

bool balancer_choose_cuts(Balancer *balancer, Domain *domain, const Deck *deck, const Store *store,
                          int64_t step) {
  if (!domain->moving) return false;
  const int slabs = domain->ranks[0];
  int *next = domain->next.at[0];
  next[slabs] = max_int(next[slabs], domain_reach(domain, deck, step));
  if (slabs > 1) {
    gather_loads(balancer, store);
    level_loads(balancer, domain, deck);
    // Each cut is within MAX_CUT_MOVE of one that kept the limits, so it still is after this.
    domain_limit_widths(domain);
  }
  return memcmp(next, domain->cuts.at[0], (size_t)(slabs + 1) * sizeof(int)) != 0;
}
