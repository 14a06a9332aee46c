/* Temporary files, which are renamed once they are complete. Each is named after the process that
 * writes it, so that runs in one folder never share one, and so that those of a dead run can be
 * recognised. */
#ifndef TEALEAF_IO_FIELDS_PARTIAL_FILE_H
#define TEALEAF_IO_FIELDS_PARTIAL_FILE_H

#include "src/base/context.h"

typedef struct {
  uint64_t host; /* within which process numbers are unique */
  long process;
} Author;

Author this_author(void);

/* The caller releases it. `purpose` tells one author's files apart. */
char *partial_path(Context *context, const char *folder, Author author, const char *purpose);

/* Removes those of this host's dead processes, and any that has lain untouched for a day. */
void remove_abandoned_partials(const char *folder);

#endif
