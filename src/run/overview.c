#include "run/overview.h"

#include "base/report.h"
#include "grid/front.h"
#include "run/jump.h"

#include <inttypes.h>

// By shape order: the Debye length, in cells, below which an unfiltered plasma heats fast. Over
// 1 + 2 passes, it is about where the table in docs/validation.md passes 20% in a filtered one.
static const double least_debye_cells[MAX_SHAPE_ORDER + 1] = {0, 1, 0.3, 0.05};

// From this Lorentz factor on, a flow outruns enough of Yee's light waves to matter.
static const double CHERENKOV_GAMMA = 2;

// sqrt(energy / (n q^2)) for one species upstream: its skin depth for m c^2, its Debye length for
// kT.
static double screening_length(const Deck *deck, int species, double energy) {
  return deck->skindepth0 * sqrt(energy / deck->species[species].density) /
         fabs(deck->species[species].charge);
}

static double skin_depth(const Deck *deck, int species) {
  return screening_length(deck, species, deck->species[species].mass);
}

static double debye_length(const Deck *deck) {
  const int light = deck_electron_species(deck);
  return screening_length(deck, light, deck_setup(deck).temperature[light]);
}

static void print_grid(const Deck *deck) {
  char cells[64];
  for (int axis = 0, length = 0; axis < deck->dim; axis++)
    length += snprintf(cells + length, sizeof cells - (size_t)length, "%s%" PRId64,
                       axis ? " x " : "", deck->resolution[axis]);
  say("Run         %s (%s, %dD)", deck->name, deck->pgen, deck->dim);
  say("Grid        %s cells, dx = %.5g, %g particles per cell", cells, deck->dx, deck->ppc0);
  say("Time        %" PRId64 " steps of dt = %.5g (CFL %g), to t = %g", deck->steps, deck->dt,
      deck->cfl, deck->runtime);
}

// Only what is not the default.
static void print_numerics(const Deck *deck) {
  static const char *const shapes[MAX_SHAPE_ORDER + 1] = {"", "linear", "quadratic", "cubic"};
  if (deck->shape_order > 1)
    say("Shape       %s (order %d)", shapes[deck->shape_order], (int)deck->shape_order);
  const bool preset = deck->preset == PRESET_ANTI_CHERENKOV;
  if (preset || deck_has_wide_stencil(deck) || deck->light_correction != 1)
    say("Solver      %s stencil%s, light at %g c, %d filter passes",
        deck_has_wide_stencil(deck) ? "extended" : "Yee's",
        preset ? " (preset anti_cherenkov)" : "", deck->light_correction, (int)deck->filter_passes);
}

static void print_derived_keys(const Deck *deck) {
  if (deck->derived.drift_ux) say("Derived     setup.drift_ux = %.10g", deck->drift_ux);
  if (deck->derived.temperature) say("Derived     setup.temperature = %.10g", deck->temperature);
  if (deck->derived.Bmag) say("Derived     setup.Bmag = %.10g", deck->Bmag);
}

static void print_plasma(const Deck *deck) {
  const Setup setup = deck_setup(deck);
  const int light = deck_electron_species(deck), heavy = deck_ion_species(deck);
  static const char *const pushers[] = {
      [PUSHER_BORIS] = "", [PUSHER_VAY] = ", Vay pusher", [PUSHER_NONE] = ", held still"};
  for (int s = 0; s < deck->species_count; s++)
    say("Species %d   %s: mass %g, charge %g, density %.6g, temperature T_%d = %.4g m0 c^2 (%.4g "
        "of "
        "its own m c^2)%s",
        s + 1, deck->species[s].label, setup.mass[s], setup.charge[s], deck->species[s].density,
        s + 1, setup.temperature[s], setup.temperature[s] / setup.mass[s],
        pushers[deck->species[s].pusher]);
  const double gamma = hypot(1, deck->drift_ux);
  say("Plasma      mass ratio %.6g, flowing at %.4g c (gamma = %.4g) along -x",
      setup.mass[heavy] / setup.mass[light], deck->drift_ux / gamma, gamma);
  if (deck->generator.inflow_varies)
    say("Generator   varies the plasma, up to %.4g times this density; all figures here are for "
        "the deck's own",
        deck->generator.density_bound);
  say("Resolution  %.3g cells per skin depth and %.3g per Debye length of %s; %.3g per skin depth "
      "of %s",
      skin_depth(deck, light) / deck->dx, debye_length(deck) / deck->dx, deck->species[light].label,
      skin_depth(deck, heavy) / deck->dx, deck->species[heavy].label);
}

