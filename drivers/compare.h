/* --compare: how far two field files differ. */
#ifndef TEALEAF_DRIVERS_COMPARE_H
#define TEALEAF_DRIVERS_COMPARE_H

#include "src/error.h"

/* For --tolerance: a field's largest difference, as a share of its largest magnitude. */
#define COMPARE_DEFAULT_TOLERANCE 1e-10

/* Collective. Prints a table on rank 0's stdout. Returns STATUS_DONE if every field agrees within
 * the tolerance, and STATUS_NOT_VERIFIED if not; files that cannot be compared fail the run. */
ExitStatus compare_files(const char *first, const char *second, double tolerance);

#endif
