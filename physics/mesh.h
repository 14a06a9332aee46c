/* The mesh that a deck describes: its cells, its extents, and what lies beyond its sides. */
#ifndef TEALEAF_PHYSICS_MESH_H
#define TEALEAF_PHYSICS_MESH_H

#include <stddef.h>

#include "physics/table.h"
#include "src/base/box.h"

/* Along either side; leaves room for halos and tiles within an int. */
enum { MOST_CELLS_ON_A_SIDE = 1 << 30 };

typedef enum { CONDUCTIVITY_RECIPROCAL_DENSITY, CONDUCTIVITY_DENSITY } Conductivity;

/* Of two cells' conductivities. The default is harmonic if the cells come with a conductivity. */
typedef enum { FACE_MEAN_AUTO, FACE_MEAN_ARITHMETIC, FACE_MEAN_HARMONIC } FaceMean;

/* A convective side has a transfer or an emissivity, and may have a flux too. A joined one is
 * periodic, in a mesh that has a drop. */
typedef enum { SIDE_INSULATED, SIDE_FIXED, SIDE_CONVECTIVE, SIDE_FLUX, SIDE_JOINED } SideKind;

/* Members that the kind does not use are zero. */
typedef struct {
  SideKind kind;
  Property temperature, transfer, flux, emissivity;
} Boundary;

static inline bool boundary_has_temperature(const Boundary *boundary) {
  return boundary->kind == SIDE_FIXED || boundary->kind == SIDE_CONVECTIVE;
}

typedef struct {
  int x_cells, y_cells, z_cells; /* z_cells is 0 in 2D, where zmin and zmax mean nothing */
  double xmin, ymin, zmin, xmax, ymax, zmax;
  const double *edges[AXES]; /* of the cells, along an axis where they are graded; otherwise NULL */
  double least_widths[AXES]; /* along such an axis */
  double timestep;
  Conductivity conductivity; /* of cells that come without one */
  FaceMean face_mean;
  bool periodic_x, periodic_y, periodic_z;
  double drops[AXES]; /* in temperature, over a period */
  Boundary boundaries[SIDES];
  bool is_steady;
} Mesh;

static inline int mesh_axes(const Mesh *mesh) { return mesh->z_cells > 0 ? 3 : 2; }

/* Where cells are graded, these are the means. */
static inline double mesh_dx(const Mesh *mesh) { return (mesh->xmax - mesh->xmin) / mesh->x_cells; }
static inline double mesh_dy(const Mesh *mesh) { return (mesh->ymax - mesh->ymin) / mesh->y_cells; }

/* A 2D mesh is one unit deep. */
static inline double mesh_dz(const Mesh *mesh) {
  return mesh->z_cells > 0 ? (mesh->zmax - mesh->zmin) / mesh->z_cells : 1;
}

static inline double mesh_cell_side(const Mesh *mesh, int axis) {
  return axis == X ? mesh_dx(mesh) : axis == Y ? mesh_dy(mesh) : mesh_dz(mesh);
}

static inline double mesh_cell_volume(const Mesh *mesh) {
  return mesh_dx(mesh) * mesh_dy(mesh) * mesh_dz(mesh);
}

static inline bool mesh_is_graded(const Mesh *mesh) {
  return mesh->edges[X] || mesh->edges[Y] || mesh->edges[Z];
}

/* Where a cell begins. */
static inline double mesh_edge(const Mesh *mesh, int axis, int cell) {
  const double origin = axis == X ? mesh->xmin : axis == Y ? mesh->ymin : mesh->zmin;
  return mesh->edges[axis] ? mesh->edges[axis][cell] : origin + cell * mesh_cell_side(mesh, axis);
}

static inline double mesh_width(const Mesh *mesh, int axis, int cell) {
  const double *edges = mesh->edges[axis];
  return edges ? edges[cell + 1] - edges[cell] : mesh_cell_side(mesh, axis);
}

/* Of a cell that comes without one. The same function turns it back into the density. */
static inline double mesh_conductivity(const Mesh *mesh, double density) {
  return mesh->conductivity == CONDUCTIVITY_DENSITY ? density : 1 / density;
}

static inline Box mesh_cells(const Mesh *mesh) {
  return (Box){{0}, {mesh->x_cells, mesh->y_cells, max_int(mesh->z_cells, 1)}};
}

/* A single cell's face with itself would carry nothing. */
static inline Triple mesh_wraps(const Mesh *mesh) {
  return (Triple){{mesh->periodic_x && mesh->x_cells > 1, mesh->periodic_y && mesh->y_cells > 1,
                   mesh->periodic_z && mesh->z_cells > 1}};
}

/* The same body, with x and the axis `swap` exchanged. */
static inline Mesh mesh_swapped(const Mesh *mesh, int swap) {
  Mesh swapped = *mesh;
#define SWAP(x, y, z)                                                                              \
  swapped.x = swap == Y ? mesh->y : swap == Z ? mesh->z : mesh->x;                                 \
  swapped.y = swap == Y ? mesh->x : mesh->y;                                                       \
  swapped.z = swap == Z ? mesh->x : mesh->z
  SWAP(x_cells, y_cells, z_cells);
  SWAP(xmin, ymin, zmin);
  SWAP(xmax, ymax, zmax);
  SWAP(edges[X], edges[Y], edges[Z]);
  SWAP(least_widths[X], least_widths[Y], least_widths[Z]);
  SWAP(drops[X], drops[Y], drops[Z]);
  SWAP(periodic_x, periodic_y, periodic_z);
#undef SWAP
  for (int side = 0; side < SIDES; side++)
    swapped.boundaries[side] = mesh->boundaries[side_swapped(side, swap)];
  return swapped;
}

static inline bool mesh_has_drop(const Mesh *mesh) {
  return mesh->drops[X] != 0 || mesh->drops[Y] != 0 || mesh->drops[Z] != 0;
}

static inline bool mesh_has_open_side(const Mesh *mesh) {
  for (int side = 0; side < SIDES; side++)
    if (mesh->boundaries[side].kind != SIDE_INSULATED)
      return true;
  return false;
}

#endif
