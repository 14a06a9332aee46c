/* Writes one HDF5 file for the whole mesh, from any number of ranks. */
#ifndef TEALEAF_IO_FIELD_WRITER_H
#define TEALEAF_IO_FIELD_WRITER_H

#include "io/checkpoint_name.h"
#include "io/field_format.h"

/* A little more than the file will take. */
double field_file_bytes(const Mesh *mesh);

/* Collective. What was at `path` stays whole until the new file is whole and on the disk. */
void field_file_write(const char *path, FieldHeader header, Box tile, CellSource cells);

/* Likewise. `name` is used on rank 0. */
void checkpoint_write(CheckpointName *name, FieldHeader header, Box tile, CellSource cells);

#endif
