/* The body as kernels see it: each cell's shape and material, and the faces between cells. */
#ifndef TEALEAF_SRC_KERNELS_BODY_H
#define TEALEAF_SRC_KERNELS_BODY_H

#include "src/kernels/arguments.h"
#include "src/kernels/table.h"

/* A number, or `count` of the body's knots. A table's number is its least value. */
typedef struct {
  double number, most;
  int first, count;
  int yields_to_cells; /* where each cell has been given a value of its own */
} Curve;

typedef struct {
  Curve conductivity[AXES], capacity; /* in temperature */
  Curve source;                       /* in time */
  double density;
  int is_outside;
  int first_contact, end_contact;
} Material;

/* With another material. */
typedef struct {
  double resistance;
  int label;
} Joint;

/* The rows of A are the cells' balances of heat, times `span`, over the volume of a mean cell. */
typedef struct {
  double mean_width[AXES];
  double span; /* of time, that a stage covers; 1 in a steady state */
  double time; /* at the stage's end */
  double unit; /* of the temperatures in fields */
  int axes, is_harmonic, is_steady;
  Triple cells, wraps;
  Triple first_width; /* where cell 0 is among the widths, or -1 if the axis is not graded */
} BodyScales;

/* A cell's label is the number of its material. It is held as a float, which fields and halos
 * know; without labels, all are 0. The next four fields are NULL, unless each cell has been given
 * its own value. Tables are read at the temperature in `anchor`, or give their least if it is NULL.
 */
#define BODY_TAKES(A)                                                                              \
  A(in, Material, materials)                                                                       \
  A(in, Knot, knots)                                                                               \
  A(in, Joint, joints)                                                                             \
  A(in, double, widths)                                                                            \
  A(in, float, labels)                                                                             \
  A(in, double, densities)                                                                         \
  A(in, double, conductivities)                                                                    \
  A(in, double, capacities)                                                                        \
  A(in, double, sources) A(in, double, anchor) A(value, BodyScales, scales)

typedef struct {
  GLOBAL const Material *materials;
  GLOBAL const Knot *knots;
  GLOBAL const Joint *joints;
  GLOBAL const double *widths; /* over the mean, from cell -1 to the one after the last */
  GLOBAL const float *labels;
  GLOBAL const double *densities, *conductivities, *capacities, *sources, *anchor;
  BodyScales scales;
} BodyView;
#define BODY_VIEW                                                                                  \
  {                                                                                                \
    materials, knots, joints, widths, labels, densities, conductivities, capacities, sources,      \
        anchor, scales                                                                             \
  }

/* ---- Geometry, relative to the mean cell's ---- */

CELL_FUNCTION int place_along(Cell cell, int axis) {
  return axis == X ? cell.i : axis == Y ? cell.j : cell.k;
}

CELL_FUNCTION double width_of(const BodyView *body, Cell cell, int axis) {
  const int first = body->scales.first_width.along[axis];
  return first < 0 ? 1 : body->widths[first + place_along(cell, axis)];
}

/* Of the faces across an axis. */
CELL_FUNCTION double area_of(const BodyView *body, Cell cell, int axis) {
  return width_of(body, cell, axis == X ? Y : X) * width_of(body, cell, axis == Z ? Y : Z);
}

CELL_FUNCTION double volume_of(const BodyView *body, Cell cell) {
  return width_of(body, cell, X) * area_of(body, cell, X);
}

CELL_FUNCTION Cell beyond(Cell cell, int side) { return moved(cell, side / 2, side % 2 ? 1 : -1); }

CELL_FUNCTION bool is_last_towards(const BodyView *body, Cell cell, int side) {
  return place_along(cell, side / 2) == (side % 2 ? body->scales.cells.along[side / 2] - 1 : 0);
}

CELL_FUNCTION bool has_neighbour(const BodyView *body, Cell cell, int side) {
  return body->scales.wraps.along[side / 2] || !is_last_towards(body, cell, side);
}

/* ---- Materials ---- */

/* In a steady run, a cell that no given temperature reaches is marooned. It is marked by holding
 * -1 - its label. Or one cell of its part is pinned, and holds its label and a half. */
