/* The cells' fields, and a way to read them on the host, as from a file, a box at a time. */
#ifndef TEALEAF_PHYSICS_CELL_SOURCE_H
#define TEALEAF_PHYSICS_CELL_SOURCE_H

#include <float.h>
#include <string.h>

#include "include/tealeaf.h"
#include "src/base/box.h"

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

enum { CELL_FIELDS = TEALEAF_SOURCE + 1 };

static inline bool has_field(unsigned fields, TealeafField field) { return fields >> field & 1; }

/* What a field's values must be. */
typedef struct {
  double least;
  const char *words;
} Allowed;

#define ANY_FINITE_VALUE ((Allowed){-DBL_MAX, "finite"})

static inline Allowed allowed_in(TealeafField field) {
  if (field == TEALEAF_DENSITY || field == TEALEAF_CAPACITY)
    return (Allowed){DBL_MIN, "positive and finite"};
  return field == TEALEAF_CONDUCTIVITY ? (Allowed){0, "0 or more, and finite"} : ANY_FINITE_VALUE;
}

enum {
  ALL_FIELDS = (1 << CELL_FIELDS) - 1,
  NEEDED_FIELDS = 1 << TEALEAF_DENSITY | 1 << TEALEAF_TEMPERATURE,
  MATERIAL_FIELDS = 1 << TEALEAF_CONDUCTIVITY | 1 << TEALEAF_CAPACITY | 1 << TEALEAF_SOURCE
};

/* For a box that this rank owns, read() fills each of the CELL_FIELDS arrays
 * that is not NULL, and is not collective. It is never asked for the energy, or for a material that
 * it lacks. */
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

#endif
