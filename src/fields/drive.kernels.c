#include "fields/drive.h"

#include "base/tally_kernel.h"
#include "fields/yee.h"

KERNEL_INLINE real curl_at(const Fields *fields, int field, int c, const int cell[3], bool wide) {
  return lane_first(field_curl(fields, field, c, cell, wide));
}

KERNEL_INLINE double own_value(const DriveStage *stage, int component, const int cell[3]) {
  return box_contains(&stage->grid.own, cell) ? *field_at(&stage->fields, component, cell) : 0;
}

// Returns the work on this rank's own cells. It is reckoned with B in the middle of the step, and
// half each with E at its start and its end. E changes only then.
KERNEL_INLINE double change_field(const DriveStage *stage, int component, const int cell[3],
                                  real change) {
  const double before = own_value(stage, component, cell);
  if (stage->after || component >= FIELD_B) *field_at(&stage->fields, component, cell) += change;
  const double work = change * (stage->after ? own_value(stage, component, cell) : before);
  return component < FIELD_B ? work / 2 : work;
}

// The change of Ey or Ez that keeps the wave as it is, with no plasma to carry its current and no
// wave in the layer. Half of the edge's own node has plasma.
KERNEL_INLINE real transverse_source(const DriveStage *stage, int c, const int cell[3]) {
  const Fields *wave = stage->wave;
  const real curl =
      curl_at(&wave[0], FIELD_B, c, cell, false) + curl_at(&wave[1], FIELD_B, c, cell, false);
  const real source = *field_at(&wave[1], FIELD_E + c, cell) -
                      *field_at(&wave[0], FIELD_E + c, cell) - stage->fields.courant * curl / 2;
  return cell[0] == stage->edge ? source / 2 : source;
}

// The change of Ex that leaves no charge in the gap, and takes none across the edge.
KERNEL_INLINE real normal_source(const DriveStage *stage, const int cell[3]) {
  real source = 0;
  for (int x = stage->edge; x <= cell[0]; x++)
    EACH (k, DIM - 1) {
      const int node[3] = {x, cell[1], cell[2]};
      const int below[3] = {x, cell[1] - (k == 0), cell[2] - (k == 1)};
      source -= transverse_source(stage, k + 1, node) - transverse_source(stage, k + 1, below);
    }
  return source;
}

// The energy of these cells is counted before, and again after their rebuilding.
KERNEL_INLINE double uncover_cell(const DriveStage *stage, const int cell[3]) {
  double energy = 0;
  EACH (c, FIELD_COMPONENTS) {
    energy += own_value(stage, c, cell) * own_value(stage, c, cell) / 2;
    if (!stage->after && drive_side(stage->fields.walls.layer_start[0][1], c, cell) == SIDE_LAYER)
      *field_at(&stage->fields, c, cell) += *field_at(&stage->wave[0], c, cell);
  }
  return stage->after ? energy : -energy;
}

// The whole field has missed the wave in the layer, and the layer has seen that before it.
KERNEL_INLINE double faraday_cell(const DriveStage *stage, const int cell[3]) {
  double work = 0;
  EACH (c, 3) {
    const real curl = drive_side(stage->layer_start, FIELD_B + c, cell) == SIDE_LAYER
                          ? curl_at(&stage->wave[SIDE_WHOLE], FIELD_E, c, cell, true)
                          : -curl_at(&stage->wave[SIDE_LAYER], FIELD_E, c, cell, true);
    work += change_field(stage, FIELD_B + c, cell, stage->fields.courant * curl / 2);
  }
  return work;
}

KERNEL_INLINE double ampere_cell(const DriveStage *stage, const int cell[3]) {
  double work = 0;
  if (cell[0] < stage->layer_start)
    work += change_field(stage, FIELD_E, cell, normal_source(stage, cell));
  EACH (k, 2)
    work += change_field(stage, FIELD_E + k + 1, cell, transverse_source(stage, k + 1, cell));
  return work;
}

// The work counts as energy that came in through the open side.
#define DRIVE_KERNEL(name, change_cell)                                                            \
  TEAM_KERNEL(name, DriveStage) {                                                                  \
    ExactSum work = {{0, 0, 0}};                                                                   \
    LAUNCH_EACH (i, box_volume(&args->cells)) {                                                    \
      int cell[3];                                                                                 \
      box_cell(&args->cells, i, DIM, cell);                                                        \
      exact_add_checked(&work, change_cell(args, cell), args->fields.tally);                       \
    }                                                                                              \
    team_add_to_exact(&args->fields.tally->flows.poynting, &work);                                 \
  }

DRIVE_KERNEL(uncover_wave, uncover_cell)
DRIVE_KERNEL(correct_faraday, faraday_cell)
DRIVE_KERNEL(correct_ampere, ampere_cell)
