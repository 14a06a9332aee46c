/* The file that --restart or --initial names, checked against the deck. Opening is collective. */
#ifndef TEALEAF_IO_FIELDS_START_FILE_H
#define TEALEAF_IO_FIELDS_START_FILE_H

#include "io/deck/deck.h"
#include "io/fields/field_format.h"

typedef struct StartFile StartFile;

/* Not collective. */
FileContents start_file_contents(Context *context, const char *path);

/* Both check every value in `tile`, and fail the run on a file that does not suit the problem.
 * `path` must outlive the result. */
StartFile *start_file_open_initial(Context *context, const char *path, const Problem *problem,
                                   Box tile);
StartFile *start_file_open_restart(Context *context, const char *path, const Problem *problem,
                                   Box tile);

/* NULL if TeaLeaf did not write the file. */
const FieldHeader *start_file_header(const StartFile *file);

/* Whether its checksum shows that nobody has edited its cells. */
bool start_file_is_intact(const StartFile *file);

/* Those of BODY_FIELDS that it gives. Beside a conductivity, a density that it lacks is 1. */
unsigned start_file_body(const StartFile *file);

CellSource start_file_cells(StartFile *file);

/* NULL is allowed. */
void start_file_close(StartFile *file);

#endif
