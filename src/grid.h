/* One rank's tile of a mesh, with room for halos, and the fields that live on it. */
#ifndef TEALEAF_SRC_GRID_H
#define TEALEAF_SRC_GRID_H

#include "src/box.h"
#include "src/device.h"

typedef enum { FLOATS, DOUBLES } Element;

static inline size_t element_bytes(Element element) {
  return element == FLOATS ? sizeof(float) : sizeof(double);
}

/* TYPED_KERNEL(clear, DOUBLES) is KERNEL_clear_double. */
#define TYPED_KERNEL(name, element)                                                                \
  ((element) == FLOATS ? KERNEL_##name##_float : KERNEL_##name##_double)

typedef struct {
  Box mesh, tile;
  Parameters parameters; /* what every launch on this grid starts from; its box is the tile */
} Grid;

/* Fields reach one cell further than `halo`, and columns that are multiples of 16 are aligned. */
Grid grid_create(Box mesh, Box tile, int halo);

/* The tile and the cells of the mesh within `margin` of it. */
Box grid_around(const Grid *grid, int margin);

#define LAUNCH_ON(grid, id, ...)                                                                   \
  ((Launch){.kernel = (id), .parameters = (grid)->parameters, .fields = {__VA_ARGS__}})

void launch_over(Launch launch, Box box);

double field_bytes(const Grid *grid, Element element);

/* Cleared, and released by memory_release_all(). */
Buffer field_create(const Grid *grid, Element element);
void field_clear(const Grid *grid, Element element, Buffer field);

/* to = factor * from, on the tile. `from` holds doubles. */
void field_copy(const Grid *grid, Element element, Buffer to, double factor, Buffer from);

/* Between a field of doubles and a row-major array, for whole rows of the tile. Writing clears
 * those rows' halos. */
void field_write(const Grid *grid, Buffer field, Box rows, const double *values);
void field_read(const Grid *grid, Buffer field, Box rows, double *values);

#endif
