#include "base/memory.h"

#include "backend/device.h"
#include "base/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *memory_take(Memory *memory, Purpose purpose, Space space, int64_t count, size_t size) {
  const size_t bytes = (size_t)max_long(count, 1) * size;
  memory->bytes[purpose][space] += (int64_t)bytes;
  if (memory->counting && space != SPACE_TABLE) return NULL;

  void *start = space == SPACE_DEVICE   ? device_allocate(bytes)
                : space == SPACE_PINNED ? device_allocate_pinned(bytes)
                                        : calloc(bytes, 1);
  if (!start)
    fail_alone("cannot allocate %s of %s memory; use more ranks, or free the memory that other "
               "programs hold",
               byte_text((double)bytes).text, space == SPACE_DEVICE ? device_name() : "host");
  if (memory->block_count == MAX_BLOCKS) fail_alone("more than %d memory blocks", MAX_BLOCKS);
  memory->block[memory->block_count].start = start;
  memory->block[memory->block_count++].space = space;
  return start;
}

int64_t memory_in_space(const Memory *memory, Space space) {
  int64_t bytes = 0;
  for (int purpose = 0; purpose < PURPOSE_COUNT; purpose++) bytes += memory->bytes[purpose][space];
  return bytes;
}

int64_t memory_for_purpose(const Memory *memory, Purpose purpose) {
  int64_t bytes = 0;
  for (int space = 0; space < SPACE_COUNT; space++) bytes += memory->bytes[purpose][space];
  return bytes;
}

void memory_release(Memory *memory) {
  for (int b = 0; b < memory->block_count; b++) {
    void *start = memory->block[b].start;
    if (memory->block[b].space == SPACE_DEVICE) device_free(start);
    if (memory->block[b].space == SPACE_PINNED) device_free_pinned(start);
    if (memory->block[b].space == SPACE_TABLE) free(start);
  }
  memory->block_count = 0;
}

ByteText byte_text(double bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  int unit = 0;
  for (; fabs(bytes) >= 1000 && unit < 5; unit++) bytes /= 1024;
  ByteText result;
  snprintf(result.text, sizeof result.text, "%.3g %s", bytes, units[unit]);
  return result;
}
