#include "io/fields/field_arrays.h"

#include "src/base/memory.h"

FieldArrays field_arrays_create(Context *context, unsigned fields, int64_t cells) {
  FieldArrays arrays = {0};
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(fields, field))
      arrays.of[field] = allocate(context, cells, sizeof(double));
  return arrays;
}

void field_arrays_destroy(FieldArrays *arrays) {
  for (int field = 0; field < CELL_FIELDS; field++)
    release(arrays->of[field]);
}

void field_arrays_fill(const FieldArrays *arrays, const Snapshot *snapshot, Box box) {
  if (box_is_empty(box))
    return;
  FieldArrays asked = *arrays;
  asked.of[TEALEAF_ENERGY] = NULL;
  snapshot->cells.read(snapshot->cells.self, box, asked.of);
  double *const *of = arrays->of;
  for (int64_t cell = 0, cells = box_cells(box); cell < cells; cell++)
    of[TEALEAF_ENERGY][cell] = of[TEALEAF_TEMPERATURE][cell] / of[TEALEAF_DENSITY][cell];
}
