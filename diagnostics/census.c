#include "diagnostics/census.h"

#include "base/ranks.h"
#include "diagnostics/moments.h"

// Adds up a struct of 64-bit integers over the ranks. Unsigned sums may wrap, as hashes do.
static void add_over_ranks(void *words, size_t bytes) {
  MPI_Allreduce(MPI_IN_PLACE, words, (int)(bytes / 8), MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
}

// On this rank only.
static Flow sum_species(const Simulation *simulation, const Staging *staging, int species,
                        ParticleSumKind kind, Moment moment) {
  const Store *store = &simulation->store;
  Flow total;
  device_zero(staging->device, sizeof total);
  sum_particles(&(ParticleSum){store->grid, *store, species, kind, moment, (Flow *)staging->device},
                store_teams(store));
  device_copy(&total, staging->device, sizeof total);
  return total;
}

static FieldTotals field_totals(const Simulation *simulation, const Staging *staging,
                                void kernel(const FieldSum *, int64_t)) {
  const Fields *fields = &simulation->fields;
  FieldTotals totals;
  device_zero(staging->device, sizeof totals);
  kernel(&(FieldSum){fields->grid, *fields, (FieldTotals *)staging->device}, device_teams());
  device_copy(&totals, staging->device, sizeof totals);
  add_over_ranks(&totals, offsetof(FieldTotals, gauss_error));
  MPI_Allreduce(MPI_IN_PLACE, &totals.gauss_error, 1, MPI_FLOAT, MPI_MAX, MPI_COMM_WORLD);
  return totals;
}

static void count_fields(Census *census, Simulation *simulation, const Staging *staging) {
  const Deck *deck = simulation->deck;
  const Fields *fields = &simulation->fields;
  simulation_filter_charge(simulation);
  const FieldTotals totals = field_totals(simulation, staging, sum_fields);

  // Beyond the matching layer the fields are the upstream ones.
  const real *e = fields->walls.upstream + FIELD_E, *b = fields->walls.upstream + FIELD_B;
  double vacuum[FIELD_SUMS] = {0};
  for (int c = 0; c < 3; c++) {
    vacuum[SUM_E_SQUARED] += e[c] * e[c];
    vacuum[SUM_B_SQUARED] += b[c] * b[c];
    vacuum[SUM_E_CROSS_B + c] = e[(c + 1) % 3] * b[(c + 2) % 3] - e[(c + 2) % 3] * b[(c + 1) % 3];
  }
  const double vacuum_share = 1 - fields->walls.end / (double)deck->resolution[0];
  for (int k = 0; k < FIELD_SUMS; k++)
    census->field_mean[k] =
        exact_value(&totals.sum[k]) / deck_cell_count(deck) + vacuum_share * vacuum[k];

  const double sigma0 = deck_sigma0(deck);
  census->electric = sigma0 * census->field_mean[SUM_E_SQUARED] / 2;
  census->magnetic = sigma0 * census->field_mean[SUM_B_SQUARED] / 2;
  census->gauss_residual = totals.gauss_error * sigma0 * deck->larmor0 / deck->dx;
}

Flows flows_total(const Simulation *simulation) {
  Flows flows;
  device_copy(&flows, &simulation->tally->flows, sizeof flows);
  add_over_ranks(&flows, sizeof flows);
  return flows;
}

Census census_take(Simulation *simulation, const Staging *staging) {
  const Deck *deck = simulation->deck;
  const Flows flows = flows_total(simulation);
  const Quantity mass = {.kind = QUANTITY_RHO, .species = ~0U};
  Census census = {0};
  int64_t own = 0, all = 0;
  for (int s = 0; s < deck->species_count; s++) {
    Flow total = sum_species(simulation, staging, s, SUM_KINETIC, quantity_moment(&mass));
    own += total.count;
    add_over_ranks(&total, sizeof total);
    all += census.particles[s] = total.count;

    const double weight = quantity_weight(&mass, deck, s) / deck_cell_count(deck);
    census.kinetic[s] = weight * exact_value(&total.kinetic);
    census.entered[s] = flows.entered[s].count;
    census.left[s] = flows.left[s].count + flows.dropped[s].count;
    census.energy_dropped += weight * exact_value(&flows.dropped[s].kinetic);
    census.energy_entered += weight * exact_value(&flows.entered[s].kinetic);
    census.energy_left += weight * exact_value(&flows.left[s].kinetic);
    census.energy_escaped += weight * exact_value(&flows.energetic[s].kinetic);
  }
  const double per_cell = deck_sigma0(deck) / deck_cell_count(deck);
  census.energy_poynting = per_cell * exact_value(&flows.poynting);
  census.energy_absorbed = per_cell * exact_value(&flows.absorbed);
  census.energy_dropped += per_cell * exact_value(&flows.dropped_fields);
  const double most = (double)ranks_max(own);
  census.load_imbalance = all ? most * rank_count() / (double)all : 1;
  count_fields(&census, simulation, staging);
  return census;
}

// The sum over all particles. Counts and energies need no further pass over them.
static double weighted_sum(const Census *census, const Simulation *simulation,
                           const Staging *staging, const Quantity *quantity) {
  const Deck *deck = simulation->deck;
  const Moment moment = quantity_moment(quantity);
  double sum = 0;
  for (int s = 0; s < deck->species_count; s++) {
    const double weight = quantity_weight(quantity, deck, s);
    if (weight == 0) continue;
    if (moment.index[0] <= 0 && moment.index[1] <= 0) {
      sum += weight * (double)census->particles[s];
      if (moment.index[0] == 0) sum += census->kinetic[s] * deck_cell_count(deck);
      continue;
    }
    Flow total = sum_species(simulation, staging, s, SUM_MOMENT, moment);
    add_over_ranks(&total, sizeof total);
    sum += weight * exact_value(&total.kinetic);
  }
  return sum;
}

double census_quantity(const Census *census, const Simulation *simulation, const Staging *staging,
                       const Quantity *quantity) {
  if (quantity->kind == QUANTITY_E_SQUARED) return census->field_mean[SUM_E_SQUARED];
  if (quantity->kind == QUANTITY_B_SQUARED) return census->field_mean[SUM_B_SQUARED];
  if (quantity->kind == QUANTITY_E_CROSS_B)
    return census->field_mean[SUM_E_CROSS_B + quantity->index[0] - 1];

  const double sum = weighted_sum(census, simulation, staging, quantity);
  return quantity->kind == QUANTITY_COUNT ? sum : sum / deck_cell_count(simulation->deck);
}

uint64_t state_checksum(const Simulation *simulation, const Staging *staging) {
  uint64_t hash = 0;
  for (int s = 0; s < simulation->deck->species_count; s++)
    hash += (uint64_t)sum_species(simulation, staging, s, SUM_HASH, (Moment){{0}}).kinetic.limb[0];
  add_over_ranks(&hash, sizeof hash);
  return hash_add(hash, (uint64_t)field_totals(simulation, staging, hash_fields).hash);
}
