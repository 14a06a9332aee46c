/* Host arrays for some of the fields, as a CellSource fills them. */
#ifndef TEALEAF_IO_FIELDS_FIELD_ARRAYS_H
#define TEALEAF_IO_FIELDS_FIELD_ARRAYS_H

#include "io/fields/field_format.h"

typedef struct {
  double *of[CELL_FIELDS]; /* NULL for the fields that were not asked for */
} FieldArrays;

FieldArrays field_arrays_create(Context *context, unsigned fields, int64_t cells);
void field_arrays_destroy(FieldArrays *arrays);

/* Fills arrays for the basic fields and any of the snapshot's materials, for a box that may be
 * empty. */
void field_arrays_fill(const FieldArrays *arrays, const Snapshot *snapshot, Box box);

#endif
