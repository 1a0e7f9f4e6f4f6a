#include "deck/keys.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define STORED(kind, member)                                                                       \
  .type = &kind##_type, .offset = offsetof(Deck, member), .size = sizeof((Deck *)0)->member
#define EDITABLE(kind, member) STORED(kind, member), .edit = EDIT_FREELY
#define TERM(kind, member)                                                                         \
  .use = KEY_TERM, .type = &kind##_type, .offset = offsetof(ShockTerms, member)
#define FIXED(kind, value) .use = KEY_FIXED, .type = &kind##_type, .fallback = value
#define UNAVAILABLE .use = KEY_UNAVAILABLE
#define UNNEEDED(kind) .use = KEY_UNNEEDED, .type = &kind##_type

#define REQUIRED .required = true
#define RANGE(low, high) .min = (low), .max = (high)
#define AT_LEAST(low) RANGE(low, INFINITY)
#define POSITIVE AT_LEAST(DBL_MIN)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

// Keys that several sections share.
// NOLINTBEGIN(bugprone-macro-parentheses): a member cannot be named in parentheses
// clang-format off
#define INTERVAL_KEYS(section, member, what, otherwise)                                            \
  {section ".interval", "Steps between " what "; 0 is the same as leaving it out.",                \
   EDITABLE(integer, member.steps), .fallback = "0", AT_LEAST(0)},                                   \
  {section ".interval_time", "Time between " what ". If positive, it replaces the steps.",         \
   EDITABLE(real, member.time), .rule = otherwise}
#define SERIES_KEYS(series, otherwise)                                                             \
  {"output." #series ".enable", "Whether these dumps are written.",                                \
   EDITABLE(flag, series.enable), .fallback = "true"},                                               \
  INTERVAL_KEYS("output." #series, series.interval, "these dumps",                                 \
                "as in [output], else " otherwise)
#define STENCIL_KEY(name, a, b, meaning)                                                           \
  {"algorithms.fieldsolver." name, meaning, STORED(real, stencil[a][b]),                           \
   .rule = "0, or the preset's", RANGE(-1, 1)}
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

