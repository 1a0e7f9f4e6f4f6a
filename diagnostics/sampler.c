#include "diagnostics/sampler.h"

#include "base/ranks.h"
#include "diagnostics/moments.h"

static bool wants_from(const Deck *deck, QuantityKind first_kind) {
  const Quantities *lists[] = {deck->fields.enable ? &deck->fields.quantities : NULL,
                               deck->profiles.enable ? &deck->profiles.quantities : NULL};
  for (int k = 0; k < 2; k++)
    for (int q = 0; lists[k] && q < lists[k]->count; q++)
      if (lists[k]->item[q].kind >= first_kind) return true;
  return false;
}

void sampler_create(Sampler *sampler, Memory *memory, const Simulation *simulation) {
  const Deck *deck = simulation->deck;
  const int64_t size = simulation->domain.grid.current.size;
  const int arrays = wants_from(deck, QUANTITY_E) + wants_from(deck, QUANTITY_V) +
                     3 * wants_from(deck, QUANTITY_T_PARALLEL);
  real *block = memory_take(memory, PURPOSE_OUTPUT, SPACE_DEVICE, arrays * size, sizeof(real));
  *sampler = (Sampler){.samples = block};
  if (block && arrays > 1) sampler->divisor = block + size;
  for (int c = 0; c < 3 && block && arrays > 2; c++) sampler->velocity[c] = block + (2 + c) * size;
}

// The centred B-spline, from its recurrence in the order.
static double spline(int order, double x) {
  if (order == 0) return x >= -0.5 && x < 0.5;
  const double half = (order + 1) / 2.0;
  if (fabs(x) >= half) return 0;
  return ((half + x) * spline(order - 1, x + 0.5) + (half - x) * spline(order - 1, x - 0.5)) /
         order;
}

// A particle's shape, averaged over where it may lie in its cell, is the spline of the next order.
static void smooth(const Sampling *sampling, real *samples) {
  Simulation *simulation = sampling->simulation;
  const Deck *deck = simulation->deck;
  const Grid *grid = &simulation->domain.grid;
  Smoothing smoothing = {.grid = *grid,
                         .samples = samples,
                         .smoothed = (real *)simulation->fields.sums,
                         .stored_end = simulation->fields.walls.end,
                         .reach = deck_smoothing_reach(deck)};
  if (smoothing.reach == 0) return;
  for (int k = 0; k <= smoothing.reach; k++)
    smoothing.weight[k] = deck->fields.smoothing_method == SMOOTHING_SPLINE
                              ? spline((int)deck->fields.smoothing_order + 1, k)
                              : 1.0 / (2 * smoothing.reach + 1);
  for (; smoothing.axis < grid->dim; smoothing.axis++) {
    exchange_halo(&simulation->exchange, (Cargo){CARGO_SMOOTHING, samples});
    smooth_samples(&smoothing, grid->own);
    device_copy(samples, smoothing.smoothed, (size_t)grid->current.size * sizeof(real));
  }
}

// The cells that get a value. The mean of a plane goes in its first cell.
static Box sampled_cells(const Sampling *sampling, Box box) {
  for (int a = 1; a < 3 && sampling->spread == SPREAD_PLANES; a++) box.hi[a] = box.lo[a] + 1;
  return box;
}

static void average_planes(const Sampling *sampling, real *samples) {
  const Simulation *simulation = sampling->simulation;
  const Staging *staging = sampling->staging;
  const Box own = fields_update_box(&simulation->fields, 0, 0);
  // Ranks that share a slab may differ in the size of their staging buffers.
  const int most = (int)(LEAST_STAGING_BYTES / sizeof(ExactSum));
  PlaneMeans means = {.grid = simulation->domain.grid,
                      .planes = own,
                      .sums = (ExactSum *)staging->device,
                      .tally = simulation->tally};
  means.samples = samples;
  if (means.grid.dim == 1) return;
  for (; means.planes.lo[0] < own.hi[0]; means.planes.lo[0] += most) {
    means.planes.hi[0] = min_int(means.planes.lo[0] + most, own.hi[0]);
    const size_t bytes = (size_t)box_size(&means.planes, 0) * sizeof(ExactSum);
    device_zero(means.sums, bytes);
    sum_planes(&means, device_teams());
    if (simulation->domain.ranks[1] * simulation->domain.ranks[2] > 1) {
      device_copy(staging->host, means.sums, bytes);
      MPI_Allreduce(MPI_IN_PLACE, staging->host, (int)(bytes / 8), MPI_INT64_T, MPI_SUM,
                    simulation->balancer.slab);
      device_copy(means.sums, staging->host, bytes);
    }
    store_plane_means(&means, sampled_cells(sampling, means.planes));
  }
}

