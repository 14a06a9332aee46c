/* The checksum of a field file's cells. It is a plain sum, so ranks and bands may come in any
 * order. Files hold it, so it must never change; docs/files.md has it in Python. */
#ifndef TEALEAF_IO_FIELDS_CHECKSUM_H
#define TEALEAF_IO_FIELDS_CHECKSUM_H

#include <string.h>

#include "io/fields/shape.h"

#define CHECKSUM_ATTRIBUTE "checksum"

/* Each value's bits and place go through SplitMix64's mixing function. Places count through the
 * cells' three basic fields, and then through their three materials. */
static inline uint64_t checksum_of(TealeafField field, Triple shape, Box box,
                                   const double *values) {
  const Box mesh = shape_cells(shape);
  uint64_t sum = 0;
  for (int k = box.lo[Z]; k < box.hi[Z]; k++)
    for (int j = box.lo[Y]; j < box.hi[Y]; j++)
      for (int i = box.lo[X]; i < box.hi[X]; i++) {
        const uint64_t cell = field / 3 * box_cells(mesh) + index_in(frame_of(mesh), i, j, k);
        uint64_t bits, place = 3 * cell + field % 3 + 1;
        memcpy(&bits, values++, sizeof bits);
        bits += place * UINT64_C(0x9e3779b97f4a7c15);
        bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
        bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
        sum += bits ^ bits >> 31;
      }
  return sum;
}

#endif
