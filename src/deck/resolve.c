// What no single key can settle: checks across keys, and defaults that depend on other keys.
// Each check runs if the keys it needs are sound, so that one reading finds every mistake.
#include "deck/reader.h"

#include <string.h>

enum { DEFAULT_LAYER_CELLS = 32, DEFAULT_X_BINS = 2048, DEFAULT_STATS_STEPS = 100 };

static char axis_name(int axis) { return (char)('x' + axis); }

bool all_sound(Reader *reader, const void *const *members) {
  for (; *members; members++)
    if (setting_of(reader, *members)->bad) return false;
  return true;
}

bool given(Reader *reader, const void *member) { return setting_given(setting_of(reader, member)); }

void refuse(Reader *reader, const void *member, const char *format, ...) {
  Setting *setting = setting_of(reader, member);
  setting->bad = true;
  va_list arguments;
  va_start(arguments, format);
  tell_list(reader, SEVERITY_ERROR, setting, format, arguments);
  va_end(arguments);
}

// The grid.

static void check_axis_count(Reader *reader, const void *member, bool spare_allowed) {
  const Value *list = setting_of(reader, member)->value;
  const int dim = reader->deck->dim;
  if (dim == 0 || !SOUND(member) || !list || list->kind != VALUE_LIST) return;
  if (list->count < dim || (list->count > dim && !spare_allowed))
    refuse(reader, member, "grid.resolution makes the run %dD, so give %d %s here, not %d", dim,
           dim, dim == 1 ? "entry" : "entries", list->count);
}

static void resolve_axes(Reader *reader, Deck *deck) {
  check_axis_count(reader, deck->extent, false);
  check_axis_count(reader, deck->field_boundary, false);
  check_axis_count(reader, deck->particle_boundary, false);
  check_axis_count(reader, deck->match_ds, true);
  check_axis_count(reader, deck->decomposition, true);
  check_axis_count(reader, deck->fields.downsampling, true);
  for (int axis = deck->dim; axis < 3; axis++)
    deck->resolution[axis] = deck->decomposition[axis] = 1;
}

static double cell_size(const Deck *deck, int axis) {
  return (deck->extent[axis][1] - deck->extent[axis][0]) / (double)deck->resolution[axis];
}

static void resolve_cells(Reader *reader, Deck *deck) {
  if (!SOUND(deck->resolution, deck->extent)) return;
  deck->dx = cell_size(deck, 0);
  if (!isnormal(deck->dx)) {
    refuse(reader, deck->extent, "gives cells of size %g; choose units nearer 1", deck->dx);
    return;
  }
  // The tolerance admits extents typed with six digits.
  for (int axis = 1; axis < deck->dim; axis++)
    if (fabs(cell_size(deck, axis) / deck->dx - 1) > 1e-5)
      refuse(
          reader, deck->extent,
          "cells must be square, but dx = %.7g and d%c = %.7g; make the %c extent %.10g long, or "
          "change grid.resolution",
          deck->dx, axis_name(axis), cell_size(deck, axis), axis_name(axis),
          deck->dx * (double)deck->resolution[axis]);
}

static void check_periodicity(Reader *reader, const Deck *deck) {
  if (!SOUND(deck->field_boundary, deck->particle_boundary)) return;
  for (int axis = 0; axis < deck->dim; axis++) {
    const bool fields = deck->field_boundary[axis][0] == FIELD_PERIODIC;
    if (fields != (deck->particle_boundary[axis][0] == PARTICLE_PERIODIC))
      refuse(reader, deck->particle_boundary,
             "%c is periodic for the %s only; make it so for both fields and particles, or neither",
             axis_name(axis), fields ? "fields" : "particles");
  }
}

