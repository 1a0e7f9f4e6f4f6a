// An upstream that varies in every way that the hooks allow, and that can be made faulty. Its waves
// are those of a cold pair plasma, with the deck's field along x.
#include <foreshock/pgen.h>

enum { WAVELENGTH, ALFVEN, EDDIES, STIR, GUST, SIDEWAYS, BEAD, THIN, FLAW, FLAW_TIME };
enum {
  NEGATIVE_N = 1,
  NAN_N,
  DENSE,
  CHARGED,
  NEGATIVE_T,
  NAN_T,
  OUT,
  FAST,
  NAN_B,
  DIV_E,
  DIV_B,
  BOUND
};

static const Problem problem = {
    .name = "inflow",
    .injector = true,
    .keys = {
        {"wavelength", 32, 1e-6, 1e6, "Of everything here."},
        {"alfven", 0, 0, 1, "By of an Alfven wave that runs with the flow."},
        {"eddies", 0, 0, 1, "By of magnetic loops that the flow carries; one spans y."},
        {"stir", 0, 0, 1, "Bz and Ey of a field that solves no equation."},
        {"gust", 0, 0, 1, "The flow's ux falls by up to this share, in time."},
        {"sideways", 0, -1e6, 1e6, "The flow's uy."},
        {"bead", 0, 0, 1, "The density of species 3 and 4 swings by this share."},
        {"thin", 1, 0.01, 1, "The density of species 1 and 2, at the deck's pressure."},
        {"flaw", 0, 0, 99, "Which mistake to make."},
        {"flaw_time", 0, 0, 1e6, "From when on."},
    }};

// Foreshock has these names too.
typedef struct {
  double kx, ky, kz;
} Grid;
enum { LANES = 2 };
PGEN_FUNCTION double dot(double first, double second) { return first * second; }

PGEN_FUNCTION Grid wave_numbers(const Setup *setup) {
  const Grid k = {LANES * M_PI / setup->key[WAVELENGTH],
                  setup->dim > 1 ? 2 * M_PI / setup->high[1] : 0,
                  setup->dim > 2 ? 2 * M_PI / setup->high[2] : 0};
  return k;
}

PGEN_FUNCTION bool has_flaw(const Setup *setup, int flaw, double t) {
  return setup->key[FLAW] == flaw && t >= setup->key[FLAW_TIME];
}

// Towards -x, in the wall's frame.
PGEN_FUNCTION double alfven_speed(const Setup *setup) {
  const double field = setup->B[0] * setup->skindepth0 / setup->larmor0,
               beta = upstream_speed(setup);
  const double speed = field / sqrt(field * field + sqrt(1 - beta * beta) * setup->mass[0]);
  return (beta + speed) / (1 + beta * speed);
}

PGEN_FUNCTION Field upstream_field_at(const Setup *setup, const double x[3], double t) {
  const Grid k = wave_numbers(setup);
  const double beta = upstream_speed(setup), phase = dot(k.kx, x[0] + beta * t);
  const double wave = setup->key[ALFVEN] * cos(k.kx * (x[0] + alfven_speed(setup) * t));
  const double eddy = setup->key[EDDIES] * cos(phase) * cos(k.ky * x[1]);
  Field field = upstream_field(setup);
  field.B[0] += setup->key[EDDIES] * k.ky / k.kx * sin(phase) * sin(k.ky * x[1]);
  field.B[1] += wave + eddy;
  field.E[2] += alfven_speed(setup) * wave + beta * eddy;
  field.B[2] += setup->key[STIR] * sin(phase + k.ky * x[1]);
  field.E[1] += setup->key[STIR] * sin(phase + k.kz * x[2]);
  if (has_flaw(setup, NAN_B, t)) field.B[1] = sqrt(-1 - t);
  if (has_flaw(setup, DIV_E, t)) field.E[0] += 1e-3 * sin(phase);
  if (has_flaw(setup, DIV_B, t)) field.B[1] += 1e-3 * x[1];
  return field;
}

PGEN_FUNCTION Population upstream_plasma_at(const Setup *setup, int species, const double x[3],
                                            double t) {
  const Grid k = wave_numbers(setup);
  const double beta = upstream_speed(setup), speed = alfven_speed(setup),
               gamma = 1 / sqrt(1 - beta * beta);
  const double phase = k.kx * (x[0] + speed * t), eddy_phase = k.kx * (x[0] + beta * t);
  const double ampere = -setup->key[ALFVEN] * (1 - speed * speed) * k.kx * sin(phase) -
                        setup->key[EDDIES] * (k.kx / (gamma * gamma) + k.ky * k.ky / k.kx) *
                            sin(eddy_phase) * cos(k.ky * x[1]);
  Population gas = upstream_plasma(setup, species);
  gas.temperature /= setup->key[THIN];
  gas.drift[0] *= 1 - setup->key[GUST] * (1 - cos(k.kx * t)) / 2;
  gas.drift[1] = setup->key[SIDEWAYS];
  if (setup->key[ALFVEN] > 0)
    gas.drift[1] += gamma * (speed - beta) * setup->key[ALFVEN] * cos(phase) / setup->B[0];
  gas.drift[2] = gamma * setup->charge[species] * ampere * setup->skindepth0 * setup->skindepth0 /
                 setup->larmor0;
  if (has_flaw(setup, NEGATIVE_T, t)) gas.temperature = -1;
  if (has_flaw(setup, NAN_T, t)) gas.temperature = sqrt(-1 - t);
  if (has_flaw(setup, OUT, t)) gas.drift[0] *= -1;
  if (has_flaw(setup, FAST, t)) gas.drift[0] *= 2;
  return gas;
}

PGEN_FUNCTION double density_at(const Setup *setup, int species, const double x[3], double t) {
  if (has_flaw(setup, NEGATIVE_N, t)) return -0.1;
  if (has_flaw(setup, NAN_N, t)) return sqrt(-1 - t);
  if (has_flaw(setup, DENSE, t)) return 1.01;
  if (has_flaw(setup, CHARGED, t)) return species ? 1 : 0.9;
  const double phase = wave_numbers(setup).kx * (x[0] + upstream_speed(setup) * t);
  return species < 2 ? setup->key[THIN] : 1 + setup->key[BEAD] * sin(phase);
}

PGEN_FUNCTION double density_bound(const Setup *setup) {
  return has_flaw(setup, BOUND, 0) ? -1 : 1 + setup->key[BEAD];
}
