// A deck, read, checked and resolved: no later code needs to validate it or apply a default.
// Plain data with no pointers to free. Lengths and times are in the deck's own units.
#pragma once

#include <foreshock/pgen.h>
#include <stdint.h>
#include <stdio.h>

enum { MAX_NAME = 128, MAX_PATH = 1024, MAX_QUANTITIES = 128, MAX_FILTER_PASSES = 128 };

typedef enum { FIELD_PERIODIC, FIELD_CONDUCTOR, FIELD_MATCH } FieldBoundary;
typedef enum { PARTICLE_PERIODIC, PARTICLE_REFLECT, PARTICLE_ABSORB } ParticleBoundary;
typedef enum { PUSHER_BORIS, PUSHER_VAY, PUSHER_NONE } Pusher;
typedef enum { PRESET_NONE, PRESET_ANTI_CHERENKOV } SolverPreset;
typedef enum { TRANSPORT_AUTO, TRANSPORT_DEVICE, TRANSPORT_STAGED, TRANSPORT_PUT } TransportKind;
typedef enum { FORMAT_HDF5, FORMAT_DISABLED, FORMAT_BPFILE } OutputFormat;

typedef enum { SMOOTHING_SPLINE, SMOOTHING_CONST } SmoothingMethod;

enum { MAX_SHAPE_ORDER = 3, MAX_SMOOTHING_ORDER = 16 };

// When something recurs: by `time` where that is positive, else by `steps`; never if both are 0.
typedef struct {
  int64_t steps;
  double time;
} Interval;

static inline bool interval_is_never(Interval interval) {
  return interval.steps == 0 && interval.time == 0;
}

typedef enum {
  QUANTITY_E,
  QUANTITY_B,
  QUANTITY_J,
  QUANTITY_DIV_E,
  QUANTITY_E_SQUARED, // this and the next two: history only
  QUANTITY_B_SQUARED,
  QUANTITY_E_CROSS_B,
  QUANTITY_N,
  QUANTITY_COUNT, // Nppc in fields, Npart in the history
  QUANTITY_RHO,
  QUANTITY_CHARGE,
  QUANTITY_T,
  QUANTITY_V,          // this and the rest are ratios of moments
  QUANTITY_T_PARALLEL, // temperatures along and across B
  QUANTITY_T_PERP,
} QuantityKind;

// One output. "T0i", "Tij", "V" and "ExB" are already expanded to one entry per component.
typedef struct {
  char name[32]; // as written to files: "E", "N_1", "T01_2", "V1", "ExB_1"
  QuantityKind kind;
  int index[2];     // T: both indices, 0 for time; V and ExB: index[0] is 1, 2 or 3
  unsigned species; // bit s stands for species s + 1
} Quantity;

typedef struct {
  int count;
  Quantity item[MAX_QUANTITIES];
} Quantities;

// What a histogram's axis shows. Those from U_PARALLEL on refer to the local magnetic field.
typedef enum {
  VARIABLE_X,
  VARIABLE_Y,
  VARIABLE_Z,
  VARIABLE_UX,
  VARIABLE_UY,
  VARIABLE_UZ,
  VARIABLE_U,
  VARIABLE_ENERGY, // gamma - 1
  VARIABLE_U_PARALLEL,
  VARIABLE_U_PERP,
  VARIABLE_PITCH_COSINE,
  VARIABLE_PITCH_ANGLE, // in degrees
} Variable;

extern const char *const variable_names[];

static inline bool variable_is_magnitude(Variable variable) {
  return variable == VARIABLE_U || variable == VARIABLE_ENERGY || variable == VARIABLE_U_PERP ||
         variable == VARIABLE_PITCH_ANGLE;
}

typedef enum { SCALE_LINEAR, SCALE_LOG, SCALE_SIGNED_LOG } Scale;
typedef enum { FRAME_WALL, FRAME_UPSTREAM, FRAME_SHOCK } Frame;

// The edges of that many bins still fit in an HDF5 attribute.
enum { MAX_HISTOGRAMS = 16, MAX_AXIS_BINS = 8000 };

