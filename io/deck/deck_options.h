/* What the reader of a deck is told, beside its text. */
#ifndef TEALEAF_IO_DECK_DECK_OPTIONS_H
#define TEALEAF_IO_DECK_DECK_OPTIONS_H

#include "physics/problem.h"
#include "src/base/context.h"

/* A setting from the command line. */
typedef struct {
  const char *option; /* that gave it, for messages */
  const char *keyword;
  const char *value; /* NULL if it has none */
} Override;

typedef struct {
  Triple shape;    /* the cells along each axis, with 0 along z if the fields are 2D */
  unsigned fields; /* 1 << TealeafField, for each that it has */
} FileContents;

typedef struct {
  Override *overrides;
  int override_count;
  bool strict; /* what is otherwise a warning about the deck is an error */
  bool may_lack_states;
  bool has_cubes;            /* extents that are not given make the cells cubes */
  bool is_stepped_by_caller; /* so an end_time that nobody gave must not shorten a step */
  const char *initial_file, *restart_file; /* NULL, or in place of the deck's */
  FileContents (*contents_of)(Context *context, const char *path); /* NULL if none can be read */
} DeckOptions;

#endif