static void resolve_layers(Reader *reader, Deck *deck) {
  if (!SOUND(deck->resolution, deck->extent, deck->field_boundary, deck->match_ds)) return;
  deck->default_layers = !given(reader, deck->match_ds);
  for (int axis = 0; axis < 3; axis++) {
    const double length = (double)deck->resolution[axis];
    double cells[2];
    for (int side = 0; side < 2; side++) {
      double *ds = &deck->match_ds[axis][side];
      if (*ds == 0) *ds = deck->dx * fmin(DEFAULT_LAYER_CELLS, fmax(1, floor(length / 4)));
      if (deck->field_boundary[axis][side] != FIELD_MATCH) *ds = 0;
      // A thickness of n cells must not become n + 1 through rounding.
      cells[side] = *ds > 0 ? fmax(1, ceil(*ds / deck->dx * (1 - 1e-12))) : 0;
      deck->match_cells[axis][side] = (int64_t)fmin(cells[side], length);
    }
    if (cells[0] + cells[1] >= length)
      refuse(reader, deck->match_ds,
             "the matching layers take %.10g of the %.10g cells along %c; make them thinner or the "
             "box longer",
             cells[0] + cells[1], length, axis_name(axis));
  }
}

// Whether this axis and the later ones can share out exactly `ranks` ranks.
static bool can_decompose(const Deck *deck, int axis, int64_t ranks) {
  if (axis == 3) return ranks == 1;
  const int64_t wanted = deck->decomposition[axis];
  for (int64_t low = 1; low * low <= ranks; low++) {
    if (ranks % low != 0) continue;
    const int64_t factor[2] = {low, ranks / low};
    for (int i = 0; i < 2; i++)
      if ((wanted == -1 || wanted == factor[i]) && factor[i] <= deck->resolution[axis] &&
          can_decompose(deck, axis + 1, factor[1 - i]))
        return true;
  }
  return false;
}

static void check_decomposition(Reader *reader, const Deck *deck) {
  const int ranks = reader->source->ranks;
  if (SOUND(deck->resolution, deck->decomposition) && !can_decompose(deck, 0, ranks))
    refuse(reader, deck->decomposition,
           "no split of this grid fits: the ranks along the axes must multiply to %d, with at most "
           "one to a cell; use -1 for automatic, or change the number of ranks",
           ranks);
}

// The plasma.

static void check_injector(Reader *reader, const Deck *deck) {
  if (!deck->problem || !deck->problem->injector) return;
  if (SOUND(&deck->drift_ux) && deck->drift_ux < 0)
    refuse(reader, &deck->drift_ux, "counts towards the wall, so it cannot be negative; use %g",
           -deck->drift_ux);
  for (const SpeciesDeck *species = deck->species; species < deck->species + deck->species_count;
       species++)
    if (SOUND(&species->pusher) && species->pusher == PUSHER_NONE)
      refuse(reader, &species->pusher,
             "a species held still would pile up at the injector; use \"Boris\", or set "
             "simulation.pgen = \"uniform\"");
  if (SOUND(deck->field_boundary) && deck->field_boundary[0][1] != FIELD_MATCH)
    refuse(reader, deck->field_boundary,
           "\"%s\" injects plasma from the right, so x must be [\"CONDUCTOR\", \"MATCH\"] or "
           "[\"MATCH\"]; for a periodic box set simulation.pgen = \"uniform\"",
           deck->pgen);
}

// Output.

// Leaves at most one of the two parts set. Time wins, unless only the steps come from --set.
static void resolve_interval(Reader *reader, Interval *interval, Interval otherwise) {
  const Setting *steps = setting_of(reader, &interval->steps);
  const Setting *time = setting_of(reader, &interval->time);
  if (interval->time <= 0 || (interval->steps > 0 && steps->override && !time->override))
    interval->time = 0;
  if (interval->time > 0 && interval->steps > 0) {
    tell(reader, SEVERITY_NOTICE, steps, "ignored, since %s is given too", time->path);
    interval->steps = 0;
  }
  if (interval->time == 0 && interval->steps == 0) *interval = otherwise;
}

static void resolve_series(Reader *reader, bool *enable, Interval *interval, double dumps) {
  const Deck *deck = reader->deck;
  const Interval common = deck->output.interval, spread = {0, deck->runtime / dumps};
  resolve_interval(reader, interval, common.steps > 0 || common.time > 0 ? common : spread);
  *enable &= deck->output.format != FORMAT_DISABLED;
}

