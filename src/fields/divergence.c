#include "fields/divergence.h"

#include "base/ranks.h"
#include "base/report.h"

// Of the largest term. An oblique wave with no divergence of its own has up to (k dx)^2 / 24 on the
// grid, so this admits 9 cells to a wavelength.
static const double TRUNCATION = 0.02;
static const double ROUNDING = 1e-6; // of the largest component

void fields_check_divergence(const Fields *fields) {
  Box clear = fields->walls.clear;
  for (int a = 0; a < 3; a++) clear.lo[a] += fields->walls.strength[a][0] > 0;
  Divergences largest, *scratch = (Divergences *)fields->smooth[0];
  device_zero(scratch, sizeof largest);
  scan_divergence(
      &(DivergenceScan){fields->grid, *fields, box_overlap(clear, fields->grid.own), scratch},
      device_teams());
  device_copy(&largest, scratch, sizeof largest);
  device_zero(scratch, sizeof largest);
  MPI_Allreduce(MPI_IN_PLACE, &largest, sizeof largest / sizeof(float), MPI_FLOAT, MPI_MAX,
                MPI_COMM_WORLD);
  for (int f = 0; f < 2; f++)
    if (largest.divergence[f] > TRUNCATION * largest.term[f] + ROUNDING * largest.value[f])
      fail_together(
          STATUS_BAD_INPUT,
          "the generator's initial %c has a divergence of up to %.3g B0 per cell, but %s. "
          "Make it free of divergence, also across periodic sides",
          "EB"[f], largest.divergence[f],
          f ? "div B must be zero" : "the plasma starts with no charge");
}
