// Moves the cuts along x so that the slabs hold equal numbers of particles.
#pragma once

#include "exchange/slab_load.h"

#include <mpi.h>

typedef struct {
  SlabLoad *device_load;
  SlabLoad *loads;    // of every slab
  MPI_Comm slab, row; // the ranks with this one's place along x, and across it
} Balancer;

void balancer_create(Balancer *balancer, Memory *memory, const Domain *domain);

// These are collective.
void balancer_start(Balancer *balancer, const Domain *domain);
void balancer_stop(Balancer *balancer);

// Moves the inner cuts towards equal loads, as far as the slabs have room. Uses up that room.
void balancer_level(SlabLoad *loads, int slabs, int *cut);

// Sets the domain's next cuts for the steps after `step`. Returns whether any moved.
bool balancer_choose_cuts(Balancer *balancer, Domain *domain, const Deck *deck, const Store *store,
                          int64_t step);
