/* The operator A and its preconditioners. A row of A is a cell's mass and its faces.
 *
 * The plain operator has a mass of 1, and makes its faces from the conductivity c. Just outside the
 * domain, c is minus that of the cell inside. The face between them then has k = 0 exactly, and no
 * kernel needs to know where the boundary is. Other fields are 0 out there.
 *
 * A STORED one reads each cell's mass and its three upper faces, which are 0 on the boundary. What
 * leaks through an open side is part of the mass. */
#ifndef TEALEAF_SRC_KERNELS_OPERATOR_H
#define TEALEAF_SRC_KERNELS_OPERATOR_H

#include "src/kernels/arguments.h"

/* dt / 2h^2 */
typedef struct {
  double along[AXES];
} Weights;

/* The first arguments of a kernel that applies A, and its way to a cell's faces. */
#define OPERATOR_TAKES(A)                                                                          \
  A(in, double, c)                                                                                 \
  A(in, double, kx)                                                                                \
  A(in, double, ky) A(in, double, kz) A(in, double, mass) A(value, Weights, weights)
#define OPERATOR p, variant OPERATOR_TAKES(BY_NAME)
#define OPERATOR_PARAMETERS const Parameters *p, int variant OPERATOR_TAKES(AS_PARAMETER)
#define FACES(at) faces_at(OPERATOR, at)

/* `variant` is a constant, so a plain or flat operator pays for nothing that it lacks. */
typedef struct {
  int variant;
  double mass, west, east, south, north, below, above;
} Faces;

/* A field's values on the five or seven points. */
typedef struct {
  double centre, west, east, south, north, below, above;
} Star;

/* How far apart planes lie. In 2D a cell is its own neighbour along z. */
CELL_FUNCTION Index depth_stride(const Parameters *p, int variant) {
  return variant & DEEP ? p->frame.plane : 0;
}

CELL_FUNCTION Star star_at(const Parameters *p, int variant, READS(double) v, Index at) {
  const Index up = p->frame.pitch, deep = depth_stride(p, variant);
  Star star = {v[at], v[at - 1], v[at + 1], v[at - up], v[at + up], v[at - deep], v[at + deep]};
  return star;
}

#define STAR(v, at) star_at(p, variant, v, at)

/* The star of a * v + b * w. */
CELL_FUNCTION Star star_combined(double a, Star v, double b, Star w) {
  Star star = {FMA(b, w.centre, a * v.centre), FMA(b, w.west, a * v.west),
               FMA(b, w.east, a * v.east),     FMA(b, w.south, a * v.south),
               FMA(b, w.north, a * v.north),   FMA(b, w.below, a * v.below),
               FMA(b, w.above, a * v.above)};
  return star;
}

CELL_FUNCTION Faces faces_at(OPERATOR_PARAMETERS, Index at) {
  if (variant & STORED) {
    Faces stored = {variant, mass[at], kx[at - 1], kx[at], ky[at - p->frame.pitch], ky[at], 0, 0};
    if (variant & DEEP) {
      stored.below = kz[at - p->frame.plane];
      stored.above = kz[at];
    }
    return stored;
  }
  Star near = STAR(c, at);
  Faces faces = {variant,
                 1,
                 weights.along[X] * (near.centre + near.west),
                 weights.along[X] * (near.centre + near.east),
                 weights.along[Y] * (near.centre + near.south),
                 weights.along[Y] * (near.centre + near.north),
                 variant & DEEP ? weights.along[Z] * (near.centre + near.below) : 0,
                 variant & DEEP ? weights.along[Z] * (near.centre + near.above) : 0};
  return faces;
}

/* fabs keeps it from 0 outside the domain. */
CELL_FUNCTION double diagonal(Faces f) {
  double flat = f.west + f.east + f.south + f.north;
  return f.mass + fabs(f.variant & DEEP ? flat + f.below + f.above : flat);
}

/* A v, less its mass term. Differences keep it exact for a uniform field, however large k is. */
CELL_FUNCTION double outflow(Faces f, Star v) {
  double flow = FMA(f.east, v.centre - v.east, f.west * (v.centre - v.west));
  flow = FMA(f.north, v.centre - v.north, FMA(f.south, v.centre - v.south, flow));
  if (f.variant & DEEP)
    flow = FMA(f.above, v.centre - v.above, FMA(f.below, v.centre - v.below, flow));
  return flow;
}

CELL_FUNCTION double applied(Faces f, Star v) { return f.mass * v.centre + outflow(f, v); }

/* One cell's share of u.Av. It needs only forward neighbours, and for v.Av it cannot cancel. */
CELL_FUNCTION double joint_energy(Faces f, Star u, Star v) {
  double flat = FMA(f.east * (u.centre - u.east), v.centre - v.east, f.mass * u.centre * v.centre);
  flat = FMA(f.north * (u.centre - u.north), v.centre - v.north, flat);
  return f.variant & DEEP ? FMA(f.above * (u.centre - u.above), v.centre - v.above, flat) : flat;
}

