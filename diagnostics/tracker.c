#include "diagnostics/tracker.h"

#include "base/ranks.h"
#include "diagnostics/measure.h"
#include "run/jump.h"

// Taken for the jump in density where MHD predicts none.
static const double USUAL_COMPRESSION = 3;

// Keeps the boost into the shock's frame finite while the fit rests on a few noisy fronts.
static const double FASTEST_SHOCK = 0.999;

void tracker_create(Tracker *tracker, Memory *memory, const Simulation *simulation) {
  const Box widest = domain_box_at(&simulation->domain.widest, simulation->domain.place);
  const int64_t planes = deck_drives_shock(simulation->deck) ? box_size(&widest, 0) : 0;
  *tracker = (Tracker){
      .shock_step = -1,
      .device_load = memory_take(memory, PURPOSE_OUTPUT, SPACE_DEVICE, planes, sizeof(int64_t)),
      .load = memory_take(memory, PURPOSE_OUTPUT, SPACE_PINNED, planes, sizeof(int64_t)),
  };
}

bool tracker_due(const Simulation *simulation) {
  return deck_drives_shock(simulation->deck) && simulation->step % TRACK_PERIOD == 0;
}

// In 1024ths, so that sums are in integers.
static int64_t whole_weight(const Deck *deck, int species) {
  return llround(1024 * deck->species[species].weight);
}

static void count_planes(Tracker *tracker, const Simulation *simulation) {
  const Store *store = &simulation->store;
  const int planes = box_size(&store->grid.own, 0);
  device_zero(tracker->device_load, (size_t)planes * sizeof(int64_t));
  PlaneCount count = {.grid = store->grid, .store = *store, .load = tracker->device_load};
  for (int s = 0; s < store->species_count; s++)
    count.weight[s] = whole_weight(simulation->deck, s);
  count_in_planes(&count, store_teams(store));
  device_copy(tracker->load, tracker->device_load, (size_t)planes * sizeof(int64_t));
  MPI_Allreduce(MPI_IN_PLACE, tracker->load, planes, MPI_INT64_T, MPI_SUM,
                simulation->balancer.slab);
}

static double upstream_plane(const Deck *deck) {
  int64_t weights = 0;
  for (int s = 0; s < deck->species_count; s++) weights += whole_weight(deck, s);
  return (double)weights / deck->species_count * deck->ppc0 *
         (double)(deck->resolution[1] * deck->resolution[2]);
}

// The front is where the density's excess over half the jump, summed from the wall, is largest.
// That is the step that fits the profile best; neither noise nor a clump upstream can pull it away.
static int find_front(const Tracker *tracker, const Simulation *simulation) {
  const Box *own = &simulation->domain.grid.own;
  const Jump jump = jump_predict(simulation->deck);
  const double threshold = (1 + (jump.found ? jump.compression : USUAL_COMPRESSION)) / 2;
  const int64_t level = llround(threshold * upstream_plane(simulation->deck));

  int64_t excess = 0, peak = INT64_MIN, with_lower_slabs;
  int front = 0;
  for (int x = own->lo[0]; x < own->hi[0]; x++) {
    excess += tracker->load[x - own->lo[0]] - level;
    if (excess > peak) peak = excess, front = x + 1;
  }
  MPI_Scan(&excess, &with_lower_slabs, 1, MPI_INT64_T, MPI_SUM, simulation->balancer.row);
  peak += with_lower_slabs - excess;
  const int64_t highest = ranks_max(peak);
  return highest > 0 ? (int)ranks_min(peak == highest ? front : INT64_MAX) : 0;
}

static double measure_compression(const Tracker *tracker, const Simulation *simulation, int front) {
  const Box *own = &simulation->domain.grid.own;
  const int first = front / 5, end = front - first;
  int64_t count = 0;
  for (int x = max_int(first, own->lo[0]); x < min_int(end, own->hi[0]); x++)
    count += tracker->load[x - own->lo[0]];
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_SUM, simulation->balancer.row);
  return front ? (double)count / ((end - first) * upstream_plane(simulation->deck)) : 1;
}

// The weight rises as the square of the time, so the fit forgets how the shock formed but
// averages over its cycles of reformation.
static void fit_add(FrontFit *fit, double step, double front) {
  const double weight = pow(step / TRACK_PERIOD + 1, 2), lateness = step - fit->mean_step;
  fit->weight += weight;
  fit->mean_step += weight / fit->weight * lateness;
  fit->mean_front += weight / fit->weight * (front - fit->mean_front);
  fit->step_variance += weight * lateness * (step - fit->mean_step);
  fit->covariance += weight * lateness * (front - fit->mean_front);
}

Shock tracker_look(Tracker *tracker, const Simulation *simulation) {
  const Deck *deck = simulation->deck;
  if (!deck_drives_shock(deck) || tracker->shock_step == simulation->step) return tracker->shock;
  FrontFit *fit = &tracker->fit;
  count_planes(tracker, simulation);
  const int front = find_front(tracker, simulation);
  // A checkpoint of this step already holds its front.
  if (tracker_due(simulation) && (double)simulation->step >= fit->next_step) {
    fit_add(fit, (double)simulation->step, (double)(front + deck->travel.moved));
    fit->next_step = (double)simulation->step + TRACK_PERIOD;
  }
  const double slope = fit->step_variance > 0 ? fit->covariance / fit->step_variance : 0;
  const double speed = fmin(fmax(slope * deck->dx / deck->dt, -FASTEST_SHOCK), FASTEST_SHOCK);
  tracker->shock_step = simulation->step;
  tracker->shock = (Shock){front, speed, measure_compression(tracker, simulation, front)};
  return tracker->shock;
}
