/* The kernels that make the random media of docs/media.md. Lengths are in cells. */
#ifndef TEALEAF_SRC_KERNELS_MEDIA_H
#define TEALEAF_SRC_KERNELS_MEDIA_H

#include "src/kernels/arguments.h"

typedef enum {
  MEDIUM_NONE,
  MEDIUM_UNIFORM,
  MEDIUM_ISLANDS,
  MEDIUM_HOLES,
  MEDIUM_LOGNORMAL,
  MEDIUM_POROUS,
  MEDIUM_CHECKERS,
  MEDIUM_LAYERS
} Medium;

/* ---- Random numbers, which depend only on a key and a place ---- */

/* One step of SplitMix64. */
CELL_FUNCTION Bits split_mix(Bits bits, int with) {
  bits += 0x9e3779b97f4a7c15UL * ((Bits)with + 1);
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9UL;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebUL;
  return bits ^ bits >> 31;
}

CELL_FUNCTION Bits random_bits(Bits key, int i, int j, int k) {
  return split_mix(split_mix(split_mix(key, k), j), i);
}

CELL_FUNCTION double random_uniform(Bits key, int i, int j, int k) {
  return (double)(Index)(random_bits(key, i, j, k) >> 11) * 0x1p-53;
}

/* Nearly: four uniform numbers, added up and scaled. */
CELL_FUNCTION double random_normal(Bits key, int i, int j, int k) {
  const Bits bits = random_bits(key, i, j, k);
  const int total =
      (int)((bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48));
  return (total - 2 * 0xffff) * (sqrt(3.0) / 0x10000);
}

/* ---- Smooth noise ---- */

/* It is a Gaussian bump of random height on each point of a lattice, whose spacing is the bumps'
 * width. That differs from filtered white noise by less than 1e-4 of its variance. Along an axis,
 * a cell feels TAPS points, of which number n has the weight bumps[cell % spacing * TAPS + n]. */
enum { TAPS = 8 };

CELL_FUNCTION int first_tap(int cell, int spacing) { return cell / spacing - TAPS / 2 + 1; }

/* Visits the points of the lattice. */
#define draw_heights_TAKES(A, REAL) A(out, double, heights) A(value, Bits, key)
KERNEL(draw_heights, Cell cell) {
  heights[cell.at] = random_normal(key, cell.i, cell.j, cell.k);
  return no_sums();
}

/* Adds the bumps up along y and z. So i counts points, and j and k count cells. */
#define blur_across_TAKES(A, REAL)                                                                 \
  A(in, double, heights)                                                                           \
  A(in, double, bumps) A(out, double, blurred) A(value, Frame, lattice) A(value, int, spacing)
KERNEL(blur_across, Cell cell) {
  const bool is_3d = cell.variant & THREE_D;
  const Index first =
      index_in(lattice, cell.i, first_tap(cell.j, spacing), first_tap(cell.k, spacing));
  const int along_y = cell.j % spacing * TAPS, along_z = cell.k % spacing * TAPS;
  double total = 0;
  for (int n = 0; n < (is_3d ? TAPS * TAPS : TAPS); n++) {
    const int y = n % TAPS, z = n / TAPS;
    total += bumps[along_y + y] * (is_3d ? bumps[along_z + z] : 1) *
             heights[first + z * lattice.plane + y * lattice.pitch];
  }
  blurred[cell.at] = total;
  return no_sums();
}

/* And along x, to noise whose mean is 0 and whose variance is 1. */
#define blur_along_TAKES(A, REAL)                                                                  \
  A(in, double, blurred)                                                                           \
  A(in, double, bumps) A(out, double, noise) A(value, Frame, rows) A(value, int, spacing)
KERNEL(blur_along, Cell cell) {
  const Index first = index_in(rows, first_tap(cell.i, spacing), cell.j, cell.k);
  const int along_x = cell.i % spacing * TAPS;
  double total = 0;
  for (int x = 0; x < TAPS; x++)
    total += bumps[along_x + x] * blurred[first + x];
  noise[cell.at] = total;
  return no_sums();
}

/* ---- Balls ---- */

enum { BALL_RADIUS = 4 };

/* Visits the cells within reach of `cells`. A few are centres, and set `inside` to 1 around them.
 * Balls may overlap, but all write the same number. Their volumes add up to 15% of the mesh's. */
#define scatter_balls_TAKES(A, REAL) A(out, double, inside) A(value, Box, cells) A(value, Bits, key)
KERNEL(scatter_balls, Cell cell) {
  const int disc_cells = 49, ball_cells = 257, depth = cell.variant & THREE_D ? BALL_RADIUS : 0;
  if (random_uniform(key, cell.i, cell.j, cell.k) >= 0.15 / (depth ? ball_cells : disc_cells))
    return no_sums();
  for (int z = -depth; z <= depth; z++)
    for (int y = -BALL_RADIUS; y <= BALL_RADIUS; y++)
      for (int x = -BALL_RADIUS; x <= BALL_RADIUS; x++)
        if (x * x + y * y + z * z <= BALL_RADIUS * BALL_RADIUS &&
            plane_holds(cells, cell.i + x, cell.j + y) && layer_is_in(cells, cell.k + z))
          inside[index_in(cell.frame, cell.i + x, cell.j + y, cell.k + z)] = 1;
  return no_sums();
}

/* ---- The media ---- */

/* `pattern` is that of the noise or the balls, if the medium has one. */
CELL_FUNCTION double medium_conductivity(Cell cell, int medium, Bits key, double pattern) {
  const int checker = 5, sheet = 3, sheet_spacing = 11;
  switch (medium) {
  case MEDIUM_ISLANDS:
  case MEDIUM_HOLES:
    return (pattern > 0) == (medium == MEDIUM_ISLANDS) ? 1e4 : 1;
  case MEDIUM_LOGNORMAL:
    return pow(10.0, 3 + (pattern < -3 ? -3 : pattern > 3 ? 3 : pattern));
  case MEDIUM_POROUS:
    return pattern > 0.5 ? 1e5 : 1;
  case MEDIUM_CHECKERS:
    return pow(10.0, 6 * random_uniform(key, cell.i / checker, cell.j / checker, cell.k / checker));
  case MEDIUM_LAYERS: {
    const double height = (cell.variant & THREE_D ? cell.k : cell.j) + 0.3 * cell.i + 6 * pattern;
    return height - sheet_spacing * floor(height / sheet_spacing) < sheet ? 1e4 : 1;
  }
  default:
    return 1;
  }
}

/* Replaces the pattern by the conductivity, or by its RECIPROCAL. */
#define medium_density_TAKES(A, REAL) A(out, double, v) A(value, Bits, key) A(value, int, medium)
KERNEL(medium_density, Cell cell) {
  const double c = medium_conductivity(cell, medium, key, v[cell.at]);
  v[cell.at] = cell.variant & RECIPROCAL ? 1 / c : c;
  return no_sums();
}

#define medium_temperature_TAKES(A, REAL)                                                          \
  A(out, double, u) A(value, Bits, key) A(value, int, length)
KERNEL(medium_temperature, Cell cell) {
  u[cell.at] = 1 + random_uniform(key, cell.i, cell.j, cell.k) + 8.0 * cell.i / length;
  return no_sums();
}

#endif
