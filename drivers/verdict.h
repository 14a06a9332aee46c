/* Compares a run with a known answer, and with another run's tea.out. */
#ifndef TEALEAF_DRIVERS_VERDICT_H
#define TEALEAF_DRIVERS_VERDICT_H

#include "drivers/inputs.h"
#include "io/log/record.h"

typedef struct {
  ReferenceStep figures;
  TealeafRange range;
} OwnStep;

typedef struct {
  Context *context;
  const Inputs *inputs;
  OwnStep *own; /* this run's figures for each step that the reference has */
  int count;
} Judge;

/* Whether the reference has sums for this step. */
bool judge_wants_summary(const Judge *judge, int step);

/* Call it after each step, and before the first. */
void judge_watch(Judge *judge, const RunRecord *record);

/* Prints the differences from the reference, fills in the record's checks and verdict.
 * `follows_deck` is false if the cells did not come from the deck's states. */
void judge_decide(Judge *judge, RunRecord *record, bool follows_deck);

#endif
