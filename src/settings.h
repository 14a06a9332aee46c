/* What the solvers need to know of a deck. */
#ifndef TEALEAF_SRC_SETTINGS_H
#define TEALEAF_SRC_SETTINGS_H

#include <string.h>

#include "include/tealeaf.h"
#include "src/box.h"

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "the guards against values that are not finite need -fno-fast-math after -Ofast"
#endif

/* Along either side; leaves room for halos and tiles within an int. */
enum { MOST_CELLS_ON_A_SIDE = 1 << 30 };

typedef enum { CONDUCTIVITY_RECIPROCAL_DENSITY, CONDUCTIVITY_DENSITY } Conductivity;

/* Of two cells' conductivities. The default is harmonic if the cells come with a conductivity. */
typedef enum { FACE_MEAN_AUTO, FACE_MEAN_ARITHMETIC, FACE_MEAN_HARMONIC } FaceMean;

typedef enum { SIDE_INSULATED, SIDE_FIXED, SIDE_CONVECTIVE, SIDE_FLUX } SideKind;

/* Members that the kind does not use are zero. */
typedef struct {
  SideKind kind;
  double temperature, transfer, flux;
} Boundary;

static inline bool boundary_has_temperature(const Boundary *boundary) {
  return boundary->kind == SIDE_FIXED || boundary->kind == SIDE_CONVECTIVE;
}

/* Side 2 * axis is the lower one along that axis, and the next is the upper. */
enum { SIDES = 2 * AXES };

typedef struct {
  int x_cells, y_cells, z_cells; /* z_cells is 0 in 2D, where zmin and zmax mean nothing */
  double xmin, ymin, zmin, xmax, ymax, zmax;
  double timestep;
  Conductivity conductivity; /* of cells that come without one */
  FaceMean face_mean;
  bool periodic_x, periodic_y, periodic_z;
  Boundary boundaries[SIDES];
  bool is_steady;
} Mesh;

static inline int mesh_axes(const Mesh *mesh) { return mesh->z_cells > 0 ? 3 : 2; }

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

static inline Box mesh_cells(const Mesh *mesh) {
  return (Box){{0}, {mesh->x_cells, mesh->y_cells, max_int(mesh->z_cells, 1)}};
}

/* A single cell's face with itself would carry nothing. */
static inline Triple mesh_wraps(const Mesh *mesh) {
  return (Triple){{mesh->periodic_x && mesh->x_cells > 1, mesh->periodic_y && mesh->y_cells > 1,
                   mesh->periodic_z && mesh->z_cells > 1}};
}

static inline bool mesh_has_open_side(const Mesh *mesh) {
  for (int side = 0; side < SIDES; side++)
    if (mesh->boundaries[side].kind != SIDE_INSULATED)
      return true;
  return false;
}

/* If they do not, and there is no source, no heat flows in a steady state. */
static inline bool mesh_sides_drive_heat(const Mesh *mesh) {
  const Boundary *first = NULL;
  for (const Boundary *side = mesh->boundaries; side < mesh->boundaries + SIDES; side++) {
    if (!first && boundary_has_temperature(side))
      first = side;
    if (side->flux != 0 ||
        (boundary_has_temperature(side) && side->temperature != first->temperature))
      return true;
  }
  return false;
}

/* Kernels cannot include the public header, so there are two types for one layout. */
static inline Box box_from(TealeafBox given) {
  Box box;
  memcpy(&box, &given, sizeof box);
  return box;
}

static inline TealeafBox box_for_caller(Box box) {
  TealeafBox given;
  memcpy(&given, &box, sizeof given);
  return given;
}

typedef enum {
  SOLVER_JACOBI,
  SOLVER_CG,
  SOLVER_CHEBYSHEV,
  SOLVER_PPCG,
  SOLVER_MULTIGRID
} SolverKind;
typedef enum {
  PRECONDITIONER_NONE,
  PRECONDITIONER_DIAGONAL,
  PRECONDITIONER_BLOCK,
  PRECONDITIONER_COUNT
} PreconditionerKind;
typedef enum { STOP_RELATIVE, STOP_ABSOLUTE } StopRule;
typedef enum { HANDOVER_REFERENCE, HANDOVER_BRISTOL } Handover; /* whose rule ends the presteps */
typedef enum { CG_FORM_AUTO, CG_FORM_CLASSIC, CG_FORM_ONE_PASS, CG_FORM_TWO_STEP } CgForm;
typedef enum { PRECISION_AUTO, PRECISION_SINGLE, PRECISION_DOUBLE } Precision;
typedef enum { LEVELS_AUTO, LEVELS_BLOCKS, LEVELS_AGGREGATES } Levels;
typedef enum { OVERLAP_AUTO, OVERLAP_ALWAYS, OVERLAP_NEVER } Overlap;

typedef struct {
  SolverKind solver;
  PreconditionerKind preconditioner;
  StopRule stop;
  double eps;
  int max_iterations;
  bool limit_is_soft;    /* a step that reaches max_iterations may go on until it is right */
  bool fixed_iterations; /* every step takes max_iterations, whatever eps says */
  CgForm cg_form;
  Handover handover;
  int presteps;
  double epslim;
  bool errswitch;
  int inner_steps;
  int halo_depth; /* 0 leaves it to the solver */
  Overlap overlap;
  Precision cycle_precision;
  Levels levels;
  bool is_reproducible;
} SolverSettings;

enum { CELL_FIELDS = TEALEAF_SOURCE + 1 };

static inline bool has_field(unsigned fields, TealeafField field) { return fields >> field & 1; }

enum { MATERIAL_FIELDS = 1 << TEALEAF_CONDUCTIVITY | 1 << TEALEAF_CAPACITY | 1 << TEALEAF_SOURCE };

/* Where cells come from. For a box that this rank owns, read() fills each of the CELL_FIELDS arrays
 * that is not NULL, and is not collective. It is never asked for the energy, or for a material that
 * it lacks. The simulation may not keep the density, so whoever writes it out reads it here again.
 */
typedef struct {
  void (*read)(void *self, Box box, double *const *fields);
  void *self;
  unsigned materials; /* 1 << field, for each of conductivity, capacity and source that it has */
} CellSource;

/* Reads only those of `fields` whose bit is in `wanted`. */
static inline void cells_read_some(CellSource cells, unsigned wanted, Box box,
                                   double *const *fields) {
  double *some[CELL_FIELDS];
  bool has_any = false;
  for (int field = 0; field < CELL_FIELDS; field++) {
    some[field] = has_field(wanted, field) ? fields[field] : NULL;
    has_any |= some[field] != NULL;
  }
  if (has_any)
    cells.read(cells.self, box, some);
}

/* Bounds on the spectrum, which Chebyshev and PPCG carry from step to step. Zero until known. */
typedef struct {
  double lowest, highest;
} Spectrum;

#endif
