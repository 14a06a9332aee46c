/* Reads a deck, in either dialect or in YAML. */
#ifndef TEALEAF_IO_DECK_H
#define TEALEAF_IO_DECK_H

#include "io/input_text.h"
#include "src/problem.h"

enum { MOST_DECK_MEBIBYTES = 8 };

/* A setting from the command line. */
typedef struct {
  const char *option; /* that gave it, for messages */
  char *keyword;
  const char *value; /* NULL if it has none */
} Override;

typedef struct {
  Override *overrides;
  int override_count;
  bool strict;          /* an unknown word is an error */
  bool cells_from_file; /* so the deck needs no states */
} DeckOptions;

/* Fails the run if the deck is bad. */
Problem deck_read(Text text, DeckOptions options);

#endif
