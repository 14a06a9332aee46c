/* What holds at one side of the mesh, as words: "temperature=100 transfer=5". */
#ifndef TEALEAF_IO_DECK_BOUNDARY_H
#define TEALEAF_IO_DECK_BOUNDARY_H

#include "io/deck/keywords.h"

/* From "xmin" to "zmax". */
const char *side_name(int side);

/* The setting boundary_SIDE. The second fails the run if there is no such side. */
const Keyword *side_setting(int side);
const Keyword *side_setting_named(Place place, const char *name);
int side_of(const Keyword *setting);

/* The readers gather a side's words in this. */
typedef struct {
  char text[1024];
} BoundaryWords;

void boundary_add_word(BoundaryWords *words, Place place, const char *word);

/* Fails the run unless the words describe one kind of side. */
Boundary boundary_read(Place place, int side, const char *words);

/* Whether a side of this kind has the setting, which is one of BOUNDARY_KEYWORDS. */
bool boundary_uses(const Boundary *boundary, const Keyword *setting);

/* As boundary_read() would read it. */
Digits boundary_words(const Boundary *boundary);

#endif
