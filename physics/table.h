/* A deck's tables, and the numbers that may follow one. */
#ifndef TEALEAF_PHYSICS_TABLE_H
#define TEALEAF_PHYSICS_TABLE_H

#include "src/base/range.h"
#include "src/kernels/table.h"

typedef struct {
  const char *name;
  const char *path; /* of the file that it was read from, or NULL */
  Knot *knots;      /* in order; two at one place are a jump */
  int count;
  TealeafRange range; /* of its values */
  bool is_in_time;    /* some side or source follows it */
} Table;

typedef struct {
  double number;      /* 0 if there is a table */
  const Table *table; /* or NULL */
} Property;

static inline double property_at(Property property, double x) {
  const Table *table = property.table;
  return table ? knot_at(table->knots, table->count, x).value : property.number;
}

static inline TealeafRange property_range(Property property) {
  return property.table ? property.table->range : (TealeafRange){property.number, property.number};
}

static inline bool property_is_zero(Property property) {
  return !property.table && property.number == 0;
}

#endif
