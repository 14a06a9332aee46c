/* The file that --restart or --initial names, held against the deck. Opening is collective. */
#ifndef TEALEAF_IO_FIELDS_START_FILE_H
#define TEALEAF_IO_FIELDS_START_FILE_H

#include "io/fields/field_format.h"

typedef struct StartFile StartFile;

/* The cells along each axis of the file's fields, with 0 along z if they are 2D. Not collective. */
Triple start_file_shape(Context *context, const char *path);

/* Both check every value in `tile`, and fail the run on a file that does not suit the mesh. A
 * restart also gives the file's header. `path` must outlive the result. */
StartFile *start_file_open_initial(Context *context, const char *path, const Mesh *mesh, Box tile);
StartFile *start_file_open_restart(Context *context, const char *path, const Mesh *mesh, Box tile,
                                   FieldHeader *header);

CellSource start_file_cells(StartFile *file);

/* Keeps the density and materials in memory and lets go of the file, which may be replaced or
 * edited during the run. From then on the cells have no temperature. */
void start_file_release(StartFile *file);

#endif
