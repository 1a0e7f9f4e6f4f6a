#include "diagnostics/field_dump.h"

#include "base/ranks.h"
#include "diagnostics/moments.h"

static const char *const AXES[] = {"x", "y", "z"};

static int component_count(const Quantity *quantity) {
  return quantity->kind <= QUANTITY_J ? 3 : 1;
}

static bool is_moment(const Quantity *quantity) { return quantity->kind >= QUANTITY_N; }

static void sample_moment_of(const Simulation *simulation, const Quantity *quantity, bool divide,
                             real *samples) {
  const Deck *deck = simulation->deck;
  const Store *store = &simulation->store;
  MomentSample sample = {.grid = store->grid,
                         .store = *store,
                         .moment = quantity_moment(quantity),
                         .sums = (int64_t *)simulation->fields.sums,
                         .divide = divide};
  sample.samples = samples;
  double heaviest = 0;
  for (int s = 0; s < deck->species_count; s++)
    heaviest = fmax(heaviest, fabs(quantity_weight(quantity, deck, s)));
  // The sums have room for 32 times the upstream density at a gamma of 2^15.
  sample.scale = heaviest * exp2(ceil(log2(deck->ppc0 + 8)) - 43);
  for (int s = 0; s < deck->species_count && heaviest > 0; s++)
    sample.weight[s] = quantity_weight(quantity, deck, s) / sample.scale;

  device_zero(sample.sums, (size_t)store->grid.current.size * sizeof(int64_t));
  sum_moment_in_cells(&sample, store_teams(store));
  sample_moment(&sample, store->grid.own);
}

static void sample_quantity(const Simulation *simulation, const Quantity *quantity, int component,
                            real *samples) {
  const Deck *deck = simulation->deck;
  const Fields *fields = &simulation->fields;
  if (is_moment(quantity)) {
    const Quantity mass = quantity_mass_density(quantity);
    sample_moment_of(simulation, quantity, false, samples);
    if (quantity->kind == QUANTITY_V) sample_moment_of(simulation, &mass, true, samples);
    return;
  }
  double scale = quantity->kind == QUANTITY_DIV_E ? 1 / deck->dx : 1;
  if (quantity->kind == QUANTITY_J && deck->ppc0 > 0)
    scale = deck->dx / (deck->dt * fields->quanta_per_q0 * deck->ppc0);
  sample_field(&(FieldSample){fields->grid, *fields, quantity->kind, component, !deck->fields.as_is,
                              (real)scale, samples},
               fields->grid.own);
}

static Mesh describe(const Deck *deck, const Quantity *quantity, int component) {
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
  };
  const bool half_step_early = quantity->kind == QUANTITY_J || quantity->kind >= QUANTITY_T;
  Mesh mesh = {.record = quantity->name,
               .component = component_count(quantity) > 1 ? AXES[component] : NULL,
               .type = VALUE_REAL,
               .unit = units[quantity->kind],
               .rank = deck->dim,
               .time_offset = half_step_early ? -deck->dt / 2 : 0};
  for (int a = 0; a < deck->dim; a++) {
    const int64_t block = deck->fields.downsampling[a];
    const bool on_node = deck->fields.as_is && !is_moment(quantity) &&
                         !quantity_staggered(quantity->kind, component, a);
    mesh.shape[a] = divide_up(deck->resolution[a], block);
    mesh.axis[a] = AXES[a];
    mesh.offset[a] = deck->extent[a][0];
    mesh.spacing[a] = deck->dx * (double)block;
    mesh.position[a] = on_node ? 0.5 - 0.5 / (double)block : 0.5;
  }
  return mesh;
}

// A rank writes the blocks that start in its cells, and the last along x also the vacuum.
static void write_samples(Dataset *dataset, Simulation *simulation, real *samples, real vacuum,
                          const Staging *staging) {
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
    means.block[a] = a < domain->grid.dim ? (int)simulation->deck->fields.downsampling[a] : 1;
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

void field_dump_write(Dump *dump, Simulation *simulation, real *samples, const Staging *staging) {
  const Quantities *quantities = &simulation->deck->fields.quantities;
  for (const Quantity *quantity = quantities->item; quantity < quantities->item + quantities->count;
       quantity++)
    for (int c = 0; c < component_count(quantity); c++) {
      const real *upstream = simulation->fields.walls.upstream;
      const real vacuum = quantity->kind == QUANTITY_E   ? upstream[FIELD_E + c]
                          : quantity->kind == QUANTITY_B ? upstream[FIELD_B + c]
                                                         : 0;
      const Mesh mesh = describe(simulation->deck, quantity, c);
      Dataset dataset = dump_mesh(dump, &mesh);
      sample_quantity(simulation, quantity, c, samples);
      write_samples(&dataset, simulation, samples, vacuum, staging);
      dataset_close(&dataset);
    }
}

double field_dump_bytes(const Deck *deck) {
  double values = 0;
  for (int q = 0; q < deck->fields.quantities.count; q++)
    values += component_count(&deck->fields.quantities.item[q]);
  for (int a = 0; a < deck->dim; a++)
    values *= (double)divide_up(deck->resolution[a], deck->fields.downsampling[a]);
  return values * sizeof(real);
}
