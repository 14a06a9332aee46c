/* What only the whole of a deck decides: its defaults, its axes, and whether it makes sense. */
#ifndef TEALEAF_IO_DECK_DRAFT_FINISH_H
#define TEALEAF_IO_DECK_DRAFT_FINISH_H

#include "io/deck/deck_options.h"
#include "io/deck/draft.h"

/* Fills in the dialect's defaults, checks the whole, and frees the draft. */
Problem draft_finish(Draft *draft, const DeckOptions *options);

/* For a finished problem whose sides or times have since been overridden. */
void draft_finish_changes(Draft *draft);

#endif