// Keys are read in this order, so a type may rely on the members of the rows above it.
// A section's rows stay together.
static const Key rows[] = {
    {"simulation.name", "The run's name, and its folder unless `--output` gives another.",
     EDITABLE(folder_name, name), .fallback = "\"run\""},
    {"simulation.pgen", "The problem generator.", STORED(problem, pgen), .fallback = "\"shock\""},
    {"simulation.engine", "An engine other than special-relativistic PIC.",
     FIXED(text, "\"srpic\"")},
    {"simulation.runtime", "The time at which the run ends.", EDITABLE(real, runtime), REQUIRED,
     POSITIVE},
    {"simulation.seed", "Seed of the random numbers.", STORED(integer, seed), .fallback = "0",
     AT_LEAST(0)},
    {"simulation.memory",
     "The most memory a rank may use, such as `\"90 GiB\"`; `\"auto\"` for what the machine "
     "allows.",
     EDITABLE(bytes, memory_bytes), .fallback = "\"auto\""},

    {"simulation.domain.number", "If given, it must equal the number of ranks.",
     .type = &rank_count_type},
    {"simulation.domain.decomposition", "Ranks along each axis; -1 leaves an axis to the program.",
     EDITABLE(decomposition, decomposition), .fallback = "[-1, -1, -1]"},
    {"simulation.domain.transport",
     "How data passes between ranks: straight from device memory, staged through the host, or by "
     "one-sided puts.",
     EDITABLE(choice, transport), .fallback = "\"auto\"",
     CHOICES("auto", "device", "staged", "put")},
    {"simulation.domain.balance", "Whether the cuts along x follow the particles.",
     EDITABLE(flag, balance), .fallback = "true"},

    {"grid.resolution", "Cells along each axis. Its length sets the number of dimensions.",
     STORED(resolution, resolution), .edit = EDIT_TO_LENGTHEN, REQUIRED, RANGE(1, 1 << 30)},
    {"grid.extent", "The two ends of each axis. Cells must come out square or cubic.",
     STORED(extent, extent), .edit = EDIT_TO_LENGTHEN, REQUIRED},

    {"grid.metric.metric", "A curvilinear or curved metric.", FIXED(text, "\"minkowski\"")},
    {"grid.metric.qsph_r0", "A stretched spherical grid.", UNAVAILABLE, .fallback = "0.0"},
    {"grid.metric.qsph_h", "A stretched spherical grid.", UNAVAILABLE, .fallback = "0.0"},
    {"grid.metric.ks_a", "A spinning black hole.", UNAVAILABLE, .fallback = "0.0"},

    {"grid.boundaries.fields", "For each axis, its low and high side, or one name for both.",
     STORED(field_boundary, field_boundary), REQUIRED, CHOICES("PERIODIC", "CONDUCTOR", "MATCH")},
    {"grid.boundaries.particles", "As for the fields. An axis is periodic for both or for neither.",
     STORED(particle_boundary, particle_boundary), REQUIRED,
     CHOICES("PERIODIC", "REFLECT", "ABSORB")},
    {"grid.boundaries.match.ds",
     "Thickness of the matching layers, rounded up to whole cells. An empty list leaves an axis at "
     "the default.",
     STORED(layers, match_ds), .edit = EDIT_SAME_CELLS,
     .rule = "32 cells, or a quarter of the axis if that is less", AT_LEAST(0)},
    {"grid.boundaries.match.coeff", UNNEEDED(real)},
    {"grid.boundaries.absorb.ds", UNNEEDED(real)},
    {"grid.boundaries.absorb.coeff", UNNEEDED(real)},
    {"grid.boundaries.atmosphere.*", "An atmosphere.", UNAVAILABLE},

    {"grid.moving_window.downstream",
     "If positive, the box follows the shock and keeps this length behind its front; see "
     "[decks](deck.md#the-moving-window).",
     STORED(real, window_downstream), .fallback = "0.0", AT_LEAST(0)},

    {"scales.larmor0", "r0: the gyroradius of m0 and q0 at unit four-velocity in the field B0.",
     STORED(real, larmor0), REQUIRED, POSITIVE},
    {"scales.skindepth0", "d0: the skin depth of m0 and q0 at the density n0.",
     STORED(real, skindepth0), REQUIRED, POSITIVE},
    {"scales.density_si", "n0 per cubic metre. It sets only the SI factors in output files.",
     EDITABLE(real, density_si), .fallback = "1e6", POSITIVE},

    {"radiation.*", "Radiation.", UNAVAILABLE},

    {"algorithms.current_filters", "Passes of the (1/4, 1/2, 1/4) filter over J, along each axis.",
     STORED(integer, filter_passes), .rule = "0, or the preset's", RANGE(0, MAX_FILTER_PASSES)},
    {"algorithms.timestep.CFL",
     "The time step, in dx / sqrt(D). It can be up to 1 with Yee's stencil and no correction.",
     STORED(real, cfl), .rule = "0.95, or the preset's", POSITIVE},
    {"algorithms.timestep.correction", "Scales the two curls, and so the speed of light waves.",
     STORED(real, light_correction), .fallback = "1.0", RANGE(0.5, 2)},
    {"algorithms.deposit.enable", "Whether particles give a current.", STORED(flag, deposit),
     .fallback = "true", .former = "algorithms.toggles.deposit"},
    {"algorithms.deposit.order",
     "The particles' shape, for the deposit and the gather: linear, quadratic or cubic.",
     STORED(integer, shape_order), .fallback = "1", RANGE(1, MAX_SHAPE_ORDER)},
    {"algorithms.fieldsolver.enable", "Whether E and B evolve.", STORED(flag, fieldsolver),
     .fallback = "true", .former = "algorithms.toggles.fieldsolver"},
    {"algorithms.fieldsolver.preset",
     "Other defaults for the stencil, the time step and the filter; see "
     "[method](method.md#the-stencil).",
     STORED(choice, preset), .fallback = "\"none\"", CHOICES("none", "anti_cherenkov")},
    STENCIL_KEY("delta_x", 0, 0, "In Faraday's d/dx, the weight of the three-cell difference."),
    STENCIL_KEY("delta_y", 1, 1, "Likewise in d/dy."),
    STENCIL_KEY("delta_z", 2, 2, "Likewise in d/dz."),
    STENCIL_KEY("beta_xy", 0, 1, "In Faraday's d/dx, the weight of each row beside it along y."),
    STENCIL_KEY("beta_yx", 1, 0, "Likewise in d/dy, along x."),
    STENCIL_KEY("beta_xz", 0, 2, "Likewise in d/dx, along z."),
    STENCIL_KEY("beta_zx", 2, 0, "Likewise in d/dz, along x."),
    STENCIL_KEY("beta_yz", 1, 2, "Likewise in d/dy, along z."),
    STENCIL_KEY("beta_zy", 2, 1, "Likewise in d/dz, along y."),
    {"algorithms.gca.*", "The guiding-centre pusher (GCA).", UNAVAILABLE},
    {"algorithms.gr.*", "General relativity.", UNAVAILABLE},
    {"algorithms.synchrotron.*", "Radiation.", UNAVAILABLE},

    {"particles.ppc0", "Particles per cell at the density n0, over all species; 0 for a vacuum.",
     STORED(real, ppc0), REQUIRED, RANGE(0, 1e5)},
    {"particles.use_weights", UNNEEDED(flag)},
    {"particles.clear_interval", UNNEEDED(integer)},
    {"particles.sort_interval", UNNEEDED(integer)},
    {"particles.spatial_sorting_interval", UNNEEDED(integer)},

    {"particles.species.#.label", "A name for people to read.", EDITABLE(text, species[0].label),
     .rule = "s1, s2, ..."},
    {"particles.species.#.mass", "In m0. Photons are not available in this version.",
     STORED(real, species[0].mass), REQUIRED, POSITIVE},
    {"particles.species.#.charge", "In q0, and not 0.", STORED(real, species[0].charge), REQUIRED},
    {"particles.species.#.density",
     "Number density relative to the other species; see [species](deck.md#species).",
     STORED(real, species[0].density), .rule = "from neutrality", POSITIVE},
    {"particles.species.#.temperature_ratio", "Its temperature over that of species 1.",
     STORED(real, species[0].temperature_ratio), .rule = "as for species 2", RANGE(0, 1e6),
     .unsaved_species = 2},
    {"particles.species.#.pusher", "`\"None\"` holds the species still.",
     STORED(choice, species[0].pusher), .fallback = "\"Boris\"", CHOICES("Boris", "Vay", "None")},
    {"particles.species.#.tracking",
     "Gives each particle an id. Dumps then hold the same particles every time, with the fields at "
     "each.",
     STORED(flag, species[0].tracking), .fallback = "false"},
    {"particles.species.#.radiative_drag", "Radiative drag.", UNAVAILABLE, .fallback = "\"None\""},
    {"particles.species.#.cooling", "Radiative drag.", UNAVAILABLE, .fallback = "\"None\""},
    {"particles.species.#.emission", "Photon emission.", UNAVAILABLE, .fallback = "\"None\""},
    {"particles.species.#.maxnpart", UNNEEDED(real)},
    {"particles.species.#.n_payloads", UNNEEDED(integer)},
    {"particles.species.#.n_payloads_real", UNNEEDED(integer)},
    {"particles.species.#.n_payloads_int", UNNEEDED(integer)},
    {"particles.species.#.clear_interval", UNNEEDED(integer)},
    {"particles.species.#.spatial_sorting_interval", UNNEEDED(integer)},

    {"setup.drift_ux", "Four-velocity of the plasma towards the wall, that is along -x.",
     STORED(real, drift_ux), .rule = "from `mach_alfven`, else required with an injector, else 0",
     RANGE(-MAX_DRIFT, MAX_DRIFT)},
    {"setup.temperature", "kT of species 1 in its rest frame, in m0 c^2 whatever its mass.",
     STORED(real, temperature), .rule = "from `beta`, else required with an injector, else 0",
     RANGE(0, MAX_TEMPERATURE)},
    {"setup.temperature_ratio", "T_2 / T_1.", STORED(real, temperature_ratio), .fallback = "1.0",
     RANGE(0, 1e6)},
    {"setup.Bmag", "Strength of the upstream field in the wall frame, in B0.", STORED(real, Bmag),
     .rule = "from `mach_alfven`, `sigma` or `beta`, else 0"},
    {"setup.Btheta", "Degrees from the x axis to the field.", STORED(real, Btheta),
     .fallback = "0.0"},
    {"setup.Bphi", "Degrees about the x axis, from z towards y. 0 is out of a 2D plane.",
     STORED(real, Bphi), .fallback = "0.0"},
    {"setup.filling_fraction", "Share of the x extent between wall and injector at the start.",
     STORED(real, filling_fraction), .edit = EDIT_WITH_LENGTH, .fallback = "1.0", RANGE(0, 1)},
    {"setup.injector_velocity", "Speed at which the injector recedes, in c.",
     STORED(real, injector_velocity), .fallback = "1.0", RANGE(0, 1)},
    {"setup.injection_start", "The time at which the injector starts to recede.",
     STORED(real, injection_start), .fallback = "0.0", AT_LEAST(0)},
    {"setup.injection_frequency",
     "Steps between corrections of the supply for escaped ions; more than 100 acts as 100. Plasma "
     "is supplied every step.",
     STORED(integer, injection_frequency), .fallback = "100", AT_LEAST(1)},
    {"setup.mach_alfven",
     "The flow's four-speed over the Alfven wave's; see "
     "[decks](deck.md#mach-number-beta-and-sigma).",
     TERM(real, mach_alfven), POSITIVE},
    {"setup.mach_frame", "The frame in which `mach_alfven` takes the flow.",
     TERM(choice, mach_frame), .fallback = "\"wall\"", CHOICES("wall", "shock")},
    {"setup.beta", "The pressure of all species over the magnetic pressure.", TERM(real, beta),
     AT_LEAST(0)},
    {"setup.sigma", "B^2 over gamma times the rest-mass density of all species.", TERM(real, sigma),
     AT_LEAST(0)},

    {"output.format",
     "`\"disabled\"` switches off every series of dumps. `\"BPFile\"` gives HDF5 too.",
     EDITABLE(choice, output.format), .fallback = "\"hdf5\"",
     CHOICES("hdf5", "disabled", "BPFile")},
    INTERVAL_KEYS("output", output.interval, "dumps, for a series with no interval of its own",
                  "none"),
    {"output.separate_files", UNNEEDED(flag)},

    SERIES_KEYS(fields, "runtime / 100"),
    {"output.fields.quantities",
     "Any of E, B, J, divE, N, Nppc, Rho, Charge, T, V, Tpar and Tperp. The default has N of every "
     "species.",
     EDITABLE(field_quantities, fields.quantities), .fallback = "[\"E\", \"B\", \"N_1\", \"N_2\"]"},
    {"output.fields.downsampling",
     "The factor by which each axis is thinned; at most its number of cells is used.",
     EDITABLE(downsampling, fields.downsampling), .fallback = "1", AT_LEAST(1)},
    {"output.fields.custom", "A custom quantity.", UNAVAILABLE, .fallback = "[]"},
    {"output.fields.smoothing.order",
     "Moments are smoothed over half this many cells on each side, rounded up. Under its older "
     "name it is that number of cells, with equal weights.",
     EDITABLE(integer, fields.smoothing_order), .fallback = "0", RANGE(0, MAX_SMOOTHING_ORDER),
     .former = "output.fields.mom_smooth"},
    {"output.fields.smoothing.method", "The weights: a particle shape of that order, or all equal.",
     EDITABLE(choice, fields.smoothing_method), .fallback = "\"spline\"",
     CHOICES("spline", "const")},

    {"output.profiles.enable", "Whether means over each plane across x are written.",
     EDITABLE(flag, profiles.enable), .rule = "true if any other key of this section is given"},
    INTERVAL_KEYS("output.profiles", profiles.interval, "these dumps",
                  "as in [output], else runtime / 500"),
    {"output.profiles.quantities",
     "Any that the fields can have. The default covers every species.",
     EDITABLE(field_quantities, profiles.quantities),
     .fallback = "[\"E\", \"B\", \"N_1\", \"N_2\", \"V1_1\", \"V1_2\"]"},

    SERIES_KEYS(phase_space, "runtime / 100"),
    {"output.phase_space.x_bins", "Bins along x.", EDITABLE(integer, phase_space.x_bins),
     .rule = "one to a cell, up to 2048", RANGE(1, 1 << 20)},
    {"output.phase_space.u_bins", "Bins in each component of the four-velocity.",
     EDITABLE(integer, phase_space.u_bins), .fallback = "256", RANGE(1, 1 << 16)},
    {"output.phase_space.u_range",
     "The four-velocities covered. If empty, each species' range grows to hold all its particles.",
     EDITABLE(momentum_range, phase_space.u_range), .fallback = "[]"},

    {"output.histogram.#.axes",
     "What is counted against what; x can only be the first. See [diagnostics](diagnostics.md).",
     EDITABLE(variables, histograms.item[0].variable), REQUIRED, .choices = variable_names},
    {"output.histogram.#.name", "Its meshes in the phase-space dumps are this, _ and the species.",
     EDITABLE(text, histograms.item[0].name), .rule = "the axes, joined by _"},
    {"output.histogram.#.bins", "Bins along each axis.", EDITABLE(bins, histograms.item[0].bins),
     .rule = "128 each", RANGE(1, MAX_AXIS_BINS)},
    {"output.histogram.#.scale", "How the bins of each axis are spaced.",
     EDITABLE(scales, histograms.item[0].scale), .rule = "linear",
     CHOICES("linear", "log", "signed_log")},
    {"output.histogram.#.range",
     "What each axis covers. `[]` takes the window for x, the box for y and z, and every pitch.",
     EDITABLE(ranges, histograms.item[0].range), .rule = "required for a momentum or the energy",
     RANGE(-1e30, 1e30)},
    {"output.histogram.#.linear_width",
     "The size below which signed-logarithmic bins become linear; 0 for a hundredth of the range's "
     "larger end.",
     EDITABLE(real, histograms.item[0].linear_width), .fallback = "0.0", AT_LEAST(0)},
    {"output.histogram.#.species", "The species counted, each on its own; empty for all.",
     EDITABLE(species_set, histograms.item[0].species), .fallback = "[]"},
    {"output.histogram.#.window", "Only particles within this range of x count; empty for all.",
     EDITABLE(window, histograms.item[0].window), .fallback = "[]", RANGE(-1e30, 1e30)},
    {"output.histogram.#.follow_shock", "Whether the window is measured from the shock's front.",
     EDITABLE(flag, histograms.item[0].follow_shock), .fallback = "false"},
    {"output.histogram.#.frame", "The frame that momenta and the field's direction are taken in.",
     EDITABLE(choice, histograms.item[0].frame), .fallback = "\"wall\"",
     CHOICES("wall", "upstream", "shock")},
    {"output.histogram.#.average_steps",
     "The counts are summed over this many steps up to each dump, but none before the last dump.",
     EDITABLE(integer, histograms.item[0].average_steps), .fallback = "1", RANGE(1, 1 << 20)},

    SERIES_KEYS(particles, "runtime / 10"),
    {"output.particles.species", "The species written, counted from 1; empty for all.",
     EDITABLE(species_set, particles.species), .fallback = "[]"},
    {"output.particles.stride", "One particle in this many is written.",
     EDITABLE(integer, particles.stride), .fallback = "100", AT_LEAST(1)},

    SERIES_KEYS(spectra, "runtime / 100"),
    {"output.spectra.e_min", "The lowest gamma - 1.", EDITABLE(real, spectra.e_min),
     .fallback = "1e-3", AT_LEAST(0)},
    {"output.spectra.e_max", "The highest gamma - 1.", EDITABLE(real, spectra.e_max),
     .fallback = "1e3", POSITIVE},
    {"output.spectra.n_bins", "Bins between the two.", EDITABLE(integer, spectra.n_bins),
     .fallback = "200", RANGE(1, MAX_AXIS_BINS)},
    {"output.spectra.log_bins", "Whether the bins are even in the logarithm.",
     EDITABLE(flag, spectra.log_bins), .fallback = "true"},

    {"output.debug.as_is", "Write E, B and J on their Yee positions, not at cell centres.",
     EDITABLE(flag, fields.as_is), .fallback = "false"},
    {"output.debug.ghosts", "Output of ghost cells.", UNAVAILABLE, .fallback = "false"},

    {"output.stats.enable", "If false, history.csv has rows for the first and last step only.",
     EDITABLE(flag, stats.enable), .fallback = "true"},
    INTERVAL_KEYS("output.stats", stats.interval, "rows of history.csv", "every 100 steps"),
    {"output.stats.quantities",
     "Further columns: any of B^2, E^2, ExB, N, Npart, Rho, Charge and T.",
     EDITABLE(stats_quantities, stats.quantities),
     .fallback = "[\"B^2\", \"E^2\", \"ExB\", \"Rho\", \"T00\"]"},
    {"output.stats.custom", "A custom quantity.", UNAVAILABLE, .fallback = "[]"},

    INTERVAL_KEYS("checkpoint", checkpoint.interval, "checkpoints",
                  "every 30 minutes of wall time"),
    {"checkpoint.keep",
     "How many are kept: -1 keeps all, and 0 writes none unless the run is stopped early.",
     EDITABLE(integer, checkpoint.keep), .fallback = "2", AT_LEAST(-1)},
    {"checkpoint.walltime", "After this long, write one checkpoint and carry on; zero for never.",
     EDITABLE(clock, checkpoint.walltime_seconds), .fallback = "\"00:00:00\""},
    {"checkpoint.time_limit",
     "Stop at a checkpoint, with exit status 3, before a job has run this long; zero for no limit.",
     EDITABLE(clock, checkpoint.limit_seconds), .fallback = "\"00:00:00\""},
    {"checkpoint.write_path", "The folder they go to; empty for the run's own.",
     EDITABLE(text, checkpoint.write_path), .fallback = "\"\""},
    {"checkpoint.read_path", "A further folder that a restart looks in.",
     EDITABLE(text, checkpoint.read_path), .rule = "write_path"},

    {"adios2.*", .use = KEY_UNNEEDED},

    {"diagnostics.interval", "Steps between progress lines; 0 goes by the wall clock.",
     EDITABLE(integer, progress_interval), .fallback = "0", AT_LEAST(0)},
    {"diagnostics.log_level", UNNEEDED(choice), CHOICES("VERBOSE", "WARNING", "ERROR")},
    {"diagnostics.colored_stdout", UNNEEDED(flag)},
    {"diagnostics.blocking_timers", UNNEEDED(flag)},

    {.path = ""},
};

