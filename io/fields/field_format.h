/* What a field file holds: a dump, a frame and a checkpoint are the same thing. docs/files.md
 * describes the format, and every later release must read it. */
#ifndef TEALEAF_IO_FIELDS_FIELD_FORMAT_H
#define TEALEAF_IO_FIELDS_FIELD_FORMAT_H

#include "src/context.h"
#include "src/settings.h"

enum { FIELD_FORMAT_VERSION = 1 };

typedef enum { CELL_DENSITY, CELL_ENERGY, CELL_TEMPERATURE, CELL_FIELD_COUNT } CellField;

static inline const char *cell_field_name(CellField field) {
  static const char *const NAMES[] = {"density", "energy", "temperature"};
  return NAMES[field];
}

typedef struct {
  Mesh mesh;
  TealeafState state;
  uint64_t problem_id;  /* 0 if the cells do not come from a deck's states alone */
  uint64_t spectrum_id; /* of the settings under which the eigenvalues hold */
} FieldHeader;

/* What the ranks write together. */
typedef struct {
  Context *context;
  FieldHeader header;
  Box tile;
  CellSource cells;
} Snapshot;

#endif
