/* What an earlier run's tea.out says, whichever family of TeaLeaf wrote it. */
#ifndef TEALEAF_IO_LOG_REFERENCE_H
#define TEALEAF_IO_LOG_REFERENCE_H

#include "io/deck/input_text.h"

enum { MOST_REFERENCE_MEBIBYTES = 256 };
enum { SUM_VOLUME, SUM_MASS, SUM_ENERGY, SUM_U, SUM_SPREAD, SUM_COUNT };
enum { NO_ITERATIONS = -1 };

typedef struct {
  int step;
  int iterations;         /* as printed, or NO_ITERATIONS */
  double sums[SUM_COUNT]; /* NAN where the file has none */
  bool counts_all;        /* `iterations` adds CG's and another solver's, and is not one short */
} ReferenceStep;

typedef struct {
  ReferenceStep *steps; /* in rising order */
  int count;
} Reference;

/* Fails the run unless the file gives U after some step. The caller releases the steps. */
Reference reference_read(Text text);

/* NULL if the file says nothing of this step. */
const ReferenceStep *reference_find(Reference reference, int step);

#endif
