#include "diagnostics/particle_dump.h"

#include "base/ranks.h"

// Some particles on the host, and room for one column of their values.
typedef struct {
  Particle *particles;
  FeltField *felt;
  void *column;
  int64_t start, count; // in the file
} Rows;

// Writes `value`, an expression of the particle's index i, as a column of `type`.
#define WRITE_COLUMN(dataset, type, value)                                                         \
  do {                                                                                             \
    for (int i = 0; i < rows->count; i++) ((type *)rows->column)[i] = (value);                     \
    dataset_write_alone(dataset, &rows->start, &rows->count, rows->column);                        \
  } while (0)

static void write_rows(SpeciesDump *datasets, const Deck *deck, const Rows *rows,
                       const SpeciesDeck *species) {
  const Particle *p = rows->particles;
  for (int a = 0; a < deck->dim; a++)
    WRITE_COLUMN(&datasets->position[a], double,
                 deck_box_start(deck, a) +
                     (p[i].cell[a] + p[i].fraction[a] * (1.0 / ONE_CELL)) * deck->dx);
  WRITE_COLUMN(&datasets->offset, float, 0);
  WRITE_COLUMN(&datasets->weight, float, (float)species->weight);
  for (int c = 0; c < 3; c++) WRITE_COLUMN(&datasets->momentum[c], real, p[i].u[c]);
  if (!species->tracking) return;
  WRITE_COLUMN(&datasets->id, uint64_t, p[i].id);
  for (int c = 0; c < FIELD_COMPONENTS; c++)
    WRITE_COLUMN(&datasets->field[c / 3][c % 3], real, rows->felt[i].value[c]);
}

void particle_dump_write(Dump *dump, const Simulation *simulation, Exporter *exporter,
                         const Staging *staging) {
  const Deck *deck = simulation->deck;
  const int capacity =
      (int)(staging->bytes / (int64_t)(sizeof(Particle) + sizeof(FeltField) + sizeof(double)));
  const double per_particle = deck->ppc0 > 0 ? (double)deck->particles.stride / deck->ppc0 : 0;
  Rows rows = {.particles = (Particle *)staging->host};
  rows.felt = (FeltField *)(rows.particles + capacity);
  rows.column = rows.felt + capacity;

  for (int s = 0; s < deck->species_count; s++) {
    if (!(deck->particles.species >> s & 1)) continue;
    const int64_t own = exporter_begin(exporter, &simulation->store, s, deck->particles.stride);
    if (deck->species[s].tracking) exporter_add_fields(exporter, simulation->fields.values);
    rows.start = ranks_sum_before(own);
    SpeciesDump datasets =
        dump_species(dump, s, ranks_sum(own), VALUE_REAL, per_particle * deck->species[s].weight);
    for (; (rows.count = exporter_next(exporter, rows.particles, rows.felt, capacity));
         rows.start += rows.count)
      write_rows(&datasets, deck, &rows, &deck->species[s]);
    dump_species_close(&datasets);
  }
}

double particle_dump_bytes(const Deck *deck, double particles) {
  size_t bytes = 0; // of one particle of each species
  for (int s = 0; s < deck->species_count; s++) {
    if (!(deck->particles.species >> s & 1)) continue;
    bytes += (size_t)deck->dim * sizeof(double) + 2 * sizeof(float) + 3 * sizeof(real);
    if (deck->species[s].tracking) bytes += sizeof(uint64_t) + sizeof(FeltField);
  }
  return particles / deck->species_count / (double)deck->particles.stride * (double)bytes;
}
