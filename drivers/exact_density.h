/* Without a material, the library keeps only the density's reciprocal, and so gives the density
 * back a few units wrong in its last place. One byte for each cell is enough to put that right. */
#ifndef TEALEAF_DRIVERS_EXACT_DENSITY_H
#define TEALEAF_DRIVERS_EXACT_DENSITY_H

#include "src/base/box.h"
#include "src/base/context.h"

typedef struct ExactDensity ExactDensity;

ExactDensity *exact_density_create(Context *context, Box tile);

/* Both take an array for a box of the tile: the density as given, and as the library returns it. */
void exact_density_record(ExactDensity *exact, Box box, const double *density);
void exact_density_restore(const ExactDensity *exact, Box box, double *density);

#endif
