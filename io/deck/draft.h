/* A deck part way through being read. The readers know syntax; what the words mean is here. */
#ifndef TEALEAF_IO_DECK_DRAFT_H
#define TEALEAF_IO_DECK_DRAFT_H

#include "io/deck/entries.h"
#include "io/deck/states.h"

enum { MOST_WARNINGS = 20 };

typedef struct {
  Place place;
  char word[64];
} UnknownWord;

/* Starts as zeros, but for `deck` and `strict`. */
typedef struct {
  Place deck;
  bool strict;
  bool only_warns_of_states; /* it repeats a run of version 1, which did not check them */

  DeckValues values;
  Place given[MOST_KEYWORDS]; /* where each setting was last given; no source if it never was */
  int side_lines[SIDES];      /* where the deck itself gave each side; 0 if it did not */
  StateDraft *states;
  int state_count;
  Tables tables;
  Entries entries;

  bool has_reference_word, has_bristol_word;
  UnknownWord unknown_words[MOST_WARNINGS]; /* the first of those that may be another port's */
  int unknown_word_count;
  char without_effect[256];
  const Keyword *foreign_solver;
  Place foreign_solver_place;
} Draft;

/* The entry of `given` for the setting with this name. */
Place *draft_place(Draft *draft, const char *name);

/* Whether it is a keyword, or starts a line such as a state. */
bool is_deck_word(const char *word);

/* Takes any word of a deck, known or not. `value` is NULL if it has none. */
void draft_set(Draft *draft, Place place, const char *word, const char *value);

/* Likewise from the command line, which must know its words and does not sway the dialect. */
void draft_override(Draft *draft, Place place, const char *word, const char *value);

/* draft_set_state() describes the state that was added last. */
void draft_add_state(Draft *draft, Place place, int number);
void draft_set_state(Draft *draft, Place place, const char *word, const char *value);

#endif
