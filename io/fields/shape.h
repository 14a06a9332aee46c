/* The shape of a file's fields is their cells along each axis, with 0 along z if they are 2D. */
#ifndef TEALEAF_IO_FIELDS_SHAPE_H
#define TEALEAF_IO_FIELDS_SHAPE_H

#include "physics/cell_source.h"
#include "physics/problem.h"

static inline Triple shape_of(const Mesh *mesh) {
  return (Triple){{mesh->x_cells, mesh->y_cells, mesh->z_cells}};
}

static inline int shape_axes(Triple shape) { return shape.along[Z] > 0 ? 3 : 2; }

static inline Box shape_cells(Triple shape) {
  return (Box){{0}, {shape.along[X], shape.along[Y], max_int(shape.along[Z], 1)}};
}

static inline bool shapes_equal(Triple a, Triple b) { return memcmp(&a, &b, sizeof a) == 0; }

/* The box's cell that lies `number` places into its array. */
Triple place_in_box(Box box, int64_t number);

typedef struct {
  char text[48];
} AxesText;

/* A shape or a cell's place, with x last as in an array's index. */
AxesText slowest_first(Triple numbers, int axes, const char *separator);

/* "14 x 11", with x first. */
AxesText shape_in_words(Triple shape);

#endif
