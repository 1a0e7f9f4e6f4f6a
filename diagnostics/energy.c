#include "diagnostics/energy.h"

#include "base/report.h"

// The first notice comes at this share of the energy brought in, and another at each doubling.
static const double NOTABLE_SHARE = 0.01;

void energy_tally_fields(const Simulation *simulation) {
  enum { CELLS_PER_TEAM = 256 };
  const Fields *fields = &simulation->fields;
  if (simulation->step == 0 || simulation->step % FIELD_FLOW_PERIOD != 0 ||
      !simulation->deck->fieldsolver)
    return;
  for (int a = 0; a < fields->grid.dim; a++)
    for (int side = 0; side < 2; side++) {
      if (fields->walls.strength[a][side] == 0) continue;
      const int start = fields->walls.layer_start[a][side];
      LayerFlow layer = {.grid = fields->grid,
                         .fields = *fields,
                         .cells = fields_update_box(fields, 0, 0),
                         .axis = a,
                         .side = side,
                         .steps = FIELD_FLOW_PERIOD};
      layer.back = side == 0 ? 0 : (a == 0 ? fields->walls.end : fields->grid.cells[a]) - 1;
      if (side == 0) layer.cells.hi[a] = min_int(layer.cells.hi[a], start);
      if (side == 1) layer.cells.lo[a] = max_int(layer.cells.lo[a], start);
      const int64_t teams = divide_up(box_volume(&layer.cells), CELLS_PER_TEAM);
      if (teams > 0) sum_layer_flow(&layer, min_long(teams, device_teams()));
    }
}

// Counting from the upstream field keeps `initial` right when a restart lengthens the box.
double energy_error(Ledger *ledger, const Census *census, const Simulation *simulation) {
  const Deck *deck = simulation->deck;
  const real *upstream = simulation->fields.walls.upstream;
  double held = census->electric + census->magnetic, background = 0;
  for (int s = 0; s < deck->species_count; s++) held += census->kinetic[s];
  for (int c = 0; c < FIELD_COMPONENTS; c++)
    background += deck_sigma0(deck) * (upstream[c] * upstream[c]) / 2;
  if (simulation->step == 0) ledger->initial = (held - background) * deck_cell_count(deck);

  const double expected = background + ledger->initial / deck_cell_count(deck) +
                          census->energy_entered - census->energy_left + census->energy_poynting -
                          census->energy_absorbed - census->energy_dropped;
  return held > 0 ? (held - expected) / held : 0;
}

void energy_notice_escape(Ledger *ledger, const Census *census, const Simulation *simulation) {
  if (!deck_drives_shock(simulation->deck)) return;
  // Thermal particles leave too, but are replaced by their like.
  const double brought = census->energy_entered - (census->energy_left - census->energy_escaped);
  const double share = brought > 0 ? census->energy_escaped / brought : 0;
  if (share < fmax(NOTABLE_SHARE, 2 * ledger->noticed_share)) return;
  ledger->noticed_share = share;
  notice("by t = %.5g reflected particles have carried %.2g%% of the inflow's kinetic energy out "
         "through the injector, which caps their acceleration; to keep them, lengthen the box and "
         "raise setup.injector_velocity",
         (double)simulation->step * simulation->deck->dt, 100 * share);
}
