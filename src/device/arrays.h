/* Between fields and the host's arrays, each of which holds just a box, with x fastest. */
#ifndef TEALEAF_SRC_DEVICE_ARRAYS_H
#define TEALEAF_SRC_DEVICE_ARRAYS_H

#include "src/device/grid.h"

/* They touch only the box, and return when they are done with the array. */
void field_upload(const Grid *grid, double *field, Box box, const double *values);
void field_download(const Grid *grid, const double *field, Box box, double *values);

#endif
