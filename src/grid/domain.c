#include "grid/domain.h"

#include "base/report.h"
#include "grid/front.h"

#include <string.h>

// Room for particles beyond a rank's fair share.
static const double NOISE_ROOM = 1.01;   // the injector's supply fluctuates
static const double BALANCE_ROOM = 1.2;  // moving cuts lag behind the load
static const double UNIFORM_ROOM = 1.25; // fixed cuts through a uniform plasma
static const double SIDE_WALL_ROOM = 2;  // an oblique shock turns the flow towards a side wall
enum { SPIKE_CELLS = 8 };                // at MAX_COMPRESSION again, for a filament or a cold front

// What the deck alone settles of the grid.
static Grid whole_grid(const Deck *deck) {
  Grid grid = {.dim = deck->dim,
               .shape_order = (int)deck->shape_order,
               .wide_stencil = deck_has_wide_stencil(deck),
               .moved = deck->travel.moved};
  for (int a = 0; a < 3; a++) {
    grid.cells[a] = (int)deck->resolution[a];
    grid.periodic[a] = deck->field_boundary[a][0] == FIELD_PERIODIC;
  }
  return grid;
}

static int current_ghosts(const Deck *deck) {
  const Grid grid = whole_grid(deck);
  int ghosts = (int)deck->filter_passes + grid_driven_ghosts(&grid) + 1;
  for (int a = 0; a < 3 && deck->fields.enable; a++)
    ghosts = max_int(ghosts, (int)deck->fields.downsampling[a]);
  return max_int(ghosts, deck_smoothing_reach(deck));
}

// Of a slab between moving cuts. A window takes its stride from the first.
static int least_width(const Deck *deck) {
  const Grid grid = whole_grid(deck);
  return max_int(current_ghosts(deck) + 2, MAX_CUT_MOVE + grid_field_ghosts(&grid)) +
         (deck_has_window(deck) ? WINDOW_STRIDE : 0);
}

static bool cuts_can_move(const Deck *deck, int slabs) {
  return (int64_t)slabs * least_width(deck) <= deck->resolution[0];
}

// The faces that a rank shares with others, over its volume; infinite where the deck forbids it.
static double halo_cost(const Deck *deck, const int ranks[3]) {
  if (deck_has_window(deck) && !cuts_can_move(deck, ranks[0])) return INFINITY;
  double cost = 0;
  for (int a = 0; a < 3; a++) {
    if (ranks[a] > deck->resolution[a]) return INFINITY;
    if (deck->decomposition[a] > 0 && ranks[a] != deck->decomposition[a]) return INFINITY;
    if (ranks[a] > 1) cost += ranks[a] / (double)deck->resolution[a];
  }
  return cost;
}

// The divisor of `number` that comes next below `above`; 0 after 1.
static int divisor_below(int number, int above) {
  int best = 0;
  for (int low = 1; (int64_t)low * low <= number; low++) {
    if (number % low) continue;
    if (number / low < above) return number / low;
    if (low < above) best = low;
  }
  return best;
}

static bool choose_ranks(const Deck *deck, int total, int best[3]) {
  double lowest = INFINITY;
  for (int x = total; x >= 1; x = divisor_below(total, x)) {
    for (int y = total / x; y >= 1; y = divisor_below(total / x, y)) {
      const int ranks[3] = {x, y, total / x / y};
      const double cost = halo_cost(deck, ranks);
      if (cost < lowest) memcpy(best, ranks, sizeof ranks);
      lowest = fmin(lowest, cost);
    }
  }
  return isfinite(lowest);
}

bool domain_fits_ranks(const Deck *deck, int ranks) {
  int along[3];
  return choose_ranks(deck, ranks, along);
}

int domain_rank_at(const Domain *domain, const int place[3]) {
  return (place[0] * domain->ranks[1] + place[1]) * domain->ranks[2] + place[2];
}

