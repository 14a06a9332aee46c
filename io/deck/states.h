/* From states as a deck gave them to states that can be painted. */
#ifndef TEALEAF_IO_DECK_STATES_H
#define TEALEAF_IO_DECK_STATES_H

#include "io/deck/keywords.h"
#include "io/deck/tables.h"

enum { MOST_STATES = 100000 };

typedef struct {
  State state;
  Place place;
  unsigned given;    /* a bit for each of STATE_KEYWORDS */
  const char *solid; /* "cuboid" or "sphere", if that is what it called its geometry */
} StateDraft;

/* Stores one of STATE_KEYWORDS. `value` is NULL if it has none. */
void state_draft_set(StateDraft *draft, const Keyword *setting, Place place, const char *value);

bool state_draft_has_z(const StateDraft *draft);

/* Checks one or more drafts against the problem's mesh, and gives it them in numerical order. */
void states_finish(StateDraft *drafts, int count, Tables *tables, Problem *problem);

/* Whether a finished state has the setting, on a mesh with this many axes. */
bool state_uses(const State *state, const Keyword *setting, int axes);

/* As keyword_value(), but a solid has its own name. */
Digits state_value(const State *state, const Keyword *setting, int axes);

#endif
