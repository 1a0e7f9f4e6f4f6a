#include "particles/injector.h"

#include "base/ranks.h"

enum { LONGEST_CORRECTION_PERIOD = 100 };

// The flux, over n c, that runs against the drift beta of a Maxwell-Juttner gas: the rest-frame
// mean of (vx - beta) where that is positive. Integrated over t = sqrt((gamma - 1) / theta).
static double backward_flux(double theta, double beta) {
  enum { POINTS = 2000 };
  double flux = 0, density = 0;
  for (int k = 0; k < POINTS && theta > 0; k++) {
    const double t = 7 * (k + 0.5) / POINTS, kinetic = theta * t * t;
    const double u = sqrt(kinetic * (kinetic + 2)), v = u / (1 + kinetic);
    const double weight = u * (1 + kinetic) * exp(-t * t) * t;
    density += weight;
    if (v > beta) flux += weight * (v - beta) * (v - beta) / (4 * v);
  }
  return flux > 0 ? flux / density : 0;
}

// The last plane of plasma, which stays out of any matching layers at the sides.
static Box edge_plane(const Deck *deck, int edge) {
  Box plane = {{edge - 1}, {edge}};
  for (int a = 1; a < 3; a++) {
    plane.lo[a] = (int)deck->match_cells[a][0];
    plane.hi[a] = (int)deck->resolution[a] - (int)deck->match_cells[a][1];
  }
  return plane;
}

Injector injector_create(const Deck *deck) {
  Injector injector = {.ion = deck_ion_species(deck)};
  const Setup setup = deck_setup(deck);
  const double theta = setup.temperature[injector.ion] / setup.mass[injector.ion];
  const double courant = deck->dt / deck->dx, density = deck->ppc0 / deck->species_count;
  const Box plane = edge_plane(deck, 1);
  injector.edge_cells = (double)box_volume(&plane);
  injector.net_flux = injector.supply.rate = density * inflow_speed(deck);
  injector.influx =
      injector.net_flux + density * courant * backward_flux(theta, inflow_speed(deck) / courant);
  return injector;
}

void injector_supply(Injector *injector, const Deck *deck, const Store *store, int64_t step) {
  if (!deck->problem->injector) return;
  const Box plane = edge_plane(deck, front_at(deck, step).edge);
  Injection injection = {.grid = store->grid,
                         .store = *store,
                         .seed = deck->seed,
                         .edge = box_overlap(plane, store->grid.own),
                         .supply = injector->supply,
                         .depth = inflow_speed(deck)};
  injector->supply.supplied += injector->supply.rate;
  if (box_size(&injection.edge, 0) == 0) return;

  const Setup setup = deck_setup(deck);
  for (int s = 0; s < deck->species_count; s++) {
    injection.upstream[s] = upstream_plasma(&setup, s);
    injection.mass[s] = setup.mass[s];
  }
  const double crossings = (double)box_volume(&injection.edge) * (deck->ppc0 + 2);
  inject_plasma(&injection, 2 * min_long((int64_t)(crossings / 256) + 1, device_teams()));
}

void injector_correct(Injector *injector, const Deck *deck, const Tally *tally, int64_t step) {
  const int64_t period = min_long(deck->injection_frequency, LONGEST_CORRECTION_PERIOD);
  if (!deck->problem->injector || step % period) return;
  int64_t escaped;
  device_copy(&escaped, &tally->flows.escaped[injector->ion], sizeof escaped);
  const double entered =
      injector->supply.supplied + (double)ranks_sum(escaped) / injector->edge_cells;
  const double shortfall = injector->influx * (double)step - entered;
  injector->supply.rate = fmax(injector->net_flux + shortfall / (double)period, 0);
}