Box domain_box_at(const Cuts *cuts, const int place[3]) {
  Box box;
  for (int a = 0; a < 3; a++) {
    box.lo[a] = cuts->at[a][place[a]];
    box.hi[a] = cuts->at[a][place[a] + 1];
  }
  return box;
}

int domain_reach(const Domain *domain, const Deck *deck, int64_t step) {
  const int cells = (int)deck->resolution[0];
  if (!domain->moving) return cells;
  const int needed = front_at(deck, step + BALANCE_PERIOD).layer_end + 1;
  return clamp_int(needed, domain->ranks[0] * domain->min_width, cells);
}

// Storage is as wide as the slab ever gets, and starts where the slab does.
static Layout make_layout(const Domain *domain, const Box *own, int ghosts) {
  const Box widest = domain_box_at(&domain->widest, domain->place);
  const int least = grid_field_ghosts(&domain->grid);
  Layout layout = {.size = 1};
  for (int a = 0; a < 3; a++) {
    const int margin = a >= domain->grid.dim ? 0
                       : a > 0               ? ghosts
                               : least + (int)round_up(max_int(ghosts - least, 0), ROW_ALIGNMENT);
    layout.origin[a] = own->lo[a] - margin;
    layout.stride[a] = layout.size;
    layout.size *= round_up(box_size(&widest, a) + 2 * margin, a == 0 ? ROW_ALIGNMENT : 1);
  }
  layout.size += ROW_ALIGNMENT;
  return layout;
}

Grid domain_grid(const Domain *domain, const Cuts *cuts) {
  Grid grid = domain->grid;
  grid.own = domain_box_at(cuts, domain->place);
  grid.field = make_layout(domain, &grid.own, grid_field_ghosts(&grid));
  grid.current = make_layout(domain, &grid.own, domain->current_ghosts);
  return grid;
}

void domain_limit_widths(Domain *domain) {
  const int slabs = domain->ranks[0];
  int *cut = domain->next.at[0];
  for (int c = 1; c < slabs; c++)
    cut[c] = clamp_int(cut[c], cut[c - 1] + domain->min_width, cut[c - 1] + domain->max_width);
  for (int c = slabs - 1; c > 0; c--)
    cut[c] = clamp_int(cut[c], cut[c + 1] - domain->max_width, cut[c + 1] - domain->min_width);
}

void domain_adopt_next(Domain *domain) {
  memcpy(domain->cuts.at[0], domain->next.at[0], (size_t)(domain->ranks[0] + 1) * sizeof(int));
  domain->grid = domain_grid(domain, &domain->cuts);
}

void domain_move_box(Domain *domain, int cells) {
  for (int c = 1; c <= domain->ranks[0]; c++) domain->next.at[0][c] -= cells;
  domain->grid.moved += cells;
  domain_adopt_next(domain);
}

static int *even_cuts(Memory *memory, int ranks, int64_t cells) {
  int *cut = memory_take(memory, PURPOSE_EXCHANGE, SPACE_TABLE, ranks + 1, sizeof(int));
  for (int c = 0; c <= ranks; c++) cut[c] = (int)(cells * c / ranks);
  return cut;
}

// No slab is narrower than a halo, so a rank's neighbours never change. None is wider than its
// share of the plasma would be at the upstream density, plus the vacuum that the last one holds.
static void plan_moving_cuts(Domain *domain, Memory *memory, const Deck *deck, int64_t first_step,
                             int64_t last_step) {
  const int slabs = domain->ranks[0], reach = domain_reach(domain, deck, last_step);
  const Front last = front_at(deck, last_step), first = front_at(deck, first_step);
  const double share = BALANCE_ROOM * fmax(plasma_length(deck, last_step), last.edge) / slabs;
  const int vacuum =
      max_int(first.layer_end - first.edge, (int)deck->match_cells[0][1] + domain->current_ghosts) +
      2 * BALANCE_PERIOD;
  domain->max_width = (int)fmin(ceil(share) + fmax(vacuum, first.start), reach);
  domain->max_width = max_int(domain->max_width, (int)divide_up(reach, slabs));
  domain->widest.at[0] = even_cuts(memory, slabs, (int64_t)slabs * domain->max_width);

  int *cut = domain->next.at[0];
  for (int c = 1; c < slabs; c++)
    cut[c] = first.start + (int)((int64_t)(first.edge - first.start) * c / slabs);
  cut[slabs] = domain_reach(domain, deck, first_step);
  domain_limit_widths(domain);
}

