/* The streams that a run writes lines to. Every rank makes the same calls; rank 0 writes. */
#ifndef TEALEAF_IO_LOG_LOG_H
#define TEALEAF_IO_LOG_LOG_H

#include <stdio.h>

#include "src/base/context.h"

/* Starts as zeros, but for `context` and `screen`. */
typedef struct {
  Context *context;
  bool quiet, notices_are_released;
  FILE *screen; /* stdout, unless the report goes there */
  const char *path;
  FILE *file; /* tea.out; NULL on the ranks that do not write */
} Log;

/* TO_SCREEN and TO_STDERR are silent in a quiet run. */
enum { TO_FILE = 1, TO_SCREEN = 2, TO_STDERR = 4, TO_BOTH = TO_FILE | TO_SCREEN };

/* Collective. Truncates tea.out. */
void log_open_file(Log *output, const char *path);

/* Adds the newline. */
void log_line(Log *output, int streams, const char *format, ...) PRINTF_LIKE(3, 4);

/* A notice goes to stderr at once. For tea.out, notices are held until log_release_notices(). */
void log_notice(Log *output, Notice notice);
void log_release_notices(Log *output);

/* Both fail the run if tea.out could not be written. */
void log_flush(Log *output);
void log_close_file(Log *output);

#endif
