/* Telling the user how a run goes: a line for each step, and on a terminal a live one. */
#ifndef TEALEAF_DRIVERS_PROGRESS_H
#define TEALEAF_DRIVERS_PROGRESS_H

#include <stdio.h>

#include "io/log/record.h"

typedef struct {
  const RunRecord *record;
  FILE *terminal; /* NULL if there is no live line */
  int step, last_step;
  double step_began, next_drawing;
  double first_error; /* of this step; 0 until it is known */
  bool is_drawn;
} ProgressLine;

/* `is_seen` is false on all ranks but one, and in a quiet run. */
ProgressLine progress_open(const RunRecord *record, bool is_seen);
void progress_close(ProgressLine *progress);

/* The watcher, which takes the ProgressLine, is NULL if there is nothing to tell. */
TealeafWatcher progress_step_starts(ProgressLine *progress, int step, double time);
void progress_step_ends(ProgressLine *progress);

/* For a step that did not end. */
void progress_erase(ProgressLine *progress);

#endif
