/* Between fields and the host's arrays, each of which holds just a box, with x fastest. Boxes
 * and arrays have the user's axes, whatever the grid's swap. */
#ifndef TEALEAF_SRC_DEVICE_ARRAYS_H
#define TEALEAF_SRC_DEVICE_ARRAYS_H

#include "src/device/grid.h"

/* They touch only the box, and return when they are done with the array. */
void field_upload(const Grid *grid, double *field, Box box, const double *values);
void field_download(const Grid *grid, const double *field, Box box, double *values);

/* Like field_upload(), for an array that is on the device already. */
void field_from_array(const Grid *grid, double *field, Box box, double *on_device);

/* Like field_upload(), for a caller's array of any type, in either memory. */
void field_convert(const Grid *grid, double *field, Box box, const TealeafArray *array);

#endif
