/* Each cell's shape and material, on the device. A cell has a label, and takes a property from the
 * material of that number, unless it has been given its own. Calls are collective unless they say
 * not. */
#ifndef TEALEAF_PHYSICS_BODY_H
#define TEALEAF_PHYSICS_BODY_H

#include "comms/collective.h"
#include "physics/loading.h"
#include "src/device/extremes.h"

typedef struct {
  const Problem *problem;
  const Grid *grid;
  BodyScales scales;
  const Material *materials;
  const Knot *knots;
  const Joint *joints;
  const double *widths;
  float *labels; /* NULL if all are 0 */
  double
      *own[CELL_FIELDS]; /* NULL where the materials give it, and for the energy and temperature */
  double *anchor;        /* NULL unless something depends on the temperature */
  bool has_outside;
  bool conductivity_varies, capacity_varies, source_varies; /* by a table */
} Body;

/* For the BODY_TAKES in a kernel's arguments. */
#define BODY_OF(body)                                                                              \
  .materials = (body)->materials, .knots = (body)->knots, .joints = (body)->joints,                \
  .widths = (body)->widths, .labels = (body)->labels, .densities = (body)->own[TEALEAF_DENSITY],   \
  .conductivities = (body)->own[TEALEAF_CONDUCTIVITY],                                             \
  .capacities = (body)->own[TEALEAF_CAPACITY], .sources = (body)->own[TEALEAF_SOURCE],             \
  .anchor = (body)->anchor, .scales = (body)->scales

/* Not collective. 1 << field, for each that a stored operator's cells must have values of their own
 * for. */
unsigned body_own_fields(const Origins *origins);

/* Not collective. Makes all but the fields, for a mesh in the grid's axes. */
Body body_create(const Problem *problem, const Mesh *mesh, const Grid *grid,
                 const Origins *origins);

/* Not collective. Makes the labels: the caller's if there are any, and otherwise the states'. A
 * material that is not to occur has a conductivity of -1 - its label. It spoils `scratch`. */
void body_load_labels(Body *body, const TealeafArray *given, const Extremes *extremes,
                      double *scratch);

/* Fills the halo of all that a face needs of a neighbour. */
void body_share(const Body *body, Transfer *halo);

/* Not collective. Adds factor times a Quantity to a box of a field on `grid`. A conductivity is
 * that along the user's x. */
void body_add(const Body *body, Quantity quantity, double factor, const Grid *grid, Box box,
              Element element, Buffer field);

/* The integrals over the body, for a mean cell of unit volume, that sum_quantity describes. */
typedef struct {
  double total, magnitude, moment;
} Integrals;
Integrals body_integrals(const Body *body, Quantity quantity, const double *u, double centre,
                         bool is_squared);

#endif
