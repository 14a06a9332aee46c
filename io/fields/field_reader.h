/* Reads a field file, ours or one that a user wrote. Each rank reads for itself; no call is
 * collective. A file that cannot be read fails the run as bad input. */
#ifndef TEALEAF_IO_FIELDS_FIELD_READER_H
#define TEALEAF_IO_FIELDS_FIELD_READER_H

#include "io/fields/checksum.h"

typedef struct FieldReader FieldReader;

/* The file has at least one field, and all of its fields have one shape. `path` must outlive the
 * reader. */
FieldReader *field_reader_open(Context *context, const char *path);
void field_reader_close(FieldReader *reader);

/* For a file that starts a run, so that nothing in it is dropped in silence. It takes up materials
 * that were added to a file of format 1, refuses a dataset that is a misnamed field, and notes any
 * other that has the fields' shape. */
void field_reader_open_all(FieldReader *reader);

Triple field_reader_shape(const FieldReader *reader);
unsigned field_reader_fields(const FieldReader *reader);
bool field_reader_has(const FieldReader *reader, TealeafField field);

/* NULL if TeaLeaf did not write the file. */
const FieldHeader *field_reader_header(const FieldReader *reader);

/* As the file gives it, or NULL. */
const uint64_t *field_reader_checksum(const FieldReader *reader, ChecksumKind kind);

/* Fills a row-major array. */
void field_reader_read(const FieldReader *reader, TealeafField field, Box box, double *values);

/* Where the fields lie in the file as arrays of doubles, and the box's rows are long enough, they
 * can be read without HDF5. Any thread may do that. It returns false rather than fail. */
bool field_reader_suits_direct_reads(const FieldReader *reader, Box box);
bool field_reader_read_directly(const FieldReader *reader, TealeafField field, Box box,
                                double *values);

/* Whether TeaLeaf wrote the file, and if so its header, without `fields`. It never fails. */
bool field_file_peek(const char *path, FieldHeader *header);

#endif
