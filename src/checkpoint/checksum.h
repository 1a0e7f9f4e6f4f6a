// A checksum is a sum of terms over an array, so ranks and teams can take any part of it.
#pragma once

#include "base/types.h"

// Value `i` of an array of floats or of 64-bit values. A float counts as the double that it equals.
INLINE uint64_t checksum_word(const void *values, bool floats, int64_t i) {
  uint64_t word;
  if (floats) {
    const double wide = ((const float *)values)[i];
    __builtin_memcpy(&word, &wide, sizeof word);
  } else {
    __builtin_memcpy(&word, (const uint64_t *)values + i, sizeof word);
  }
  return word;
}

// Of the values from `first` up to `end`, in steps of `step`. Value 0 has the index `origin` in the
// whole array.
INLINE uint64_t checksum_values(const void *values, bool floats, int64_t origin, int64_t first,
                                int64_t end, int step) {
  const uint64_t per_index = 0x9e3779b97f4a7c15U;
  uint64_t sum = 0, key = (uint64_t)(origin + first) * per_index;
  for (int64_t i = first; i < end; i += step, key += (uint64_t)step * per_index)
    sum += hash_add(key, checksum_word(values, floats, i));
  return sum;
}
