/* A as a sparse matrix, as tealeaf_matrix() describes it. */
#ifndef TEALEAF_SOLVERS_LINEAR_OPERATOR_ROWS_H
#define TEALEAF_SOLVERS_LINEAR_OPERATOR_ROWS_H

#include "solvers/linear/operator.h"

static inline int operator_row_length(int axes) { return 2 * axes + 1; }

void operator_rows(const Operator *matrix, Box box, int64_t *columns, double *values);

#endif
