#include "checkpoint/buffer.h"

enum {
  SUMS_BYTES = 1024,
  TEAM_BLOCKS = 8, // in a batch, at most: few enough to stay in a CPU's cache
};
_Static_assert(sizeof(Sums) <= SUMS_BYTES &&
                   SUMS_BYTES + BLOCK_PARTICLES * (7 * sizeof(int64_t) + sizeof(Claim)) <=
                       LEAST_STAGING_BYTES,
               "no block fits");

Buffer buffer_in(const Staging *staging, int64_t real_bytes) {
  char *values = staging->device + SUMS_BYTES;
  return (Buffer){(Sums *)staging->device, values, device_is_host ? values : staging->host,
                  staging->bytes - SUMS_BYTES, real_bytes == sizeof(float)};
}

void *buffer_on_host(const Buffer *buffer, const void *part) {
  return buffer->host + ((const char *)part - buffer->device);
}

const void *buffer_fetch(const Buffer *buffer, const void *part, int64_t bytes) {
  if (!device_is_host) device_copy(buffer_on_host(buffer, part), part, (size_t)bytes);
  return buffer_on_host(buffer, part);
}

void buffer_send(const Buffer *buffer, void *part, int64_t bytes) {
  if (!device_is_host) device_copy(part, buffer_on_host(buffer, part), (size_t)bytes);
}

FieldCopy buffer_field_piece(const Buffer *buffer, const Fields *fields, int component,
                             int64_t index) {
  const Box own = fields_update_box(fields, 0, 0);
  const Box piece = box_piece(&own, buffer->bytes / value_bytes(buffer->floats), index);
  return (FieldCopy){fields->grid, *fields, component, piece, {buffer->device, buffer->floats}};
}

int buffer_row_capacity(const Buffer *buffer, const Store *store, int species) {
  const int64_t row = position_width(store, species) * (int)sizeof(int64_t) +
                      3 * value_bytes(buffer->floats) + (int)sizeof(Claim);
  const int most = min_int(TEAM_BLOCKS * device_teams(), MOST_BATCH_BLOCKS);
  return (int)min_long(buffer->bytes / (row * BLOCK_PARTICLES), most) * BLOCK_PARTICLES;
}

RowBatch buffer_rows(const Buffer *buffer, const Store *store, int species, int64_t first,
                     int count) {
  int64_t *position = (int64_t *)buffer->device;
  void *u = position + (int64_t)count * position_width(store, species);
  return (RowBatch){species, first, count, position, {u, buffer->floats}};
}

Claim *buffer_claims(const RowBatch *rows) {
  return (Claim *)((char *)rows->u.start + (int64_t)rows->count * 3 * value_bytes(rows->u.floats));
}

void buffer_clear_sums(const Buffer *buffer) { device_zero(buffer->sums, sizeof(Sums)); }

void buffer_sum_field(const Buffer *buffer, const FieldCopy *copy) {
  const Box *piece = &copy->piece;
  const int64_t line = copy->grid.cells[2], plane = copy->grid.cells[1] * line;
  FieldChecksum sum = {copy->grid,
                       copy->buffer,
                       piece->lo[0] * plane + piece->lo[1] * line + piece->lo[2],
                       {plane, line},
                       {box_size(piece, 0), box_size(piece, 1), box_size(piece, 2)},
                       &buffer->sums->checksum};
  // Lines that follow each other in the file are summed as one.
  int64_t *count = sum.count;
  if (count[2] == line) count[2] *= count[1], count[1] = 1;
  if (count[2] == plane) count[2] *= count[0], count[0] = 1;
  sum_field(&sum, count[0] * count[1] * divide_up(count[2], TEAM_TERMS));
}

Sums buffer_sums(const Buffer *buffer) {
  Sums sums;
  device_copy(&sums, buffer->sums, sizeof sums);
  return sums;
}
