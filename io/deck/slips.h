/* Decks that can be read, but would run another problem than the one that was meant. */
#ifndef TEALEAF_IO_DECK_SLIPS_H
#define TEALEAF_IO_DECK_SLIPS_H

#include "io/deck/draft.h"

_Noreturn void refuse_unknown_word(const Keyword *table, Place place, const char *word);

/* For a word outside the states. If it may be another port's, that waits for the whole deck. */
void meet_unknown_word(Draft *draft, Place place, const char *word);
void settle_unknown_words(const Draft *draft);

/* Once the problem has the draft's states: that the mesh can draw them, and that none lacks the
 * conductivity which others have. Family decks are spared, since other codes run them. */
void check_states_for_slips(const Draft *draft);

#endif
