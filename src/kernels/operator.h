/* The operator A and its preconditioners, built from the conductivity c.
 *
 * Just outside the domain, c is minus that of the cell inside. The face between them then has
 * k = 0 exactly, and no kernel needs to know where the boundary is. Other fields are 0 out there.
 */
#ifndef TEALEAF_SRC_KERNELS_OPERATOR_H
#define TEALEAF_SRC_KERNELS_OPERATOR_H

#include "src/kernels/arguments.h"

typedef struct {
  double west, east, south, north;
} Faces;

/* A field's values on the five points. */
typedef struct {
  double centre, west, east, south, north;
} Star;

CELL_FUNCTION Star star_at(const Parameters *p, READS(double) v, Index k) {
  Star star = {v[k], v[k - 1], v[k + 1], v[k - p->frame.pitch], v[k + p->frame.pitch]};
  return star;
}

/* The star of a * v + b * w. */
CELL_FUNCTION Star star_combined(double a, Star v, double b, Star w) {
  Star star = {a * v.centre + b * w.centre, a * v.west + b * w.west, a * v.east + b * w.east,
               a * v.south + b * w.south, a * v.north + b * w.north};
  return star;
}

CELL_FUNCTION Faces faces_at(const Parameters *p, READS(double) c, Index k) {
  Star near = star_at(p, c, k);
  Faces faces = {p->kx * (near.centre + near.west), p->kx * (near.centre + near.east),
                 p->ky * (near.centre + near.south), p->ky * (near.centre + near.north)};
  return faces;
}

/* fabs keeps it from 0 outside the domain. */
CELL_FUNCTION double diagonal(Faces f) { return 1 + fabs(f.west + f.east + f.south + f.north); }

/* A v - v. Differences keep it exact for a uniform field, however large k is. */
CELL_FUNCTION double outflow(Faces f, Star v) {
  return f.west * (v.centre - v.west) + f.east * (v.centre - v.east) +
         f.south * (v.centre - v.south) + f.north * (v.centre - v.north);
}

CELL_FUNCTION double applied(Faces f, Star v) { return v.centre + outflow(f, v); }

/* One cell's share of v.Av. It needs only forward neighbours, and cannot cancel. */
CELL_FUNCTION double energy(Faces f, double centre, double east, double north) {
  return centre * centre + f.east * (centre - east) * (centre - east) +
         f.north * (centre - north) * (centre - north);
}

/* Kernels for jac_block visit blocks: their j counts groups of BLOCK_ROWS rows. */
enum { BLOCK_SHIFT = 2, BLOCK_ROWS = 1 << BLOCK_SHIFT };

typedef struct {
  Faces row[BLOCK_ROWS];
} Block;

typedef struct {
  double row[BLOCK_ROWS];
} Column;

CELL_FUNCTION Block block_at(const Parameters *p, READS(double) c, Index k) {
  Index up = p->frame.pitch;
  Block block = {{faces_at(p, c, k), faces_at(p, c, k + up), faces_at(p, c, k + 2 * up),
                  faces_at(p, c, k + 3 * up)}};
  return block;
}

CELL_FUNCTION Column column_at(const Parameters *p, READS(double) v, Index k) {
  Index up = p->frame.pitch;
  Column column = {{v[k], v[k + up], v[k + 2 * up], v[k + 3 * up]}};
  return column;
}

CELL_FUNCTION double column_dot(Column a, Column b) {
  return a.row[0] * b.row[0] + a.row[1] * b.row[1] + a.row[2] * b.row[2] + a.row[3] * b.row[3];
}

/* The Thomas algorithm. */
CELL_FUNCTION Column block_solved(Block block, Column v) {
  Column ratio;
  for (int n = 0; n < BLOCK_ROWS; n++) {
    Faces f = block.row[n];
    double inverse_pivot = 1 / (n > 0 ? diagonal(f) - f.south * ratio.row[n - 1] : diagonal(f));
    ratio.row[n] = f.north * inverse_pivot;
    v.row[n] = (n > 0 ? v.row[n] + f.south * v.row[n - 1] : v.row[n]) * inverse_pivot;
  }
  for (int n = BLOCK_ROWS - 2; n >= 0; n--)
    v.row[n] += ratio.row[n] * v.row[n + 1];
  return v;
}

CELL_FUNCTION Column block_applied(Block block, Column v) {
  Column result;
  for (int n = 0; n < BLOCK_ROWS; n++) {
    Faces f = block.row[n];
    result.row[n] = diagonal(f) * v.row[n] - (n > 0 ? f.south * v.row[n - 1] : 0) -
                    (n < BLOCK_ROWS - 1 ? f.north * v.row[n + 1] : 0);
  }
  return result;
}

/* z = r / diagonal, in place. Sum: r.z. */
CELL_FUNCTION Sums divide_by_diagonal(CELL_ARGUMENTS, READS(double) c, WRITES(double) z) {
  Index k = cell_index(CELL);
  double r = z[k];
  z[k] = r / diagonal(faces_at(p, c, k));
  return sums_of(r * z[k], 0, 0);
}

/* Sum: r.z. */
CELL_FUNCTION Sums solve_blocks(CELL_ARGUMENTS, READS(double) c, READS(double) r,
                                WRITES(double) z) {
  Index k = cell_index(p, s, i, j * BLOCK_ROWS);
  Column given = column_at(p, r, k), solved = block_solved(block_at(p, c, k), given);
  for (int n = 0; n < BLOCK_ROWS; n++)
    z[k + n * p->frame.pitch] = solved.row[n];
  return sums_of(column_dot(given, solved), 0, 0);
}

#endif
