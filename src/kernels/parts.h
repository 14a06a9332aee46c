/* Finds the parts of a body that no face joins, by hooking and climbing trees as Shiloach and
 * Vishkin do. Cells race to write at a root, but any winner is a gain, and the host repeats each
 * kernel until nothing changes. So the result is the same on any model, and needs no atomics. */
#ifndef TEALEAF_SRC_KERNELS_PARTS_H
#define TEALEAF_SRC_KERNELS_PARTS_H

#include "src/kernels/operator.h"
#include "src/kernels/surface.h"

/* A part is named after its first cell's place in the mesh. But if it leaks to some surfaces, its
 * name is -1 - the number of the last. */

/* Both fields hold whole numbers. A root is an index into the fields. */
#define PARTS_TAKES(A)                                                                             \
  OPERATOR_TAKES(A) A(out, double, roots) A(out, double, names) A(value, Box, tile)

CELL_FUNCTION double face_on(Faces f, int side) {
  const double faces[2 * AXES] = {f.west, f.east, f.south, f.north, f.below, f.above};
  return faces[side];
}

#define start_parts_TAKES(A, REAL) PARTS_TAKES(A) A(value, Frame, mesh)
KERNEL(start_parts, Cell cell) {
  roots[cell.at] = (double)cell.at;
  names[cell.at] = (double)index_in(mesh, cell.i, cell.j, cell.k);
  return no_sums();
}

/* Visits a surface's cells, and gives its name to those that leak to it, unless theirs is lower.
 * Sum: those whose name is lower. */
#define name_leaking_cells_TAKES(A, REAL)                                                          \
  BODY_TAKES(A) A(value, Law, law) A(value, double, name) A(out, double, names)
KERNEL(name_leaking_cells, Cell cell) {
  const BodyView body = BODY_VIEW;
  if (surface_terms(&body, law, cell, AXES, 0).of[1] == 0)
    return no_sums();
  if (names[cell.at] > name)
    names[cell.at] = name;
  return sums_of(names[cell.at] < name, 0, 0);
}

/* Each of the next three sums the changes that it makes. */

/* Where a face within the tile joins two trees, the higher root is hung from the lower. */
#define join_roots_TAKES(A, REAL) PARTS_TAKES(A)
KERNEL(join_roots, Cell cell) {
  const Faces f = faces_of(cell, OPERATOR);
  double changes = 0;
  for (int axis = 0; axis < AXES; axis++) {
    if (place_along(cell, axis) == tile.lo[axis] || face_on(f, 2 * axis) == 0)
      continue;
    const double own = roots[cell.at], other = roots[beyond(cell, 2 * axis).at];
    if (own != other)
      roots[(Index)(own > other ? own : other)] = own > other ? other : own;
    changes += own != other;
  }
  return sums_of(changes, 0, 0);
}

/* A cell climbs towards its root, and takes the name there if that is lower than its own. */
#define climb_to_roots_TAKES(A, REAL) PARTS_TAKES(A)
KERNEL(climb_to_roots, Cell cell) {
  enum { MOST_STEPS = 16 };
  Index root = (Index)roots[cell.at];
  for (int n = 0; n < MOST_STEPS && (Index)roots[root] != root; n++)
    root = (Index)roots[root];
  roots[cell.at] = (double)root;
  if (names[root] < names[cell.at])
    names[cell.at] = names[root];
  return sums_of((Index)roots[root] != root, 0, 0);
}

/* A cell gives its root the lowest name that it or a neighbour has, the halo's included. */
#define offer_names_TAKES(A, REAL) PARTS_TAKES(A)
KERNEL(offer_names, Cell cell) {
  const Faces f = faces_of(cell, OPERATOR);
  const Index root = (Index)roots[cell.at];
  double lowest = names[cell.at];
  for (int side = 0; side < 2 * AXES; side++)
    if (face_on(f, side) > 0 && names[beyond(cell, side).at] < lowest)
      lowest = names[beyond(cell, side).at];
  const bool is_lower = lowest < names[root];
  if (is_lower)
    names[root] = lowest;
  return sums_of(is_lower, 0, 0);
}

/* Marks the cells that no temperature reaches; or with `pins`, pins the first cell of each such
 * part that has a face. Sums, over all those cells: 1; the heat that enters them, which is in b;
 * and, if they are marooned, the differences in u across their faces. Only those that need a mean
 * keep a name. */
#define maroon_cells_TAKES(A, REAL)                                                                \
  OPERATOR_TAKES(A)                                                                                \
  A(out, double, names)                                                                            \
  A(in, double, b) A(in, double, u) A(out, float, labels) A(value, int, pins) A(value, Frame, mesh)
KERNEL(maroon_cells, Cell cell) {
  const double name = names[cell.at];
  const Faces f = faces_of(cell, OPERATOR);
  if (diagonal(f) == f.mass)
    names[cell.at] = -1;
  if (name < 0 || f.mass > 0) /* then it leaks, or is outside */
    return no_sums();
  double unevenness = 0;
  if (pins && diagonal(f) > 0) {
    labels[cell.at] += name == (double)index_in(mesh, cell.i, cell.j, cell.k) ? 0.5F : 0;
  } else {
    labels[cell.at] = -1 - labels[cell.at];
    for (int side = 0; side < 2 * AXES; side++)
      unevenness += face_on(f, side) > 0 ? fabs(u[beyond(cell, side).at] - u[cell.at]) : 0;
  }
  return sums_of(1, fabs(b[cell.at]), unevenness);
}

#define unmark_cells_TAKES(A, REAL) A(out, float, labels)
KERNEL(unmark_cells, Cell cell) {
  const int label = (int)labels[cell.at];
  labels[cell.at] = (float)(label < 0 ? -1 - label : label);
  return no_sums();
}

#endif
