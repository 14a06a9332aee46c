/* Reads a deck, in either dialect or in YAML. */
#ifndef TEALEAF_IO_DECK_DECK_H
#define TEALEAF_IO_DECK_DECK_H

#include "io/deck/deck_options.h"
#include "io/deck/text_file.h"

/* A report or a tea.out may be of any size, so long as the deck in it ends within the second. */
enum { MOST_DECK_MEBIBYTES = 8, MOST_ECHOED_DECK_MEBIBYTES = 64 };
#define DECK_FILE ((TextKind){"the deck", MOST_ECHOED_DECK_MEBIBYTES, true})

/* Fails the run if the deck is bad. */
Problem deck_read(Text text, DeckOptions options);

/* Whether a keyword may change between steps: a side, a drop, the time step, or the end. */
bool deck_can_change(const char *keyword);

/* The problem with such changes. It fails the run if they are bad. */
Problem deck_changed(Context *context, const Problem *problem, const Override *changes, int count);

#endif
