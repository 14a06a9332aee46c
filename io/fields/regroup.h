/* Tiles that lie side by side alternate in a file, row by row. Their ranks swap cells so that each
 * holds one unbroken run of it, which is much quicker to write. Calls are collective. */
#ifndef TEALEAF_IO_FIELDS_REGROUP_H
#define TEALEAF_IO_FIELDS_REGROUP_H

#include "src/base/box.h"
#include "src/base/context.h"

typedef struct Regrouper Regrouper;

/* `first` counts the mesh's cells in row-major order. */
typedef struct {
  int64_t first, count;
  const double *values;
} CellRun;

Regrouper *regrouper_create(Context *context, int y_cells, Box tile);
void regrouper_destroy(Regrouper *self);

/* `band` has the tile's width, and the same rows of one plane in every tile beside it. It is no
 * larger than the first that was given. The run lasts until the next call, or as long as `values`.
 */
CellRun regrouped(Regrouper *self, Box band, const double *values);

#endif
