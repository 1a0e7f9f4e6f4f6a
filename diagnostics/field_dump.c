#include "diagnostics/field_dump.h"

#include "base/ranks.h"
#include "diagnostics/measure.h"

static const char *const AXES[] = {"x", "y", "z"};

static int component_count(const Quantity *quantity) {
  return quantity->kind <= QUANTITY_J ? 3 : 1;
}

static bool is_moment(const Quantity *quantity) { return quantity->kind >= QUANTITY_N; }

static const Quantities *quantities_of(const Deck *deck, Spread spread) {
  return spread == SPREAD_PLANES ? &deck->profiles.quantities : &deck->fields.quantities;
}

static int rank_of(const Deck *deck, Spread spread) {
  return spread == SPREAD_PLANES ? 1 : deck->dim;
}

// The cells along an axis that one value is the mean of.
static int block_of(const Deck *deck, Spread spread, int axis) {
  return spread == SPREAD_PLANES ? 1 : (int)deck->fields.downsampling[axis];
}

static Mesh describe(const Deck *deck, const Quantity *quantity, int component, Spread spread) {
  static const Unit units[] = {
      [QUANTITY_E] = UNIT_E,
      [QUANTITY_B] = UNIT_B,
      [QUANTITY_J] = UNIT_CURRENT_DENSITY,
      [QUANTITY_DIV_E] = UNIT_DIV_E,
      [QUANTITY_N] = UNIT_NUMBER_DENSITY,
      [QUANTITY_COUNT] = UNIT_ONE,
      [QUANTITY_RHO] = UNIT_MASS_DENSITY,
      [QUANTITY_CHARGE] = UNIT_CHARGE_DENSITY,
      [QUANTITY_T] = UNIT_ENERGY_DENSITY,
      [QUANTITY_V] = UNIT_VELOCITY,
      [QUANTITY_T_PARALLEL] = UNIT_ENERGY,
      [QUANTITY_T_PERP] = UNIT_ENERGY,
  };
  const bool half_step_early = quantity->kind == QUANTITY_J || quantity->kind >= QUANTITY_T;
  Mesh mesh = {.record = quantity->name,
               .component = component_count(quantity) > 1 ? AXES[component] : NULL,
               .type = VALUE_REAL,
               .unit = units[quantity->kind],
               .rank = rank_of(deck, spread),
               .time_offset = half_step_early ? -deck->dt / 2 : 0};
  for (int a = 0; a < min_int(mesh.rank, 3); a++) {
    const int64_t block = block_of(deck, spread, a);
    const bool on_node = samples_are_raw(deck, spread) && !is_moment(quantity) &&
                         !quantity_staggered(quantity->kind, component, a);
    mesh.shape[a] = divide_up(deck->resolution[a], block);
    mesh.axis[a] = AXES[a];
    mesh.offset[a] = deck_box_start(deck, a);
    mesh.spacing[a] = deck->dx * (double)block;
    mesh.position[a] = on_node ? 0.5 - 0.5 / (double)block : 0.5;
  }
  return mesh;
}

// A rank writes the blocks that start in its cells, and the last along x also the vacuum. A profile
// is in the first row along x.
static void write_samples(Dataset *dataset, Simulation *simulation, real *samples, real vacuum,
                          Spread spread, const Staging *staging) {
  const Domain *domain = &simulation->domain;
  BlockMeans means = {.grid = domain->grid,
                      .samples = samples,
                      .stored_end = simulation->fields.walls.end,
                      .vacuum = vacuum,
                      .means = (real *)staging->device};
  Box blocks = domain->grid.own;
  if (domain->place[0] == domain->ranks[0] - 1) blocks.hi[0] = domain->grid.cells[0];
  bool downsampled = false;
  for (int a = 0; a < 3; a++) {
    means.block[a] = block_of(simulation->deck, spread, a);
    if (a >= dataset->rank) blocks.hi[a] = 1;
    blocks.lo[a] = (int)divide_up(blocks.lo[a], means.block[a]);
    blocks.hi[a] = (int)divide_up(blocks.hi[a], means.block[a]);
    downsampled = downsampled || means.block[a] > 1;
  }
  if (downsampled) exchange_halo(&simulation->exchange, (Cargo){CARGO_SAMPLE, samples});

  for (int64_t index = 0;; index++) {
    means.piece = box_piece(&blocks, staging->bytes / (int64_t)sizeof(real), index);
    const int64_t volume = box_volume(&means.piece);
    if (ranks_max(volume) == 0) return;
    average_blocks(&means, device_teams());
    device_copy(staging->host, staging->device, (size_t)volume * sizeof(real));
    int64_t start[3], count[3];
    for (int a = 0; a < 3; a++) start[a] = means.piece.lo[a], count[a] = box_size(&means.piece, a);
    dataset_write(dataset, start, count, staging->host);
  }
}

void field_dump_write(Dump *dump, Simulation *simulation, const Sampler *sampler, Spread spread,
                      const Staging *staging) {
  const Quantities *quantities = quantities_of(simulation->deck, spread);
  Sampling sampling = {
      .sampler = sampler, .simulation = simulation, .spread = spread, .staging = staging};
  for (const Quantity *quantity = quantities->item; quantity < quantities->item + quantities->count;
       quantity++)
    for (int c = 0; c < component_count(quantity); c++) {
      const real *upstream = simulation->fields.walls.upstream;
      const real vacuum = quantity->kind == QUANTITY_E   ? upstream[FIELD_E + c]
                          : quantity->kind == QUANTITY_B ? upstream[FIELD_B + c]
                                                         : 0;
      const Mesh mesh = describe(simulation->deck, quantity, c, spread);
      Dataset dataset = dump_mesh(dump, &mesh);
      sampler_take(&sampling, quantity, c);
      write_samples(&dataset, simulation, sampler->samples, vacuum, spread, staging);
      dataset_close(&dataset);
    }
}

double field_dump_bytes(const Deck *deck, Spread spread) {
  const Quantities *quantities = quantities_of(deck, spread);
  double values = 0;
  for (int q = 0; q < quantities->count; q++) values += component_count(&quantities->item[q]);
  for (int a = 0; a < rank_of(deck, spread); a++)
    values *= (double)divide_up(deck->resolution[a], block_of(deck, spread, a));
  return values * sizeof(real);
}
