/* A deck's zones, contacts and probes, each of which is a few settings of its own. */
#ifndef TEALEAF_IO_DECK_ENTRIES_H
#define TEALEAF_IO_DECK_ENTRIES_H

#include "io/deck/keywords.h"

typedef enum { ENTRY_ZONE, ENTRY_CONTACT, ENTRY_PROBE, ENTRY_KINDS } EntryKind;

/* The reader fills in what comes before the settings: the axis, the states' numbers, or the name.
 */
typedef struct {
  EntryKind kind;
  Place place;
  unsigned given; /* a bit for each of its kind's keywords */
  int axis;
  Zone zone;
  Contact contact;
  Probe probe;
} Entry;

/* Starts as zeros. */
typedef struct {
  Entry *of[ENTRY_KINDS];
  int counts[ENTRY_KINDS];
} Entries;

/* "zone", "contact" or "probe". */
const char *entry_word(EntryKind kind);
const Keyword *entry_keywords(EntryKind kind);

/* The entry lasts until the next of its kind is added. */
Entry *entries_add(Entries *entries, EntryKind kind, Place place);

/* `value` is NULL if it has none. */
void entry_set(Entry *entry, Place place, const char *word, const char *value);

/* Fails the run unless it has been given its kind's first so many settings. */
void entry_require(const Entry *entry, int settings);

/* From "x", "y" or "z". */
int require_axis(Place place, const char *word);

/* Checks the contacts and probes against the problem's mesh and states, and gives it them. */
void entries_finish(const Entries *entries, Problem *problem);

#endif
