#include "diagnostics/particle_dump.h"

#include "base/ranks.h"

// Writes each quantity of some particles, by way of `column`, from place `start` in the file.
static void write_columns(SpeciesDump *datasets, const Deck *deck, const Particle *particles,
                          int64_t start, int64_t count, void *column) {
  for (int a = 0; a < deck->dim; a++) {
    for (int i = 0; i < count; i++)
      ((float *)column)[i] = (float)(particles[i].fraction[a] * (deck->dx / ONE_CELL));
    dataset_write(&datasets->position[a], &start, &count, column);
    for (int i = 0; i < count; i++)
      ((double *)column)[i] = deck->extent[a][0] + particles[i].cell[a] * deck->dx;
    dataset_write(&datasets->offset[a], &start, &count, column);
  }
  for (int c = 0; c < 3; c++) {
    for (int i = 0; i < count; i++) ((real *)column)[i] = particles[i].u[c];
    dataset_write(&datasets->momentum[c], &start, &count, column);
  }
}

void particle_dump_write(Dump *dump, const Simulation *simulation, Exporter *exporter,
                         const Staging *staging) {
  const Deck *deck = simulation->deck;
  const int capacity = (int)(staging->bytes / (int64_t)(sizeof(Particle) + sizeof(double)));
  const double weight = deck->ppc0 > 0 ? (double)deck->particles.stride / deck->ppc0 : 0;
  Particle *particles = (Particle *)staging->host;

  for (int s = 0; s < deck->species_count; s++) {
    if (!(deck->particles.species >> s & 1)) continue;
    const int64_t own = exporter_begin(exporter, &simulation->store, s, deck->particles.stride);
    int64_t start = ranks_sum_before(own);
    SpeciesDump datasets = dump_species(dump, s, ranks_sum(own), VALUE_REAL, weight);
    for (int64_t rounds = divide_up(ranks_max(own), capacity); rounds > 0; rounds--) {
      const int count = exporter_next(exporter, particles, capacity);
      write_columns(&datasets, deck, particles, start, count, particles + capacity);
      start += count;
    }
    dump_species_close(&datasets);
  }
}

double particle_dump_bytes(const Deck *deck, double particles) {
  const double share = (double)__builtin_popcount(deck->particles.species) / deck->species_count;
  const size_t each = (size_t)deck->dim * (sizeof(float) + sizeof(double)) + 3 * sizeof(real);
  return particles * share / (double)deck->particles.stride * (double)each;
}
