#include "particles/injector.h"

#include "base/ranks.h"
#include "generator/load.h"

enum { LONGEST_CORRECTION_PERIOD = 100, FINE_POINTS = 2000, COARSE_POINTS = 64 };

// The flux, over n c, that runs against the drift beta of a Maxwell-Juttner gas: the rest-frame
// mean of (vx - beta) where that is positive. Integrated over t = sqrt((gamma - 1) / theta).
static double backward_flux(double theta, double beta, int points) {
  double flux = 0, density = 0;
  for (int k = 0; k < points && theta > 0; k++) {
    const double t = 7 * (k + 0.5) / points, kinetic = theta * t * t;
    const double u = sqrt(kinetic * (kinetic + 2)), v = u / (1 + kinetic);
    const double weight = u * (1 + kinetic) * exp(-t * t) * t;
    density += weight;
    if (v > beta) flux += weight * (v - beta) * (v - beta) / (4 * v);
  }
  return flux > 0 ? flux / density : 0;
}

// The same for a drift in any direction. It is needed often, so with fewer points.
static double gas_backward_flux(const Population *gas, double mass) {
  const double *u = gas->drift, normal = hypot(1, u[0]), gamma = hypot(normal, hypot(u[1], u[2]));
  return normal / gamma * backward_flux(gas->temperature / mass, -u[0] / normal, COARSE_POINTS);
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
      injector.net_flux +
      density * courant * backward_flux(theta, inflow_speed(deck) / courant, FINE_POINTS);
  return injector;
}

void injector_supply(Injector *injector, const Deck *deck, const Store *store, int64_t step) {
  if (!deck->problem->injector) return;
  const Box plane = edge_plane(deck, front_at(deck, step).edge);
  const Box edge = box_overlap(plane, store->grid.own);
  const Supply supply = injector->supply;
  injector->supply.supplied += supply.rate;
  if (box_size(&edge, 0) == 0) return;

  const Injection injection = {.grid = store->grid,
                               .store = *store,
                               .recipe = generator_recipe(deck),
                               .edge = edge,
                               .step = step,
                               .supply = supply,
                               .per_cell = deck->ppc0 / deck->species_count,
                               .depth = inflow_speed(deck),
                               .ion = injector->ion};
  const double crossings = (double)box_volume(&edge) * (deck_densest_ppc(deck) + 2);
  generator_of(deck)->inject_plasma(&injection,
                                    2 * min_long((int64_t)(crossings / 256) + 1, device_teams()));
}

// Means over the edge and some steps: the main ions' density over the deck's, and their fluxes.
typedef struct {
  double density, net_flux, influx;
} Inflow;

// From a few points of a sequence that fills the edge and the time evenly as the run goes on.
static Inflow mean_inflow(const Injector *injector, const Deck *deck, int64_t step, int64_t steps) {
  if (!deck->generator.inflow_varies) return (Inflow){1, injector->net_flux, injector->influx};
  static const double stride[3] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
  const Generator *generator = generator_of(deck);
  const Setup setup = deck_setup(deck);
  const double light = deck->ppc0 / deck->species_count * deck->dt / deck->dx;
  const int points = (int)max_long(steps / 2, 4);
  const int64_t first = step / steps * points;
  Inflow mean = {0, 0, 0};
  for (int k = 0; k < points; k++) {
    double share[3], x[3] = {0, 0, 0};
    for (int a = 0; a < 3; a++) share[a] = fmod((double)(first + k) * stride[a], 1);
    const int64_t when = step + (int64_t)(share[0] * (double)steps);
    const Box plane = edge_plane(deck, front_at(deck, when).edge);
    for (int a = 0; a < min_int(deck->dim, 3); a++)
      x[a] = deck_box_start(deck, a) +
             deck->dx * (plane.hi[a] - (a ? share[a] * box_size(&plane, a) : 0));
    const double t = ((double)when + 0.5) * deck->dt;
    const double density = generator->density_at(&setup, injector->ion, x, t) / points;
    const Population gas = generator->upstream_plasma_at(&setup, injector->ion, x, t);
    mean.density += density;
    mean.net_flux += density * light * speed_towards_wall(&gas);
    mean.influx += density * light *
                   (speed_towards_wall(&gas) + gas_backward_flux(&gas, setup.mass[injector->ion]));
  }
  return mean;
}

void injector_correct(Injector *injector, const Deck *deck, const Tally *tally, int64_t step) {
  const int64_t period = min_long(deck->injection_frequency, LONGEST_CORRECTION_PERIOD);
  if (!deck->problem->injector || step % period) return;
  int64_t escaped;
  device_copy(&escaped, &tally->flows.escaped[injector->ion], sizeof escaped);
  Supply *supply = &injector->supply;
  const double entered = supply->supplied + (double)ranks_sum(escaped) / injector->edge_cells;
  const double shortfall = injector->influx * (double)step - entered, net = injector->net_flux;
  const Inflow mean = mean_inflow(injector, deck, step, period);
  supply->rate = mean.density > 0 ? fmax(net + shortfall / ((double)period * mean.density),
                                         net - mean.net_flux / mean.density)
                                  : net;

  // What the coming steps will add to the surplus, beyond what they would in the deck's plasma.
  const double more_escapes = (mean.influx - mean.net_flux) - (injector->influx - net);
  const double surplus = (supply->rate - net) * (mean.density - 1) - more_escapes;
  if (isfinite(surplus))
    supply->supplied += (double)period * surplus; // or a kernel reports why not
}