static void resolve_schedules(Reader *reader, Deck *deck) {
  const Interval never = {0, 0};
  if (deck->output.format == FORMAT_BPFILE) {
    tell(reader, SEVERITY_NOTICE, setting_of(reader, &deck->output.format),
         "writing HDF5 (openPMD) in place of BPFile");
    deck->output.format = FORMAT_HDF5;
  }
  resolve_interval(reader, &deck->output.interval, never);
  resolve_series(reader, &deck->fields.enable, &deck->fields.interval, 100);
  if (!given(reader, &deck->profiles.enable))
    deck->profiles.enable = given(reader, &deck->profiles.interval.steps) ||
                            given(reader, &deck->profiles.interval.time) ||
                            given(reader, &deck->profiles.quantities);
  resolve_series(reader, &deck->profiles.enable, &deck->profiles.interval, 500);
  resolve_series(reader, &deck->phase_space.enable, &deck->phase_space.interval, 100);
  resolve_series(reader, &deck->spectra.enable, &deck->spectra.interval, 100);
  resolve_series(reader, &deck->particles.enable, &deck->particles.interval, 10);
  resolve_interval(reader, &deck->stats.interval, (Interval){DEFAULT_STATS_STEPS, 0});
  if (!deck->stats.enable) deck->stats.interval = never;
  resolve_interval(reader, &deck->checkpoint.interval, never);
}

// Before Entity 1.4.1, mom_smooth was the reach of a window of equal weights.
static void resolve_smoothing(Reader *reader, Deck *deck) {
  int64_t *order = &deck->fields.smoothing_order;
  if (!SOUND(order) || *order == 0 || !strstr(setting_of(reader, order)->path, "mom_smooth") ||
      given(reader, &deck->fields.smoothing_method))
    return;
  deck->fields.smoothing_method = SMOOTHING_CONST;
  *order *= 2;
  if (*order > MAX_SMOOTHING_ORDER)
    refuse(reader, order, "must be at most %d cells", MAX_SMOOTHING_ORDER / 2);
}

static void resolve_output(Reader *reader, Deck *deck) {
  resolve_smoothing(reader, deck);
  resolve_default_quantities(reader);
  deck->profiles.enable &= deck->profiles.quantities.count > 0;
  deck->fields.enable &= deck->fields.quantities.count > 0;
  for (int axis = 0; axis < 3; axis++) {
    int64_t *factor = &deck->fields.downsampling[axis];
    if (axis >= deck->dim || *factor > deck->resolution[axis]) *factor = deck->resolution[axis];
  }
  if (!given(reader, &deck->phase_space.x_bins))
    deck->phase_space.x_bins = (int64_t)fmin((double)deck->resolution[0], DEFAULT_X_BINS);
  if (!*deck->checkpoint.read_path)
    memcpy(deck->checkpoint.read_path, deck->checkpoint.write_path, MAX_PATH);

  const double *e_min = &deck->spectra.e_min, *e_max = &deck->spectra.e_max;
  if (SOUND(e_min, e_max) && *e_min >= *e_max)
    refuse(reader, given(reader, e_max) ? e_max : e_min, "e_min = %g must be below e_max = %g",
           *e_min, *e_max);
  if (SOUND(e_min) && *e_min == 0 && deck->spectra.log_bins)
    refuse(reader, e_min, "logarithmic bins cannot start at 0; raise it, or set log_bins = false");
}

void resolve_deck(Reader *reader) {
  Deck *deck = reader->deck;
  resolve_axes(reader, deck);
  resolve_cells(reader, deck);
  check_periodicity(reader, deck);
  resolve_layers(reader, deck);
  check_decomposition(reader, deck);
  resolve_species(reader);
  check_injector(reader, deck);
  resolve_shock_terms(reader);
  deck->travel.edge_origin = deck->filling_fraction * (double)deck->resolution[0];
  resolve_generator(reader);
  resolve_time_step(reader);
  check_generator(reader);
  resolve_window(reader);
  resolve_schedules(reader, deck);
  resolve_output(reader, deck);
  resolve_histograms(reader);
}
