/* Walking over a tile a few rows at a time, so that files need little memory. */
#ifndef TEALEAF_IO_BANDS_H
#define TEALEAF_IO_BANDS_H

#include "src/box.h"

enum { BAND_CELLS = 1 << 19 };

static inline int band_rows(Box tile) {
  return max_int(1, BAND_CELLS / max_int(1, box_width(tile)));
}

static inline int band_count(Box tile) {
  return box_is_empty(tile) ? 0 : divide_up(box_height(tile), band_rows(tile));
}

/* No band is larger than the first. Those past the last are empty. */
static inline Box band_of(Box tile, int number) {
  if (number >= band_count(tile))
    return (Box){0, 0, 0, 0};
  const int first_row = tile.y0 + number * band_rows(tile);
  return (Box){tile.x0, first_row, tile.x1, min_int(tile.y1, first_row + band_rows(tile))};
}

#endif
