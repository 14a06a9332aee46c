/* Reads a field file, ours or one that a user wrote. Each rank reads for itself; no call is
 * collective. A file that cannot be read fails the run as bad input. */
#ifndef TEALEAF_IO_FIELDS_FIELD_READER_H
#define TEALEAF_IO_FIELDS_FIELD_READER_H

#include "io/fields/field_format.h"
#include "io/fields/shape.h"

typedef struct FieldReader FieldReader;

/* The file has at least one field, and all of its fields have one shape. `path` must outlive the
 * reader. */
FieldReader *field_reader_open(Context *context, const char *path);
void field_reader_close(FieldReader *reader);

/* To format 1, the materials' names are unknown ones, and ignored. This takes them up. */
void field_reader_open_materials(FieldReader *reader);

Triple field_reader_shape(const FieldReader *reader);
unsigned field_reader_fields(const FieldReader *reader);
bool field_reader_has(const FieldReader *reader, TealeafField field);

/* NULL if TeaLeaf did not write the file. */
const FieldHeader *field_reader_header(const FieldReader *reader);

/* What the file says that its cells add up to, or NULL. */
const uint64_t *field_reader_checksum(const FieldReader *reader);

/* Fills a row-major array. */
void field_reader_read(const FieldReader *reader, TealeafField field, Box box, double *values);

#endif
