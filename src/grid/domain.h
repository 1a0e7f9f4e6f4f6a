// How the grid is cut among the ranks: a Cartesian product of cuts, at any cell. Along x the cuts
// may follow the particles, and the last one follows the injector, so that vacuum is not stored.
#pragma once

#include "base/memory.h"
#include "deck/deck.h"
#include "grid/grid.h"

enum {
  BALANCE_PERIOD = 16, // steps between moves of the cuts
  MAX_CUT_MOVE = 16,   // cells
  MAX_COMPRESSION = 6, // over a wide slab, overshoot included
  CUT_PLANES = 12,     // of upstream plasma: as much as lies, compressed, beside a slab's two cuts
};

// Rank c along an axis owns the cells from at[axis][c] up to at[axis][c + 1].
typedef struct {
  int *at[3];
} Cuts;

typedef struct {
  int ranks[3], place[3]; // along each axis: how many, and which this one is
  Cuts cuts;
  Cuts next;                // where the cuts move to; the same as `cuts` between moves
  Cuts widest;              // every slab at its widest: for sizing, not a real partition
  bool moving;              // whether cuts along x ever move
  int min_width, max_width; // of a slab along x, where they do
  int current_ghosts, smoothing_ghosts;
  double max_particles; // that this rank must have room for, of all species
  Grid grid;
} Domain;

// Plans rank `rank` of `ranks` for the steps from `first_step` to `last_step`.
void domain_create(Domain *domain, Memory *memory, const Deck *deck, int rank, int ranks,
                   int64_t first_step, int64_t last_step);

// Whether that many ranks can share the grid as the deck asks.
bool domain_fits_ranks(const Deck *deck, int ranks);

int domain_rank_at(const Domain *domain, const int place[3]);
Box domain_box_at(const Cuts *cuts, const int place[3]);

// Where the last cut must stand to serve the BALANCE_PERIOD steps after `step`.
int domain_reach(const Domain *domain, const Deck *deck, int64_t step);

// The most plasma that a slab can gain in BALANCE_PERIOD steps, in planes at the upstream density.
double domain_period_planes(const Deck *deck);

// The grid of this rank under some cuts.
Grid domain_grid(const Domain *domain, const Cuts *cuts);

// Moves `next` as little as needed for every slab's width to be within its limits.
void domain_limit_widths(Domain *domain);

// Makes `next` the current cuts.
void domain_adopt_next(Domain *domain);

// The box moves on along x, and all cuts but the wall stay where they are in the plasma.
void domain_move_box(Domain *domain, int cells);
