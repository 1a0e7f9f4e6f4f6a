// Where a tile's particles may stay, and what the walls do to their moves.
#pragma once

#include "particles/advance.h"
#include "particles/shape.h"

// As positions in the tile.
typedef struct {
  int lo[DIM], hi[DIM];
  int wall[DIM][2]; // out of reach on a side where the tile has none
  bool absorbs[DIM][2];
  bool has_wall;
} Bounds;

KERNEL_INLINE Bounds tile_bounds(const Advance *advance, const Shard *shard) {
  const Box stay = box_overlap(advance->keep, advance->walls);
  Bounds bounds;
  bounds.has_wall = false;
  EACH (a, DIM) {
    bounds.lo[a] = clamp_int(stay.lo[a] - shard->corner[a], 0, TILE(a)) * ONE_CELL;
    bounds.hi[a] = clamp_int(stay.hi[a] - shard->corner[a], 0, TILE(a)) * ONE_CELL;
    EACH (side, 2) {
      const int wall = (side ? advance->walls.hi[a] : advance->walls.lo[a]) - shard->corner[a];
      const bool near = advance->wall_kind[a][side] != WALL_NONE && wall >= 0 && wall <= TILE(a);
      const int out_of_reach = side ? TILE(a) + 2 : -2;
      bounds.wall[a][side] = (near ? wall : out_of_reach) * ONE_CELL;
      bounds.absorbs[a][side] = advance->wall_kind[a][side] == WALL_ABSORBS;
      bounds.has_wall = bounds.has_wall || near;
    }
  }
  return bounds;
}

// Where a move towards `aim` ends: on a wall that absorbs, or mirrored in any other.
KERNEL_INLINE Ints bounds_stop(const Bounds *bounds, int axis, Ints aim) {
  const int *wall = bounds->wall[axis];
  const Ints none = lane_ints(0);
  const Ints up = bounds->absorbs[axis][0] ? none : lane_max(wall[0] - 1 - aim, none);
  const Ints down = bounds->absorbs[axis][1] ? none : lane_min(wall[1] - 1 - aim, none);
  return lane_min(lane_max(aim, wall[0] + up), wall[1] + down);
}

KERNEL_INLINE Ints bounds_outside(const Bounds *bounds, const Ints position[DIM]) {
  Ints outside = lane_ints(0);
  EACH (a, DIM) outside |= (position[a] < bounds->lo[a]) | (position[a] >= bounds->hi[a]);
  return outside;
}
