/* Fields hold numbers divided by a power of two, so that their squares and sums stay in range. */
#ifndef TEALEAF_PHYSICS_UNITS_H
#define TEALEAF_PHYSICS_UNITS_H

#include "src/device/grid.h"

/* Scales a field whose largest magnitude is given, and returns its unit, which is nearly always 1.
 */
double bring_into_range(const Grid *grid, double *field, double largest, const char *what);

/* Downloads a box of a field that is in that unit. */
void read_scaled(const Grid *grid, const double *field, double unit, Box box, double *values);

#endif
