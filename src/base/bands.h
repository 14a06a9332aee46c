/* Walking over a box a few rows of one plane at a time, so that the host needs little memory. */
#ifndef TEALEAF_SRC_BASE_BANDS_H
#define TEALEAF_SRC_BASE_BANDS_H

#include "src/base/box.h"

enum { BAND_CELLS = 1 << 19 };

static inline int band_rows(Box box) { return max_int(1, BAND_CELLS / max_int(1, box_width(box))); }

static inline int bands_in_a_plane(Box box) { return divide_up(box_height(box), band_rows(box)); }

static inline int band_count(Box box) {
  return box_is_empty(box) ? 0 : bands_in_a_plane(box) * box_side(box, Z);
}

/* No band is larger than the first. Those past the last are empty. */
static inline Box band_of(Box box, int number) {
  if (number >= band_count(box))
    return (Box){{0}, {0}};
  Box band = box;
  band.lo[Y] += number % bands_in_a_plane(box) * band_rows(box);
  band.hi[Y] = min_int(box.hi[Y], band.lo[Y] + band_rows(box));
  band.lo[Z] += number / bands_in_a_plane(box);
  band.hi[Z] = band.lo[Z] + 1;
  return band;
}

#endif
