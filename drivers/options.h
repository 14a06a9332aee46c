/* The command line. */
#ifndef TEALEAF_DRIVERS_OPTIONS_H
#define TEALEAF_DRIVERS_OPTIONS_H

#include "io/deck/deck.h"

typedef struct {
  const char *option, *value;
} LibraryOption;

/* A path is NULL if it was not given. */
typedef struct {
  char **command;
  const char *deck, *out, *report, *trace, *history_csv;
  bool reports_to_stdout; /* and `report` is NULL */
  const char *problems, *reference;
  const char *dump, *checkpoint, *matrix;
  DeckOptions deck_options;

  LibraryOption *choices; /* for the library, as they were typed */
  int choice_count;

  const char *compared[2];
  double tolerance, max_seconds, memory, seconds; /* NAN if they were not given */
  bool benchmark, bandwidth, dry_run, quiet, names_medium;
} Options;

static inline bool wants_report(const Options *options) {
  return options->report || options->reports_to_stdout;
}

/* Answers --help, --version, --list-models or --list-solvers, and returns whether it did. It needs
 * no MPI, so these work on a login node. */
bool options_answer_query(int argc, char **argv);

/* Fails the run on bad usage. The result points into argv. */
Options options_parse(Context *context, int argc, char **argv);

#endif
