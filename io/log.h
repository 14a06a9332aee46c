/* The streams that a run writes lines to. Every rank makes the same calls; one rank writes. */
#ifndef TEALEAF_IO_LOG_H
#define TEALEAF_IO_LOG_H

#include <stdio.h>

#include "io/record.h"

/* TO_SCREEN is stdout. It and TO_STDERR are silent in a quiet run. */
enum { TO_FILE = 1, TO_SCREEN = 2, TO_STDERR = 4, TO_BOTH = TO_FILE | TO_SCREEN };

/* From now on notes and warnings go to stderr, and are kept for tea.out and the report. */
void log_start(bool is_writer, bool quiet);

/* Truncates tea.out. If it cannot, returns false and leaves errno set. */
bool log_open_file(const char *path);

/* NULL on the ranks that do not write. */
FILE *log_file(void);

/* Adds the newline. */
void log_line(int streams, const char *format, ...) PRINTF_LIKE(2, 3);

/* Writes the notices so far to tea.out; later ones go there at once. */
void log_release_notices(void);
const Notice *log_notices(int *count);

/* Both fail the run if tea.out could not be written. */
void log_flush(void);
void log_close_file(void);

#endif