void keys_visit_rows(KeyVisitor *visit, void *context) {
  for (const Key *row = rows; *row->path; row++) visit(context, row);
}

// Visits the rows of a repeated section, which start at `first`, once for each repeat.
static void visit_repeats(const Deck *deck, const Key *first, KeyVisitor *visit, void *context) {
  const char *section = repeated_section(first->path);
  const bool species = !strcmp(section, SPECIES_SECTION);
  for (int k = 0; k < (species ? deck->species_count : deck->histograms.count); k++)
    for (const Key *row = first; repeated_section(row->path) == section; row++) {
      Key key = *row;
      snprintf(key.path, sizeof key.path, "%s.%d%s", section, k + 1, strchr(row->path, '#') + 1);
      key.offset += (size_t)k * (species ? sizeof(SpeciesDeck) : sizeof(HistogramDeck));
      visit(context, &key);
    }
}

void keys_visit_problem(const Problem *problem, KeyVisitor *visit, void *context) {
  for (size_t i = 0; i < MAX_PROBLEM_KEYS && problem->keys[i].name; i++) {
    const ProblemKey *own = &problem->keys[i];
    Key key = {"setup.", own->meaning ? own->meaning : "", STORED(real, problem_key[0]),
               RANGE(own->min, own->max)};
    key.offset += i * sizeof(double);
    append(key.path, sizeof key.path, "%s", own->name);
    append(key.fallback, sizeof key.fallback, "%.15g", own->fallback);
    if (strtod(key.fallback, NULL) != own->fallback)
      snprintf(key.fallback, sizeof key.fallback, "%.17g", own->fallback);
    visit(context, &key);
  }
}

void keys_visit(const Deck *deck, KeyVisitor *visit, void *context) {
  for (const Key *row = rows; *row->path; row++) {
    if (!repeated_section(row->path))
      visit(context, row);
    else if (!repeated_section(row[-1].path))
      visit_repeats(deck, row, visit, context);
    if (starts_with(row->path, "setup.") && !starts_with(row[1].path, "setup.") && deck->problem)
      keys_visit_problem(deck->problem, visit, context);
  }
}
