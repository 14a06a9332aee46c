/* Reads the cells of a start file in bulk: a piece at a time, so that each is worked on while it is
 * in the cache, and by several threads where the file allows. No call is collective. */
#ifndef TEALEAF_IO_FIELDS_TILE_READER_H
#define TEALEAF_IO_FIELDS_TILE_READER_H

#include "io/fields/field_reader.h"

/* What one pass over all of a file's fields shows. A density that it lacks counts as 1. */
typedef struct {
  Checksums checksums; /* this tile's part; zeros unless TeaLeaf wrote the file */
  unsigned wrong;      /* 1 << field, for each with a value that is not allowed */
  bool product_overflows;
  /* Whether the temperature is not the density times the energy, to those digits. */
  bool differs_as_doubles, differs_as_singles;
} Survey;

Survey tile_survey(Context *context, const FieldReader *reader, Box tile);

/* Fills each of the CELL_FIELDS arrays that is not NULL, and checks nothing. The temperature comes
 * from the dataset `heat`; if that is the energy, there must be an array for the density. A density
 * that the file lacks is 1, and any other field 0. */
void tile_read(Context *context, const FieldReader *reader, TealeafField heat, Box box,
               double *const *fields);

bool values_are_allowed(TealeafField field, const double *values, int64_t count);

#endif
