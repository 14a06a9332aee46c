/* One rank's tile of a mesh, with room for halos, and the fields that live on it. */
#ifndef TEALEAF_SRC_DEVICE_GRID_H
#define TEALEAF_SRC_DEVICE_GRID_H

#include <string.h>

#include "src/base/box.h"
#include "src/device/launch.h"

/* A field's type, which is also the variant of a TYPED_KERNEL that works on it. */
typedef enum { DOUBLES = 0, FLOATS = IN_FLOATS } Element;

static inline size_t element_bytes(Element element) {
  return element == FLOATS ? sizeof(float) : sizeof(double);
}

typedef struct {
  Context *context;
  Box mesh, tile;
  Triple wraps;          /* 1 along an axis whose ends join */
  int swap;              /* the user's axis that has changed places with x; usually X itself */
  Parameters parameters; /* what every launch on this grid starts from; its box is the tile */
} Grid;

/* Cell n of a box, as a user would index it: [y, x] or [z, y, x]. */
typedef struct {
  char text[48];
} CellName;
CellName cell_name(Box box, int64_t n, int axes);

/* The axis that should change places with x. Kernels work along rows, which must not be short. */
int axis_for_rows(Box mesh);

/* Whether the margins that tuned kernels need would take several times the room of its cells. */
bool mesh_is_thin(Box mesh, int axes);

/* Along the first `axes`, fields reach one cell further than `halo`. For portable kernels, a mesh
 * of one row or one plane has a stride of 0 in place of margins there: a cell is its own neighbour.
 */
Grid grid_create(Context *context, Box mesh, Triple wraps, Box tile, int axes, int halo);

/* The tile, in the user's axes. */
static inline Box grid_users_tile(const Grid *grid) { return box_swapped(grid->tile, grid->swap); }

/* The tile and the cells of the mesh, or of its images, within `margin` of it. */
Box grid_around(const Grid *grid, int margin);

/* LAUNCH(grid, jacobi, variant, .x = ..., .b = ...) is a launch of that kernel on the tile. The
 * compiler checks the names and types against jacobi_TAKES. A field of REALs may be any Buffer. */
#define LAUNCH(grid, ...) LAUNCH_WITH((grid)->parameters, __VA_ARGS__)

double field_bytes(const Grid *grid, Element element);

/* Cleared. A field is the device's: the host never looks behind a `double *` that holds one. */
Buffer field_create(const Grid *grid, Element element);
void field_clear(const Grid *grid, Element element, Buffer field);

/* On the tile: to = factor * from, and v = factor * v + shift. */
void field_copy(const Grid *grid, Element element, Buffer to, double factor, const double *from);
void field_rescale(const Grid *grid, double *v, double factor, double shift);

/* On the tile, between two grids that differ only in the depth of their halos. */
void field_copy_between(const Grid *grid, double *to, const Grid *from_grid, const double *from);

#endif
