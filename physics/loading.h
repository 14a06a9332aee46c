/* Fills fields on the device with the cells' first values, and checks them. Nothing here is
 * collective. */
#ifndef TEALEAF_PHYSICS_LOADING_H
#define TEALEAF_PHYSICS_LOADING_H

#include "physics/problem.h"
#include "src/base/range.h"
#include "src/device/grid.h"

typedef enum {
  FROM_NOWHERE,
  FROM_DECK,
  FROM_NUMBER,
  FROM_ARRAY,
  FROM_SOURCE,
  FROM_BEFORE /* the field holds it already */
} OriginKind;

/* Where one field comes from. */
typedef struct {
  OriginKind kind;
  double number;
  TealeafArray array; /* for the tile */
} Origin;

/* From nowhere, the density and the capacity are 1, the conductivity follows from the density, the
 * temperature from the energy if there is one, and the rest are 0. */
typedef struct {
  Origin of[CELL_FIELDS];
  const Problem *deck;
  CellSource source;
  const TealeafArray *labels; /* in place of those that the deck would paint, or NULL */
} Origins;

/* 1 << field, for each that comes from somewhere. */
unsigned origins_fields(const Origins *origins);

/* Fills the tile of each of the CELL_FIELDS fields that is not NULL, and finds its range. There
 * must be a temperature, and no energy. The deck paints only the density and the temperature. */
void load_cells(const Mesh *mesh, const Origins *origins, const Grid *grid, double *const *fields,
                TealeafRange *ranges);

/* Fails if a value of the band is not allowed. */
void require_values(const Grid *grid, int axes, const double *field, Box band, const char *name,
                    Allowed allowed);

/* Where a field is neither given nor kept. */
static inline double usual_value(TealeafField field) {
  return field == TEALEAF_DENSITY || field == TEALEAF_CAPACITY;
}

#endif
