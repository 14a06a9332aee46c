/* What a word that is not known was probably meant to be. Letter case is ignored. */
#ifndef TEALEAF_IO_DECK_SPELLING_H
#define TEALEAF_IO_DECK_SPELLING_H

#include "io/deck/keywords.h"

/* Whether `word` is `name` with a typing error, or without some of its parts, as `timestep` is
 * initial_timestep. */
bool is_near_miss(const char *word, const char *name);

typedef struct {
  char name[64];
  bool is_near_miss;
  int edits;
} Guess;

/* The nearest of a table's keywords. For the deck's own, the FIRST_WORDS count too. */
Guess guess_keyword(const Keyword *table, const char *word);

/* Fails the run, naming the nearest of them. */
_Noreturn void refuse_unknown_word(const Keyword *table, Place place, const char *word);

#endif