CELL_FUNCTION int label_of(const BodyView *body, Cell cell) {
  const int label = body->labels ? (int)body->labels[cell.at] : 0;
  return label < 0 ? -1 - label : label;
}

CELL_FUNCTION GLOBAL const Material *material_of(const BodyView *body, Cell cell) {
  return body->materials + label_of(body, cell);
}

/* Such a cell keeps its temperature. Its row of A is that of the identity. */
CELL_FUNCTION bool is_inert(const BodyView *body, Cell cell) {
  return body->labels && (body->labels[cell.at] < 0 || material_of(body, cell)->is_outside);
}

CELL_FUNCTION bool is_pinned(const BodyView *body, Cell cell) {
  return body->labels && body->labels[cell.at] > (float)label_of(body, cell);
}

CELL_FUNCTION Knot curve_at(const BodyView *body, GLOBAL const Curve *curve, double x) {
  return knot_at(body->knots + curve->first, curve->count, x);
}

CELL_FUNCTION double plain_value(GLOBAL const Curve *curve, GLOBAL const double *own, Cell cell) {
  return own && curve->yields_to_cells ? own[cell.at] : curve->number;
}

CELL_FUNCTION double at_anchor(const BodyView *body, GLOBAL const Curve *curve,
                               GLOBAL const double *own, Cell cell) {
  return curve->count && body->anchor
             ? curve_at(body, curve, body->scales.unit * body->anchor[cell.at]).value
             : plain_value(curve, own, cell);
}

CELL_FUNCTION double conductivity_of(const BodyView *body, Cell cell, int axis) {
  return at_anchor(body, material_of(body, cell)->conductivity + axis, body->conductivities, cell);
}

CELL_FUNCTION double capacity_of(const BodyView *body, Cell cell) {
  return at_anchor(body, &material_of(body, cell)->capacity, body->capacities, cell);
}

CELL_FUNCTION double source_of(const BodyView *body, Cell cell) {
  GLOBAL const Curve *source = &material_of(body, cell)->source;
  return source->count ? curve_at(body, source, body->scales.time).value
                       : plain_value(source, body->sources, cell);
}

/* The heat that a unit volume takes to warm from one temperature to another. */
CELL_FUNCTION double heat_between(const BodyView *body, Cell cell, double from, double to) {
  GLOBAL const Curve *capacity = &material_of(body, cell)->capacity;
  const double unit = body->scales.unit;
  if (!capacity->count)
    return plain_value(capacity, body->capacities, cell) * (to - from);
  return (curve_at(body, capacity, unit * to).integral -
          curve_at(body, capacity, unit * from).integral) /
         unit;
}

/* A cell's mass, but for its leaks. */
CELL_FUNCTION double storage_of(const BodyView *body, Cell cell) {
  if (is_inert(body, cell))
    return 1;
  return body->scales.is_steady ? 0 : volume_of(body, cell) * capacity_of(body, cell);
}

/* ---- Faces ---- */

CELL_FUNCTION double contact_between(const BodyView *body, Cell cell, Cell next) {
  GLOBAL const Material *material = material_of(body, cell);
  for (int n = material->first_contact; n < material->end_contact; n++)
    if (body->joints[n].label == label_of(body, next))
      return body->joints[n].resistance;
  return 0;
}

/* The conductivity that would give a face of a mean cell the conductance of this one: two half
 * cells and their contact, in series. */
CELL_FUNCTION double face_conductivity(const BodyView *body, Cell cell, int side) {
  const int axis = side / 2;
  const Cell next = beyond(cell, side);
  if (!has_neighbour(body, cell, side) || is_inert(body, cell) || is_inert(body, next))
    return 0;
  const double own = conductivity_of(body, cell, axis), other = conductivity_of(body, next, axis);
  const double own_width = width_of(body, cell, axis), other_width = width_of(body, next, axis);
  if (body->scales.is_harmonic ? own == 0 || other == 0 : own + other == 0)
    return 0;
  const double halves = body->scales.is_harmonic ? (own_width / own + other_width / other) / 2
                                                 : (own_width + other_width) / (own + other);
  return area_of(body, cell, axis) /
         (halves + contact_between(body, cell, next) / body->scales.mean_width[axis]);
}

#endif
