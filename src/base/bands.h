/* Walking over a box a part at a time, so that little memory is needed. A band is a few whole rows
 * of one plane, which suits files. A piece is as many cells as there is room for. */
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

/* Planes if they fit, or else rows, or else part of a row: so a piece is unbroken in the box's
 * array. */
static inline Triple piece_sides(Box box, int most_cells) {
  Triple sides;
  for (int axis = 0; axis < AXES; axis++) {
    sides.along[axis] = max_int(1, min_int(box_side(box, axis), most_cells));
    most_cells /= sides.along[axis];
  }
  return sides;
}

static inline int piece_count(Box box, int most_cells) {
  const Triple sides = piece_sides(box, most_cells);
  int count = !box_is_empty(box);
  for (int axis = 0; axis < AXES; axis++)
    count *= divide_up(box_side(box, axis), sides.along[axis]);
  return count;
}

/* No piece is larger than the first. */
static inline Box piece_of(Box box, int most_cells, int number) {
  const Triple sides = piece_sides(box, most_cells);
  for (int axis = 0; axis < AXES; axis++) {
    const int count = divide_up(box_side(box, axis), sides.along[axis]);
    box.lo[axis] += number % count * sides.along[axis];
    box.hi[axis] = min_int(box.hi[axis], box.lo[axis] + sides.along[axis]);
    number /= count;
  }
  return box;
}

#endif