static void print_field(const Deck *deck) {
  const Setup setup = deck_setup(deck);
  const int heavy = deck_ion_species(deck);
  const double gamma = hypot(1, deck->drift_ux);
  const double plasma_times = deck->runtime / (skin_depth(deck, heavy) * sqrt(gamma));
  if (deck->Bmag == 0) {
    say("Field       none: sigma = 0");
    say("Duration    %.4g ion plasma times (1/omega_p)", plasma_times);
    return;
  }
  const double gyrofrequency =
      fabs(setup.charge[heavy] * deck->Bmag) / (gamma * setup.mass[heavy] * deck->larmor0);
  say("Field       %g B0 at %g degrees to x: plasma beta = %.4g, sigma = %.4g", deck->Bmag,
      deck->Btheta, deck_plasma_beta(deck), deck_magnetization(deck));
  say("Duration    %.4g ion gyro-times (1/Omega), %.4g ion plasma times (1/omega_p)",
      deck->runtime * gyrofrequency, plasma_times);
}

static void print_mach_numbers(const WaveSpeeds *waves, double flow, const char *frame) {
  say("Mach        Alfven %.3g, sonic %.3g, fast %.3g in the %s frame",
      mach_number(flow, waves->alfven), mach_number(flow, waves->sound),
      mach_number(flow, waves->fast), frame);
}

static void print_shock(const Deck *deck, const Jump *jump) {
  const WaveSpeeds waves = upstream_wave_speeds(deck);
  say("Waves       Alfven %.4g c, sound %.4g c, fast %.4g c in the upstream frame", waves.alfven,
      waves.sound, waves.fast);
  print_mach_numbers(&waves, deck->drift_ux, "wall");
  if (!jump->found) {
    say("Shock       MHD predicts no single fast shock");
    return;
  }
  print_mach_numbers(&waves, shock_frame_flow(deck), "shock");
  const bool two_halves = deck->species_count == 2 && deck->species[0].weight == 1;
  say("Shock       predicted speed %.4g c and compression %.3g in the wall frame, %s = %.3g "
      "(MHD, %dD gas)",
      jump->speed, jump->compression, two_halves ? "T_1 + T_2" : "twice the mean T",
      jump->temperature_sum, jump_degrees_of_freedom(deck));
}

static void warn_of_debye_length(const Deck *deck) {
  const double length = debye_length(deck),
               least = least_debye_cells[deck->shape_order] / (1 + 2 * (double)deck->filter_passes);
  if (!deck->deposit || !deck->fieldsolver || length >= least * deck->dx) return;
  warn("the Debye length %.3g is only %.3g cells (dx = %.3g), and below %.2g the grid heats the "
       "plasma; use finer cells, a higher setup.%s%s or more algorithms.current_filters",
       length, length / deck->dx, deck->dx, least,
       deck->derived.temperature ? "beta" : "temperature",
       deck->shape_order < MAX_SHAPE_ORDER ? ", a higher algorithms.deposit.order" : "");
}

// A deck with a stencil of its own has made its choice.
static void advise_on_cherenkov(const Deck *deck) {
  const double gamma = hypot(1, deck->drift_ux);
  if (!deck->deposit || !deck->fieldsolver || deck->dim == 1 || gamma < CHERENKOV_GAMMA ||
      deck->preset != PRESET_NONE || deck_has_wide_stencil(deck))
    return;
  notice(
      "a flow at gamma = %.3g drives the numerical Cherenkov instability in %dD; set "
      "algorithms.fieldsolver.preset = \"anti_cherenkov\", and leave out CFL and current_filters",
      gamma, deck->dim);
}

// The injector waits, then recedes, then stops at the matching layer unless the box moves on.
static void warn_of_injector(const Deck *deck, double shock_speed) {
  const double last = deck_has_window(deck) ? INFINITY : front_last_edge(deck) * deck->dx;
  const double first = (deck->travel.edge_origin + (double)deck->travel.moved) * deck->dx;
  const double start = deck->injection_start, velocity = deck->injector_velocity;
  const double caught = first < shock_speed * start ? first / shock_speed
                        : velocity < shock_speed
                            ? (first - velocity * start) / (shock_speed - velocity)
                            : INFINITY;
  const double time = fmin(caught, last / shock_speed);
  if (time >= deck->runtime) return;
  warn("at its predicted %.3g c the shock reaches the injector at t = %.4g (x = %.4g), before the "
       "run ends at t = %g; %s",
       shock_speed, time, deck->extent[0][0] + shock_speed * time, deck->runtime,
       time < caught ? "lengthen the box, shorten the run or set grid.moving_window.downstream"
                     : "raise setup.injector_velocity or setup.filling_fraction");
}

void overview_print(const Deck *deck) {
  print_grid(deck);
  print_numerics(deck);
  print_derived_keys(deck);
  if (deck->ppc0 == 0) return;
  const Jump jump = jump_predict(deck);
  print_plasma(deck);
  print_field(deck);
  if (deck->problem->injector && deck->drift_ux > 0) print_shock(deck, &jump);
  if (deck_has_window(deck))
    say("Window      follows the shock, with %.4g behind the front and up to %.4g ahead",
        deck->window_downstream, front_last_edge(deck) * deck->dx - deck->window_downstream);
  warn_of_debye_length(deck);
  advise_on_cherenkov(deck);
  if (jump.found) warn_of_injector(deck, jump.speed);
}
