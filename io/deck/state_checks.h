/* States that can be read, but would pose another problem than the one that was meant. */
#ifndef TEALEAF_IO_DECK_STATE_CHECKS_H
#define TEALEAF_IO_DECK_STATE_CHECKS_H

#include "io/deck/draft.h"

/* Checks that the mesh can draw the states, and that none lacks a conductivity if others have one.
 * Decks that other TeaLeaf codes run are exempt. */
void check_states(const Draft *draft);

#endif