static void sample_sum(const Sampling *sampling, const Quantity *quantity, real *samples) {
  const Simulation *simulation = sampling->simulation;
  const Deck *deck = simulation->deck;
  const Store *store = &simulation->store;
  real *const *velocity = sampling->sampler->velocity;
  MomentSample sample = {.grid = store->grid,
                         .store = *store,
                         .fields = simulation->fields,
                         .kind = quantity->kind,
                         .moment = quantity_moment(quantity),
                         .velocity = {velocity[0], velocity[1], velocity[2]},
                         .by_planes = sampling->spread == SPREAD_PLANES,
                         .sums = (int64_t *)simulation->fields.sums,
                         .samples = samples};
  double heaviest = 0;
  for (int s = 0; s < deck->species_count; s++)
    heaviest = fmax(heaviest, fabs(quantity_weight(quantity, deck, s)));
  // The sums have room for 32 times the upstream density at a gamma of 2^15.
  sample.scale = heaviest * exp2(ceil(log2(deck->ppc0 + 8)) - 43);
  for (int s = 0; s < deck->species_count && heaviest > 0; s++)
    sample.weight[s] = quantity_weight(quantity, deck, s) / sample.scale;

  device_zero(sample.sums, (size_t)store->grid.current.size * sizeof(int64_t));
  if (quantity->kind >= QUANTITY_T_PARALLEL)
    sum_pressure_in_cells(&sample, store_teams(store));
  else
    sum_moment_in_cells(&sample, store_teams(store));
  sample_moment(&sample, store->grid.own);
  (sampling->spread == SPREAD_PLANES ? average_planes : smooth)(sampling, samples);
}

static void sample_divisor(Sampling *sampling, QuantityKind kind, unsigned species) {
  if (sampling->divisor_kind == kind && sampling->divisor_species == species) return;
  sampling->divisor_kind = kind, sampling->divisor_species = species;
  sample_sum(sampling, &(Quantity){.kind = kind, .species = species}, sampling->sampler->divisor);
}

static void sample_ratio(const Sampling *sampling, const Quantity *quantity, real *samples) {
  const Grid *grid = &sampling->simulation->domain.grid;
  sample_sum(sampling, quantity, samples);
  divide_samples(&(SampleRatio){*grid, samples, sampling->sampler->divisor},
                 sampled_cells(sampling, grid->own));
}

static void sample_velocity(Sampling *sampling, unsigned species) {
  if (sampling->velocity_species == species) return;
  sampling->velocity_species = species;
  sample_divisor(sampling, QUANTITY_RHO, species);
  for (int c = 0; c < 3; c++)
    sample_ratio(sampling, &(Quantity){"", QUANTITY_V, {c + 1, 0}, species},
                 sampling->sampler->velocity[c]);
}

static void sample_field_of(const Sampling *sampling, QuantityKind kind, int component) {
  const Deck *deck = sampling->simulation->deck;
  const Fields *fields = &sampling->simulation->fields;
  real *samples = sampling->sampler->samples;
  double scale = kind == QUANTITY_DIV_E ? 1 / deck->dx : 1;
  if (kind == QUANTITY_J && deck->ppc0 > 0)
    scale = deck->dx / (deck->dt * fields->quanta_per_q0 * deck->ppc0);
  sample_field(&(FieldSample){fields->grid, *fields, kind, component,
                              !samples_are_raw(deck, sampling->spread), (real)scale, samples},
               fields->grid.own);
  if (sampling->spread == SPREAD_PLANES) average_planes(sampling, samples);
}

void sampler_take(Sampling *sampling, const Quantity *quantity, int component) {
  real *samples = sampling->sampler->samples;
  if (quantity->kind < QUANTITY_N) {
    sample_field_of(sampling, quantity->kind, component);
  } else if (quantity->kind < QUANTITY_V) {
    sample_sum(sampling, quantity, samples);
  } else {
    const bool is_temperature = quantity->kind > QUANTITY_V;
    if (is_temperature) sample_velocity(sampling, quantity->species);
    sample_divisor(sampling, is_temperature ? QUANTITY_N : QUANTITY_RHO, quantity->species);
    sample_ratio(sampling, quantity, samples);
  }
}
