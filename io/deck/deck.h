/* Reads a deck, in either dialect or in YAML. */
#ifndef TEALEAF_IO_DECK_DECK_H
#define TEALEAF_IO_DECK_DECK_H

#include "io/deck/input_text.h"
#include "src/problem.h"

/* A report or a tea.out may be of any size, so long as the deck in it ends within the second. */
enum { MOST_DECK_MEBIBYTES = 8, MOST_ECHOED_DECK_MEBIBYTES = 64 };

/* A setting from the command line. */
typedef struct {
  const char *option; /* that gave it, for messages */
  char *keyword;
  const char *value; /* NULL if it has none */
} Override;

/* The cells along each axis of a file's fields, with 0 along z if they are 2D. */
typedef Triple (*FileShape)(Context *context, const char *path);

typedef struct {
  Override *overrides;
  int override_count;
  bool strict; /* an unknown word is an error */
  bool may_lack_states;
  const char *initial_file, *restart_file; /* NULL, or in place of the deck's */
  FileShape shape_of;                      /* NULL where no such file can be read */
} DeckOptions;

/* Fails the run if the deck is bad. */
Problem deck_read(Text text, DeckOptions options);

#endif
