// The uniform plasma and field of the deck, with beams and one plane wave on top.
#include <foreshock/pgen.h>

enum { WAVE_VECTOR = 0, WAVE_E = 3, BEAM = 6, COUNTER = 9, RIPPLE, WIDTH };

static const Problem problem = {
    .name = "probe",
    .keys = {
        {"kx", 0, -1e6, 1e6, "Wave vector; the phase is zero at the centre of the box."},
        {"ky", 0, -1e6, 1e6, "As kx."},
        {"kz", 0, -1e6, 1e6, "As kx."},
        {"Ex", 0, -1e6, 1e6, "Amplitude of a standing wave, which must be transverse."},
        {"Ey", 0, -1e6, 1e6, "As Ex."},
        {"Ez", 0, -1e6, 1e6, "As Ex."},
        {"ux", 0, -1e6, 1e6, "Four-velocity of the plasma."},
        {"uy", 0, -1e6, 1e6, "As ux."},
        {"uz", 0, -1e6, 1e6, "As ux."},
        {"counter", 0, 0, 1, "Share of each species that streams the opposite way."},
        {"ripple", 0, -1e6, 1e6, "A positive charge gains this times k sin(phase) in u."},
        {"width", 0, 0, 1e6, "Of a Gaussian envelope of the wave, in radians; 0 for none."},
    }};

PGEN_FUNCTION double phase_at(const Setup *setup, const double x[3]) {
  double phase = 0;
  for (int a = 0; a < 3; a++)
    phase += setup->key[WAVE_VECTOR + a] * (x[a] - (setup->low[a] + setup->high[a]) / 2);
  return phase;
}

PGEN_FUNCTION Field initial_field(const Setup *setup, const double x[3]) {
  const double phase = phase_at(setup, x), width = setup->key[WIDTH];
  const double envelope = width > 0 ? exp(-phase * phase / (2 * width * width)) : 1;
  Field field = upstream_field(setup);
  for (int c = 0; c < 3; c++) field.E[c] += setup->key[WAVE_E + c] * envelope * cos(phase);
  return field;
}

PGEN_FUNCTION Population plasma(const Setup *setup, int species, const double x[3], double pick) {
  const double direction = pick < setup->key[COUNTER] ? -1 : 1;
  const double ripple = setup->key[RIPPLE] * setup->charge[species] * sin(phase_at(setup, x));
  Population gas = {setup->temperature[species], {0, 0, 0}};
  for (int c = 0; c < 3; c++)
    gas.drift[c] = direction * setup->key[BEAM + c] + ripple * setup->key[WAVE_VECTOR + c];
  return gas;
}