// Like every length of plasma here, at the generator's bound on the density.
static double period_length(const Deck *deck) {
  return BALANCE_PERIOD * (inflow_speed(deck) + deck->injector_velocity * deck->dt / deck->dx) + 1;
}

double domain_period_planes(const Deck *deck) {
  return period_length(deck) * deck->generator.density_bound;
}

// The most plasma that `width` cells may hold, as the length it would fill upstream.
static double crowded_length(int width, double compression) {
  return compression * (width + SPIKE_CELLS);
}

static double plan_particles(const Domain *domain, const Deck *deck, int64_t last_step) {
  const Box widest = domain_box_at(&domain->widest, domain->place);
  const double all = plasma_length(deck, last_step);
  const bool piles_up = deck->drift_ux != 0 && !domain->grid.periodic[0];
  // An injector that stays behind the shock may go on filling the same cells.
  const Front last = front_at(deck, last_step);
  const double compression = fmax(MAX_COMPRESSION, 1.5 * all / (last.edge - last.start));
  double length = crowded_length(box_size(&widest, 0), piles_up ? compression : UNIFORM_ROOM);
  // A slab gains for one period before the balancer sees it, and takes before it passes on.
  if (domain->moving)
    length = fmax(BALANCE_ROOM * all / domain->ranks[0] + CUT_PLANES,
                  crowded_length(domain->min_width, compression)) +
             2 * period_length(deck);

  double cells = fmin(length, all);
  for (int a = 1; a < 3; a++) {
    const double room = domain->grid.periodic[a] ? UNIFORM_ROOM : SIDE_WALL_ROOM;
    cells *= fmin(crowded_length(box_size(&widest, a), room), domain->grid.cells[a]);
  }
  const double count = cells * deck_densest_ppc(deck) * (deck->problem->injector ? NOISE_ROOM : 1);
  return count + 8 * sqrt(count);
}

void domain_create(Domain *domain, Memory *memory, const Deck *deck, int rank, int ranks,
                   int64_t first_step, int64_t last_step) {
  *domain = (Domain){.grid = whole_grid(deck),
                     .current_ghosts = current_ghosts(deck),
                     .smoothing_ghosts = deck_smoothing_reach(deck),
                     .min_width = least_width(deck)};
  if (!choose_ranks(deck, ranks, domain->ranks))
    fail_together(
        STATUS_BAD_INPUT,
        "a moving window needs %d cells along x for each rank along x, and no split among "
        "%d ranks gives that; use fewer, or change simulation.domain.decomposition",
        domain->min_width, ranks);
  for (int a = 2; a >= 0; a--) {
    const int along = domain->ranks[a];
    domain->place[a] = rank % along;
    rank /= along;
    domain->cuts.at[a] = even_cuts(memory, along, deck->resolution[a]);
  }
  domain->widest = domain->next = domain->cuts;
  domain->next.at[0] = even_cuts(memory, domain->ranks[0], deck->resolution[0]);

  domain->moving = deck->problem->injector && (deck->balance || domain->ranks[0] == 1) &&
                   cuts_can_move(deck, domain->ranks[0]);
  if (domain->moving) plan_moving_cuts(domain, memory, deck, first_step, last_step);
  domain_adopt_next(domain);
  domain->max_particles = plan_particles(domain, deck, last_step);
}