typedef struct {
  char name[48];
  int axis_count;
  Variable variable[2]; // x can only be the first
  Scale scale[2];
  int64_t bins[2];
  double range[2][2];  // not of x, which spans the window
  double linear_width; // signed-logarithmic bins are even in asinh(value / linear_width)
  unsigned species;    // bit s stands for species s + 1
  double window[2];    // along x; both 0 for the whole box
  bool follow_shock;   // the window counts from the front
  Frame frame;
  int64_t average_steps;
} HistogramDeck;

typedef struct {
  char label[MAX_NAME];
  double mass, charge;
  double density;           // upstream, in n0 and the wall frame; all add up to 1
  double temperature_ratio; // over that of the first species
  double weight;            // derived: a particle stands for this many times n0 / ppc0 in one cell
  Pusher pusher;
  bool tracking;
} SpeciesDeck;

// What a moving window or a restart changes of the box, in cells along x.
typedef struct {
  double edge_origin; // the cell that the injector recedes from
  int64_t moved;      // how far the box has followed the shock
  int64_t goal;       // how far it should have, by the last look at the front
} Travel;

// What a generator's hooks mean for a run.
typedef struct {
  double density_bound;             // over the deck's densities
  bool inflow_varies, field_varies; // the upstream plasma, and the upstream field
} GeneratorTraits;

// The window moves this many cells at a time, and looks for the front every so many steps.
enum { WINDOW_STRIDE = 16, TRACK_PERIOD = 100 };

typedef struct {
  char name[MAX_NAME], pgen[MAX_NAME];
  double runtime;
  int64_t seed;
  int64_t memory_bytes;     // cap per rank; 0 for what the machine allows
  int64_t decomposition[3]; // ranks per axis: -1 for automatic, 1 on absent axes
  TransportKind transport;
  bool balance; // simulation.domain.balance: cuts along x follow the particles

  int dim;
  int64_t resolution[3]; // 1 on absent axes
  double extent[3][2];
  FieldBoundary field_boundary[3][2]; // [axis][low, high]; periodic on absent axes
  ParticleBoundary particle_boundary[3][2];
  double match_ds[3][2]; // thickness of each matching layer; 0 on other sides

  double window_downstream; // the length that a moving window keeps behind the front; 0 for none

  double larmor0, skindepth0, density_si;

  double cfl, light_correction;
  int64_t filter_passes, shape_order;
  SolverPreset preset;
  double stencil[3][3]; // of Faraday's law: delta_a at [a][a], beta_ab at [a][b]; 0 on absent axes
  bool deposit, fieldsolver;

  double ppc0;
  int species_count;
  SpeciesDeck species[MAX_SPECIES];

  double drift_ux, temperature, temperature_ratio, Bmag, Btheta, Bphi;
  double filling_fraction, injector_velocity, injection_start;
  int64_t injection_frequency;
  double problem_key[MAX_PROBLEM_KEYS];

  struct {
    OutputFormat format; // FORMAT_BPFILE is resolved to FORMAT_HDF5
    Interval interval;   // already handed on to the series that have none
  } output;
  // A series' `enable` is false where output.format is "disabled".
  struct {
    bool enable, as_is;
    Interval interval;
    Quantities quantities;
    int64_t downsampling[3];
    int64_t smoothing_order;
    SmoothingMethod smoothing_method;
  } fields;
  struct {
    bool enable;
    Interval interval;
    Quantities quantities;
  } profiles;
  struct {
    bool enable;
    Interval interval;
    int64_t x_bins, u_bins;
    bool fixed_range;
    double u_range[2];
  } phase_space;
  struct {
    int count;
    HistogramDeck item[MAX_HISTOGRAMS];
  } histograms; // written with the phase space
  struct {
    bool enable;
    Interval interval;
    unsigned species; // bit s stands for species s + 1
    int64_t stride;
  } particles;
  struct {
    bool enable, log_bins;
    Interval interval;
    double e_min, e_max;
    int64_t n_bins;
  } spectra;
  struct {
    bool enable; // if false, the interval is "never"
    Interval interval;
    Quantities quantities;
  } stats;
  struct {
    Interval interval;
    int64_t keep;                                   // 0 none, -1 all
    double walltime_seconds, limit_seconds;         // 0 for none
    char write_path[MAX_PATH], read_path[MAX_PATH]; // empty for the run's own folder
  } checkpoint;
  int64_t progress_interval; // diagnostics.interval, in steps; 0 to go by the clock

  // Derived.
  const Problem *problem;
  GeneratorTraits generator;
  double dx, dt;
  int64_t steps;
  int64_t match_cells[3][2]; // match_ds, rounded up to whole cells
  struct {
    bool drift_ux, temperature, Bmag;
  } derived;            // from setup.mach_alfven, setup.beta and setup.sigma
  bool default_layers;  // the deck does not give match_ds
  double window_plasma; // the most that a moving window holds, as the cells it would fill upstream
  Travel travel;
} Deck;

