/* A field file's checksums. Each is a plain sum, so ranks and bands may come in any order. Files
 * hold them, so they must never change; docs/files.md has them in Python. */
#ifndef TEALEAF_IO_FIELDS_CHECKSUM_H
#define TEALEAF_IO_FIELDS_CHECKSUM_H

#include <string.h>

#include "io/fields/field_format.h"
#include "io/fields/shape.h"

/* Those of single fields tell which of the two a user has edited. */
typedef enum { OF_CELLS, OF_ENERGY, OF_TEMPERATURE, OF_HEADER, CHECKSUM_COUNT } ChecksumKind;

static inline const char *checksum_name(ChecksumKind kind) {
  static const char *const NAMES[CHECKSUM_COUNT] = {"checksum", "energy_checksum",
                                                    "temperature_checksum", "header_checksum"};
  return NAMES[kind];
}

typedef struct {
  uint64_t of[CHECKSUM_COUNT];
} Checksums;

/* Each value's bits and place go through SplitMix64's mixing function. Places count through the
 * cells' three basic fields, and then through their three materials. */
static inline uint64_t checksum_of(TealeafField field, Triple shape, Box box,
                                   const double *values) {
  const Box mesh = shape_cells(shape);
  const uint64_t spread = UINT64_C(0x9e3779b97f4a7c15);
  uint64_t sum = 0;
  for (int k = box.lo[Z]; k < box.hi[Z]; k++)
    for (int j = box.lo[Y]; j < box.hi[Y]; j++) {
      const uint64_t cell = field / 3 * box_cells(mesh) + index_in(frame_of(mesh), box.lo[X], j, k);
      uint64_t spread_place = (3 * cell + field % 3 + 1) * spread;
      for (int i = box.lo[X]; i < box.hi[X]; i++, spread_place += 3 * spread) {
        uint64_t bits;
        memcpy(&bits, values++, sizeof bits);
        bits += spread_place;
        bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
        bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
        sum += bits ^ bits >> 31;
      }
    }
  return sum;
}

static inline void checksums_add(Checksums *sums, TealeafField field, Triple shape, Box box,
                                 const double *values) {
  const uint64_t part = checksum_of(field, shape, box, values);
  sums->of[OF_CELLS] += part;
  sums->of[OF_ENERGY] += field == TEALEAF_ENERGY ? part : 0;
  sums->of[OF_TEMPERATURE] += field == TEALEAF_TEMPERATURE ? part : 0;
}

/* Sums each graded axis's edges as if they were a row of a field. They are rounded to single
 * precision first, since another machine's expm1() may differ in the last bits. */
static inline uint64_t edges_id_of(const Mesh *mesh) {
  uint64_t sum = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const Triple row = {{mesh_cells(mesh).hi[axis] + 1, 1, 0}};
    for (int n = 0; mesh->edges[axis] && n < row.along[X]; n++) {
      const double share =
          (float)((mesh->edges[axis][n] - mesh->edges[axis][0]) / mesh_cell_side(mesh, axis));
      sum += checksum_of((TealeafField)axis, row, rectangle(n, 0, n + 1, 1), &share);
    }
  }
  return sum;
}

/* Collective. Adds up the ranks' parts, and sums the header as if its numbers were a row of cells.
 */
static inline void checksums_finish(Checksums *sums, Context *context, const FieldHeader *header) {
  MPI_Allreduce(MPI_IN_PLACE, sums->of, CHECKSUM_COUNT, MPI_UINT64_T, MPI_SUM, context->ranks.comm);
  const TealeafState *state = &header->state;
  const double numbers[] = {state->step,
                            state->time,
                            state->lowest_eigenvalue,
                            state->highest_eigenvalue,
                            state->error_sum,
                            state->error_sum_in_doubt,
                            state->heat_added,
                            header->range.lowest,
                            header->range.highest,
                            header->imported};
  const Triple row = {{sizeof numbers / sizeof *numbers, 1, 0}};
  sums->of[OF_HEADER] = checksum_of(TEALEAF_DENSITY, row, shape_cells(row), numbers);
}

#endif
