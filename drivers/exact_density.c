#include "drivers/exact_density.h"

#include <string.h>

#include "src/base/memory.h"

/* Nearer the ends of the range, a reciprocal may lose digits or be flushed to zero. */
static const double LEAST_USUAL = 1e-300, MOST_USUAL = 1e300;

struct ExactDensity {
  Context *context;
  Box tile;
  uint8_t *last_bytes;
  double *unusual; /* whole rows that have such a density, and 0 elsewhere; NULL if none has */
};

ExactDensity *exact_density_create(Context *context, Box tile) {
  ExactDensity *exact = allocate(context, 1, sizeof *exact);
  *exact = (ExactDensity){context, tile, allocate(context, box_cells(tile), 1), NULL};
  return exact;
}

static uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static void record_row(ExactDensity *exact, int64_t first, int count, const double *row) {
  uint8_t *last_bytes = exact->last_bytes + first;
  int64_t usual = 0;
  for (int i = 0; i < count; i++) {
    last_bytes[i] = (uint8_t)bits_of(row[i]);
    usual += (row[i] >= LEAST_USUAL) & (row[i] <= MOST_USUAL);
  }
  if (usual == count)
    return;
  if (!exact->unusual)
    exact->unusual = allocate(exact->context, box_cells(exact->tile), sizeof *row);
  memcpy(exact->unusual + first, row, count * sizeof *row);
}

/* Positive doubles are in the order of their bits. */
static double nearest_ending_in(uint8_t last_byte, double value) {
  const uint64_t lowest = bits_of(value) - 128, bits = lowest + (uint8_t)(last_byte - lowest);
  memcpy(&value, &bits, sizeof value);
  return value;
}

void exact_density_record(ExactDensity *exact, Box box, const double *density) {
  for (int k = box.lo[Z]; k < box.hi[Z]; k++)
    for (int j = box.lo[Y]; j < box.hi[Y]; j++, density += box_width(box))
      record_row(exact, index_in(frame_of(exact->tile), box.lo[X], j, k), box_width(box), density);
}

void exact_density_restore(const ExactDensity *exact, Box box, double *density) {
  const Frame tile = frame_of(exact->tile);
  for (int k = box.lo[Z]; k < box.hi[Z]; k++)
    for (int j = box.lo[Y]; j < box.hi[Y]; j++)
      for (int i = box.lo[X]; i < box.hi[X]; i++, density++) {
        const int64_t cell = index_in(tile, i, j, k);
        *density = exact->unusual && exact->unusual[cell] != 0
                       ? exact->unusual[cell]
                       : nearest_ending_in(exact->last_bytes[cell], *density);
      }
}