static inline double deck_cell_count(const Deck *deck) {
  return (double)deck->resolution[0] * (double)deck->resolution[1] * (double)deck->resolution[2];
}

// The particles in a cell of the densest plasma that the generator may create.
static inline double deck_densest_ppc(const Deck *deck) {
  return deck->ppc0 * deck->generator.density_bound;
}

static inline bool deck_has_window(const Deck *deck) { return deck->window_downstream > 0; }

// Where the box now begins along an axis.
static inline double deck_box_start(const Deck *deck, int axis) {
  return deck->extent[axis][0] + (axis == 0 ? (double)deck->travel.moved * deck->dx : 0);
}

// The energy density of the fields is this times (E^2 + B^2) / 2, in n0 m0 c^2.
static inline double deck_sigma0(const Deck *deck) {
  return (deck->skindepth0 / deck->larmor0) * (deck->skindepth0 / deck->larmor0);
}

// Of the upstream plasma, from the field and the densities in the wall frame.
double deck_plasma_beta(const Deck *deck);
double deck_magnetization(const Deck *deck);

// The species that plays the electrons: the lightest, and of several such the densest.
int deck_electron_species(const Deck *deck);
// The one that plays the ions: of the heavier species, that which holds the most mass. In a pair
// plasma it is the last.
int deck_ion_species(const Deck *deck);

static inline bool deck_has_wide_stencil(const Deck *deck) {
  bool wide = false;
  for (int k = 0; k < 9; k++) wide |= deck->stencil[k / 3][k % 3] != 0;
  return wide;
}

// Whether Faraday's law conserves Yee's div B too, as it does where all derivatives are widened
// alike. Only then can a matching layer move, and the cells that it leaves be mended one by one.
static inline bool deck_layer_can_move(const Deck *deck) {
  bool alike = true;
  for (int k = 3; k < 3 * deck->dim; k++)
    alike &= deck->stencil[k / 3][k % 3] == deck->stencil[0][k % 3];
  return alike;
}

// How many cells on each side the moments of a field dump are smoothed over.
static inline int deck_smoothing_reach(const Deck *deck) {
  return deck->fields.enable ? (int)(deck->fields.smoothing_order + 1) / 2 : 0;
}

// Whether a flow runs into a reflecting wall.
static inline bool deck_drives_shock(const Deck *deck) {
  return deck->problem->injector && deck->particle_boundary[0][0] == PARTICLE_REFLECT &&
         deck->drift_ux > 0 && deck->ppc0 > 0;
}

// The generators this program was built with, ending in NULL.
extern const Problem *const built_in_problems[];

// Those of the deck's generator, with the deck's keys.
GeneratorTraits generator_traits(const Deck *deck);

// Collective. Reads the file, applies `overrides` ("KEY=VALUE") and checks the result for `ranks`
// ranks. Reports every mistake and ends the program with STATUS_BAD_INPUT if there is one.
void deck_read(Deck *deck, const char *path, const char *const *overrides, int override_count,
               int ranks);

// Every key as resolved; itself a deck that gives the same run.
void deck_write(const Deck *deck, FILE *file);

// The reference page of all keys, in Markdown.
void deck_write_reference(FILE *file);

// The same for the keys of one generator.
void deck_write_problem_reference(const Problem *problem, FILE *file);

// What a problem generator sees.
Setup deck_setup(const Deck *deck);
