/* Which of the deck, an initial file and a checkpoint gives each field of the cells. Whatever the
 * user gave last wins, and the rest fill in what that leaves open. */
#ifndef TEALEAF_DRIVERS_CELL_SOURCES_H
#define TEALEAF_DRIVERS_CELL_SOURCES_H

#include "drivers/exact_density.h"
#include "drivers/job.h"
#include "io/fields/start_file.h"

typedef struct {
  StartFile *file; /* NULL if the run has none */
  unsigned fields; /* 1 << field, for each that it gives */
} FilePart;

typedef struct {
  const Problem *problem;
  Box tile;
  FilePart initial, checkpoint;
  unsigned painted;      /* the fields that the deck gives */
  unsigned imported;     /* as a FieldHeader has it */
  ExactDensity *density; /* for a file's, if the library cannot give it back exactly; or NULL */
} CellSources;

/* Collective. `checkpoint` may be NULL. If it `follows_deck`, it has the cells that the deck has.
 */
CellSources cell_sources_open(Context *context, const Problem *problem, Box tile,
                              StartFile *checkpoint, bool follows_deck);

/* 1 << field, for each of the conductivity, capacity and source that the cells have. */
unsigned cell_sources_materials(const CellSources *sources);

/* Collective. Starts the library's simulation, and closes the files, which may then be replaced. */
void cell_sources_start(CellSources *sources, Job *job);

/* A field as it is now. Those that no step changes are exactly as they were given. */
void cell_sources_read(const CellSources *sources, Job *job, TealeafField field, Box box,
                       double *values);

#endif
