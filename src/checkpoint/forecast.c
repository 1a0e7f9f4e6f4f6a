#include "checkpoint/checkpoint.h"

double checkpoint_bytes(const Deck *deck, int64_t step) {
  enum { METADATA_BYTES = 20000 };
  const double plane = (double)deck->resolution[1] * (double)deck->resolution[2];
  const double per_plane = plane * FIELD_COMPONENTS * sizeof(real) + sizeof(int64_t);
  double words = deck->dim;
  for (int s = 0; s < deck->species_count; s++)
    words += (double)deck->species[s].tracking / deck->species_count;
  const double per_particle = words * sizeof(int64_t) + 3 * sizeof(real);
  return front_at(deck, step).layer_end * per_plane + most_particles(deck, step) * per_particle +
         METADATA_BYTES;
}

// Those that the wall clock asks for cannot be counted beforehand.
double checkpoint_forecast(const Deck *deck, int64_t last_step) {
  const int64_t keep = deck->checkpoint.keep;
  const double last = checkpoint_bytes(deck, last_step);
  const Interval interval = deck->checkpoint.interval;
  const double earlier = (double)interval_count(interval, deck, last_step - 1);
  if (keep < 0) return last + earlier * (checkpoint_bytes(deck, 0) + last) / 2;
  if (keep == 0) return 0;
  // The oldest is removed only once a new one is whole.
  return last * (1 + (interval_is_never(interval) ? (double)keep : fmin(earlier, (double)keep)));
}
