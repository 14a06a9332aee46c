/* Which of the deck, an initial file and a checkpoint gives each field of the cells. Whatever the
 * user gave last wins, and the rest fill in what that leaves open. */
#ifndef TEALEAF_DRIVERS_CELL_SOURCES_H
#define TEALEAF_DRIVERS_CELL_SOURCES_H

#include "io/fields/start_file.h"

typedef struct {
  StartFile *file; /* NULL if the run has none */
  unsigned fields; /* 1 << field, for each that it gives */
} FilePart;

typedef struct {
  const Problem *problem;
  FilePart initial, checkpoint;
  unsigned painted;  /* the fields that the deck gives */
  unsigned imported; /* as a FieldHeader has it */
} CellSources;

/* Collective. `checkpoint` may be NULL. If it `follows_deck`, it has the cells that the deck has.
 */
CellSources cell_sources_open(Context *context, const Problem *problem, Box tile,
                              StartFile *checkpoint, bool follows_deck);

/* `sources` must outlive the result. */
CellSource cell_sources_joined(CellSources *sources);

/* Closes the files. From then on, the cells give only their density and materials. */
void cell_sources_release(const CellSources *sources);

#endif
