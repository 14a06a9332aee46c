/* The command line. */
#ifndef TEALEAF_DRIVERS_OPTIONS_H
#define TEALEAF_DRIVERS_OPTIONS_H

#include "comms/layout.h"
#include "comms/staging.h"
#include "io/deck.h"

/* A path is NULL if it was not given. */
typedef struct {
  char **command;
  const char *deck, *out, *report;
  const char *problems, *reference;
  const char *dump, *checkpoint, *restart, *initial;
  DeckOptions deck_options;

  char *model;
  int device;
  const char *device_name; /* a part of it, or NULL */
  bool tuned;
  Staging staging;
  Split split; /* zeros leave it to the program */

  const char *compared[2];
  double tolerance; /* NAN if it was not given */
  bool bandwidth, quiet;
} Options;

/* Answers --help, --version or --list-models, and returns whether it did. It needs no MPI, so
 * these work on a login node. */
bool options_answer_query(int argc, char **argv);

/* Fails the run on bad usage. The result points into argv. */
Options options_parse(int argc, char **argv);
void options_destroy(Options *options);

#endif
