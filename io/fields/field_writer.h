/* Writes one HDF5 file for the whole mesh, from any number of ranks. */
#ifndef TEALEAF_IO_FIELDS_FIELD_WRITER_H
#define TEALEAF_IO_FIELDS_FIELD_WRITER_H

#include "io/fields/checkpoint_name.h"
#include "io/fields/field_format.h"

/* A little more than the file will take. */
double field_file_bytes(const FieldHeader *header);

/* Collective. What was at `path` stays whole until the new file is whole and on the disk. */
void field_file_write(const char *path, Snapshot snapshot);

/* Likewise. `name` is used on rank 0. */
void checkpoint_write(CheckpointName *name, Snapshot snapshot);

#endif
