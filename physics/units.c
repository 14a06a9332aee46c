#include "physics/units.h"

#include <float.h>
#include <stdlib.h>

#include "src/device/arrays.h"

/* Within 2 to this power, squares and their sums have room to spare, and nothing is scaled. */
enum { MOST_UNSCALED_EXPONENT = 40 };

double bring_into_range(const Grid *grid, double *field, double largest, const char *what) {
  if (largest > 0 && !isnormal(largest))
    fail(grid->context, TEALEAF_BAD_INPUT, "the largest %s, %g, is too small for double precision",
         what, largest);
  if (largest == 0 || abs(ilogb(largest)) <= MOST_UNSCALED_EXPONENT)
    return 1;
  double unit = ldexp(1, min_int(ilogb(largest), DBL_MAX_EXP - 2));
  field_rescale(grid, field, 1 / unit, 0);
  return unit;
}

void read_scaled(const Grid *grid, const double *field, double unit, Box box, double *values) {
  field_download(grid, field, box, values);
  for (int64_t n = 0, cells = box_cells(box); unit != 1 && n < cells; n++)
    values[n] *= unit;
}