CELL_FUNCTION double energy(Faces f, double centre, double east, double north, double above) {
  const Star v = {centre, 0, east, 0, north, 0, above};
  return joint_energy(f, v, v);
}

/* Kernels for jac_block visit blocks: their j counts groups of BLOCK_ROWS rows. */
enum { BLOCK_SHIFT = 2, BLOCK_ROWS = 1 << BLOCK_SHIFT };
#define BLOCK_HERE index_in(p->frame, i, BLOCK_ROWS *j, k)

typedef struct {
  Faces row[BLOCK_ROWS];
} Block;

typedef struct {
  double row[BLOCK_ROWS];
} Column;

/* 1 or 0. gcc would turn a comparison into a branch, and then not vectorise. */
CELL_FUNCTION double is_below(int a, int b) { return (int)((unsigned)(a - b) >> 31); }

/* The last block may reach beyond the mesh, into a periodic halo. Those rows count for nothing. */
CELL_FUNCTION Column rows_within(const Parameters *p, int j, Column v) {
  const int rows = p->end_row - BLOCK_ROWS * j;
  Column column = {{v.row[0], is_below(1, rows) * v.row[1], is_below(2, rows) * v.row[2],
                    is_below(3, rows) * v.row[3]}};
  return column;
}

CELL_FUNCTION Block block_at(OPERATOR_PARAMETERS, int j, Index at) {
  Index up = p->frame.pitch;
  Block block = {{FACES(at), FACES(at + up), FACES(at + 2 * up), FACES(at + 3 * up)}};
  const int rows = p->end_row - BLOCK_ROWS * j;
  block.row[1].south *= is_below(1, rows);
  block.row[2].south *= is_below(2, rows);
  block.row[3].south *= is_below(3, rows);
  return block;
}

CELL_FUNCTION Column column_at(const Parameters *p, READS(double) v, int j, Index at) {
  Index up = p->frame.pitch;
  Column column = {{v[at], v[at + up], v[at + 2 * up], v[at + 3 * up]}};
  return rows_within(p, j, column);
}

CELL_FUNCTION double column_dot(Column a, Column b) {
  return a.row[0] * b.row[0] + a.row[1] * b.row[1] + a.row[2] * b.row[2] + a.row[3] * b.row[3];
}

/* The Thomas algorithm. */
CELL_FUNCTION Column block_solved(Block block, Column v) {
  Column ratio;
  UNROLLED
  for (int n = 0; n < BLOCK_ROWS; n++) {
    Faces f = block.row[n];
    double inverse_pivot = 1 / (n > 0 ? FMA(-f.south, ratio.row[n - 1], diagonal(f)) : diagonal(f));
    ratio.row[n] = f.north * inverse_pivot;
    v.row[n] = (n > 0 ? FMA(f.south, v.row[n - 1], v.row[n]) : v.row[n]) * inverse_pivot;
  }
  UNROLLED
  for (int n = BLOCK_ROWS - 2; n >= 0; n--)
    v.row[n] = FMA(ratio.row[n], v.row[n + 1], v.row[n]);
  return v;
}

CELL_FUNCTION Column block_applied(Block block, Column v) {
  Column result;
  UNROLLED
  for (int n = 0; n < BLOCK_ROWS; n++) {
    Faces f = block.row[n];
    result.row[n] = diagonal(f) * v.row[n] - (n > 0 ? f.south * v.row[n - 1] : 0) -
                    (n < BLOCK_ROWS - 1 ? f.north * v.row[n + 1] : 0);
  }
  return result;
}

#define JAC_DIAG_TAKES(A, REAL) OPERATOR_TAKES(A) A(out, double, z)
#define JAC_BLOCK_TAKES(A, REAL) OPERATOR_TAKES(A) A(in, double, r) A(out, double, z)

/* z holds r, and is divided in place. Sum: r.z. */
KERNEL(divide_by_diagonal, JAC_DIAG_TAKES) {
  double r = z[HERE];
  z[HERE] = r / diagonal(FACES(HERE));
  return sums_of(r * z[HERE], 0, 0);
}

/* Sum: r.z. */
KERNEL(solve_blocks, JAC_BLOCK_TAKES) {
  Column given = column_at(p, r, j, BLOCK_HERE);
  Column solved = block_solved(block_at(OPERATOR, j, BLOCK_HERE), given);
  UNROLLED
  for (int n = 0; n < BLOCK_ROWS; n++)
    z[BLOCK_HERE + n * p->frame.pitch] = solved.row[n];
  return sums_of(column_dot(given, solved), 0, 0);
}

#endif
