/* What a field file holds: a dump, a frame and a checkpoint are the same thing. docs/files.md
 * describes the format, and every later release must read it. */
#ifndef TEALEAF_IO_FIELDS_FIELD_FORMAT_H
#define TEALEAF_IO_FIELDS_FIELD_FORMAT_H

#include "physics/problem.h"
#include "src/base/context.h"

enum { NEWEST_FIELD_FORMAT = 3 };

/* Those that every dump has. The rest are the materials. */
enum { BASIC_FIELDS = 1 << TEALEAF_DENSITY | 1 << TEALEAF_ENERGY | 1 << TEALEAF_TEMPERATURE };

/* Those that no step changes. */
enum { BODY_FIELDS = 1 << TEALEAF_DENSITY | MATERIAL_FIELDS };

static inline const char *dataset_name(TealeafField field) {
  static const char *const NAMES[CELL_FIELDS] = {"density",      "energy",   "temperature",
                                                 "conductivity", "capacity", "source"};
  return NAMES[field];
}

static inline const char *edges_name(int axis) {
  return axis == X ? "x_edges" : axis == Y ? "y_edges" : "z_edges";
}

/* A byte for each cell: 0 in the body, and outside it the value by which VTK hides a cell. */
#define OUTSIDE_DATASET "outside"
enum { HIDDEN_CELL = 32 };

typedef struct {
  int version;
  const Problem *with_outside; /* in a header to be written, if its states leave cells outside */
  Mesh mesh;
  unsigned fields;   /* 1 << field, for each dataset */
  unsigned imported; /* likewise, for those of BODY_FIELDS that no deck painted */
  TealeafState state;
  uint64_t edges_id;    /* 0 unless the cells are graded */
  TealeafRange range;   /* NaN if the file has none */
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
