/* Where a run begins: with the deck's states, an initial file or a checkpoint. Calls are
 * collective.
 */
#ifndef TEALEAF_DRIVERS_BEGINNING_H
#define TEALEAF_DRIVERS_BEGINNING_H

#include "drivers/cell_sources.h"
#include "drivers/job.h"

typedef struct {
  const Problem *problem;
  Problem as_repeated; /* as tea.out and the report give it, to be repeated from any folder */
  CellSources sources;
  FieldHeader header;
  bool follows_deck; /* false if the deck's known answer does not apply, as with --initial */
} Beginning;

/* Opens and checks the file, if there is one. `problem` must outlive the result. */
Beginning *beginning_open(Context *context, const Problem *problem, Box tile);

/* Starts the library's simulation, from the step that the file has reached. */
void beginning_start(Beginning *beginning, Job *job);

#endif
