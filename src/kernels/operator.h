/* The operator A. A row of A is a cell's mass and its faces.
 *
 * The plain operator has a mass of 1, and makes its faces from the conductivity c. Just outside the
 * domain, c is minus that of the cell inside. The face between them then has k = 0 exactly, and no
 * kernel needs to know where the boundary is. Other fields are 0 out there.
 *
 * A STORED one reads each cell's mass and its three upper faces, which are 0 on the boundary. What
 * leaks through a surface is part of the mass. */
#ifndef TEALEAF_SRC_KERNELS_OPERATOR_H
#define TEALEAF_SRC_KERNELS_OPERATOR_H

#include "src/kernels/arguments.h"

/* dt / 2h^2 */
typedef struct {
  double along[AXES];
} Weights;

/* The first arguments of a kernel that applies A, and their names, to pass on to faces_of(). */
#define OPERATOR_TAKES(A)                                                                          \
  A(in, double, c)                                                                                 \
  A(in, double, kx)                                                                                \
  A(in, double, ky) A(in, double, kz) A(in, double, mass) A(value, Weights, weights)
#define OPERATOR c, kx, ky, kz, mass, weights

/* A row of A. */
typedef struct {
  int variant;
  double mass, west, east, south, north, below, above;
} Faces;

/* A field's values on the five or seven points. */
typedef struct {
  double centre, west, east, south, north, below, above;
} Star;

/* How far apart planes lie. In 2D a cell is its own neighbour along z. */
CELL_FUNCTION Index z_stride(Cell cell) { return cell.variant & THREE_D ? cell.frame.plane : 0; }

CELL_FUNCTION Star star_of(Cell cell, READS(double) v) {
  const Index at = cell.at, row = cell.frame.pitch, plane = z_stride(cell);
  Star star = {v[at], v[at - 1], v[at + 1], v[at - row], v[at + row], v[at - plane], v[at + plane]};
  return star;
}

/* Initialises a Star with value(cell, ..., offset), for the offset to each of its points. */
#define STAR_OF(value, cell, ...)                                                                  \
  {                                                                                                \
    value(cell, __VA_ARGS__, 0), value(cell, __VA_ARGS__, -1), value(cell, __VA_ARGS__, 1),        \
        value(cell, __VA_ARGS__, -(cell).frame.pitch),                                             \
        value(cell, __VA_ARGS__, (cell).frame.pitch), value(cell, __VA_ARGS__, -z_stride(cell)),   \
        value(cell, __VA_ARGS__, z_stride(cell))                                                   \
  }

/* The star of a * v + b * w. */
CELL_FUNCTION Star star_combined(double a, Star v, double b, Star w) {
  Star star = {FMA(b, w.centre, a * v.centre), FMA(b, w.west, a * v.west),
               FMA(b, w.east, a * v.east),     FMA(b, w.south, a * v.south),
               FMA(b, w.north, a * v.north),   FMA(b, w.below, a * v.below),
               FMA(b, w.above, a * v.above)};
  return star;
}

CELL_FUNCTION Faces stored_faces_of(Cell cell OPERATOR_TAKES(AS_PARAMETER)) {
  const Index at = cell.at;
  Faces faces = {cell.variant,
                 cell.variant & STORED ? mass[at] : 1,
                 kx[at - 1],
                 kx[at],
                 ky[at - cell.frame.pitch],
                 ky[at],
                 0,
                 0};
  if (cell.variant & THREE_D) {
    faces.below = kz[at - cell.frame.plane];
    faces.above = kz[at];
  }
  return faces;
}

CELL_FUNCTION Faces faces_of(Cell cell OPERATOR_TAKES(AS_PARAMETER)) {
  if (cell.variant & STORED)
    return stored_faces_of(cell, OPERATOR);
  const Star near = star_of(cell, c);
  Faces faces = {cell.variant,
                 1,
                 weights.along[X] * (near.centre + near.west),
                 weights.along[X] * (near.centre + near.east),
                 weights.along[Y] * (near.centre + near.south),
                 weights.along[Y] * (near.centre + near.north),
                 cell.variant & THREE_D ? weights.along[Z] * (near.centre + near.below) : 0,
                 cell.variant & THREE_D ? weights.along[Z] * (near.centre + near.above) : 0};
  return faces;
}

/* fabs keeps it from 0 outside the domain. */
CELL_FUNCTION double diagonal(Faces f) {
  double flat = f.west + f.east + f.south + f.north;
  return f.mass + fabs(f.variant & THREE_D ? flat + f.below + f.above : flat);
}

/* A v, less its mass term. Differences keep it exact for a uniform field, however large k is. */
CELL_FUNCTION double outflow(Faces f, Star v) {
  double flow = FMA(f.east, v.centre - v.east, f.west * (v.centre - v.west));
  flow = FMA(f.north, v.centre - v.north, FMA(f.south, v.centre - v.south, flow));
  if (f.variant & THREE_D)
    flow = FMA(f.above, v.centre - v.above, FMA(f.below, v.centre - v.below, flow));
  return flow;
}

CELL_FUNCTION double applied(Faces f, Star v) { return f.mass * v.centre + outflow(f, v); }

/* One cell's share of u.Av. It needs only forward neighbours, and for v.Av it cannot cancel. */
CELL_FUNCTION double joint_energy(Faces f, Star u, Star v) {
  double flat = FMA(f.east * (u.centre - u.east), v.centre - v.east, f.mass * u.centre * v.centre);
  flat = FMA(f.north * (u.centre - u.north), v.centre - v.north, flat);
  return f.variant & THREE_D ? FMA(f.above * (u.centre - u.above), v.centre - v.above, flat) : flat;
}

CELL_FUNCTION double energy(Faces f, double centre, double east, double north, double above) {
  const Star v = {centre, 0, east, 0, north, 0, above};
  return joint_energy(f, v, v);
}

/* Visits cells just outside the domain, and gives the plain operator's face between a k of 0. */
#define close_boundary_TAKES(A, REAL) A(out, double, c) A(value, Index, inwards)
KERNEL(close_boundary, Cell cell) {
  c[cell.at] = -c[cell.at + inwards];
  return no_sums();
}

#endif
