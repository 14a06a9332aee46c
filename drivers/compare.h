/* --compare: how far two field files differ. */
#ifndef TEALEAF_DRIVERS_COMPARE_H
#define TEALEAF_DRIVERS_COMPARE_H

#include "src/base/context.h"

/* For --tolerance: a field's largest difference, as a share of its largest magnitude. */
#define COMPARE_DEFAULT_TOLERANCE 1e-10

/* Collective. Prints a table on rank 0's stdout. Returns whether every field agrees within
 * the tolerance; files that cannot be compared fail the run. */
bool compare_files(Context *context, const char *first, const char *second, double tolerance);

#endif
