#include "fields/drive.h"

// Planes that the stencils read before the edge and from the layer's start on, and that the edge
// may move in a step.
enum { PLANES_BEFORE = 1, PLANES_BEYOND = 4, MOST_MOVE = 2 };

static Layout strip_layout(const Grid *grid, int planes) {
  const int ghosts = grid_field_ghosts(grid);
  const Box box = box_grow(grid->own, grid->dim, ghosts, ghosts);
  const int64_t plane = (int64_t)planes * box_size(&box, 1);
  return (Layout){
      {0, box.lo[1], box.lo[2]}, {1, planes, plane}, plane * box_size(&box, 2) + ROW_ALIGNMENT};
}

void drive_create(Drive *drive, Memory *memory, const Deck *deck, const Grid *grid) {
  *drive = (Drive){0};
  if (!deck->generator.field_varies) return;
  drive->layout = strip_layout(grid, PLANES_BEFORE + MOST_MOVE + front_gap(deck) + PLANES_BEYOND);
  drive->values = memory_take(memory, PURPOSE_FIELDS, SPACE_DEVICE,
                              4 * FIELD_COMPONENTS * drive->layout.size, sizeof(real));
}

bool drive_place(Drive *drive, const Grid *grid, Front front, Front next) {
  if (!drive->values) return false;
  const int ghosts = grid_field_ghosts(grid);
  const Box stored = box_grow(grid->own, grid->dim, ghosts, ghosts);
  drive->edge = front.edge;
  drive->layer_start = next.layer_start;
  drive->cells = stored;
  drive->cells.lo[0] = drive->layout.origin[0] = front.edge - PLANES_BEFORE;
  drive->cells.hi[0] = next.layer_start + PLANES_BEYOND;
  return drive->cells.lo[0] < stored.hi[0] && drive->cells.hi[0] > stored.lo[0];
}

int64_t drive_teams(const Box *cells) {
  enum { CELLS_PER_TEAM = 256 };
  return min_long(divide_up(box_volume(cells), CELLS_PER_TEAM), device_teams());
}

// On the planes of `cells` from `first` up to `end`.
static DriveStage stage_on(const Drive *drive, const Fields *fields, Box cells, int first,
                           int end) {
  cells.lo[0] = max_int(cells.lo[0], first);
  cells.hi[0] = min_int(cells.hi[0], end);
  return (DriveStage){fields->grid,       *fields, {*fields, *fields}, cells, drive->edge,
                      drive->layer_start, true};
}

static void give_wave(DriveStage *stage, int k, const Drive *drive, bool at_end, int side) {
  stage->wave[k].grid.field = drive->layout;
  stage->wave[k].values = drive_wave(drive, at_end, side);
}

static void launch(void kernel(const DriveStage *, int64_t), const DriveStage *stage) {
  if (box_volume(&stage->cells) > 0) kernel(stage, drive_teams(&stage->cells));
}

void drive_follow_front(const Drive *drive, Fields *fields, Front next) {
  const int ghosts = grid_field_ghosts(&fields->grid), first = fields->walls.layer_start[0][1];
  if (first == next.layer_start) return;
  DriveStage stage = stage_on(drive, fields, fields_update_box(fields, ghosts, ghosts), first,
                              next.layer_start + 1);
  give_wave(&stage, 0, drive, false, SIDE_WHOLE);
  stage.after = false;
  launch(uncover_wave, &stage);
  fields_follow_front(fields, next);
  stage.after = true;
  launch(uncover_wave, &stage);
}

void drive_b(const Drive *drive, const Fields *fields, Box cells, bool at_end) {
  DriveStage stage = stage_on(drive, fields, cells, drive->layer_start - 1, drive->layer_start + 2);
  for (int side = 0; side < 2; side++) give_wave(&stage, side, drive, at_end, side);
  stage.after = !at_end;
  launch(correct_faraday, &stage);
}

void drive_e(const Drive *drive, const Fields *fields, Box cells, bool after) {
  DriveStage stage = stage_on(drive, fields, cells, drive->edge, drive->layer_start + 1);
  for (int at_end = 0; at_end < 2; at_end++) give_wave(&stage, at_end, drive, at_end, SIDE_WHOLE);
  stage.after = after;
  launch(correct_ampere, &stage);
}
