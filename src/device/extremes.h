/* The least and greatest values on a tile. Models only add, so a kernel stores those of each short
 * column, and then those of columns of columns, until few enough are left for the host. */
#ifndef TEALEAF_SRC_DEVICE_EXTREMES_H
#define TEALEAF_SRC_DEVICE_EXTREMES_H

#include "src/base/range.h"
#include "src/device/grid.h"

typedef struct {
  const Grid *grid;
  Box columns;  /* j counts groups of COLUMN_ROWS rows */
  Buffer found; /* doubles: up to two for each column, and then the later rounds' */
  Index *on_host;
} Extremes;

Extremes extremes_create(const Grid *grid);

/* Of this rank's cells. With a NaN among them, it is from -infinity to infinity. */
TealeafRange extremes_of(const Extremes *extremes, const double *field);

/* Likewise, of the number that another kernel has stored in `found` for each of the columns. */
TealeafRange extremes_of_columns(const Extremes *extremes);

#endif
