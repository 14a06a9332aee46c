/* The extreme eigenvalues of an operator, from the coefficients that CG finds for it. */
#ifndef TEALEAF_SOLVERS_LANCZOS_H
#define TEALEAF_SOLVERS_LANCZOS_H

#include "solvers/linear/settings.h"
#include "src/base/context.h"

/* The tridiagonal Lanczos matrix. It starts as all zeros. */
typedef struct {
  struct LanczosRow {
    double diagonal, coupling_squared; /* to the row before */
  } * rows;
  int count;
  double last_alpha;
} Lanczos;

/* Adds an iteration, which made its direction with beta and stepped along it by alpha. */
void lanczos_add(Context *context, Lanczos *lanczos, double alpha, double beta);

/* They lie within the operator's own. There must have been an iteration. */
Spectrum lanczos_extremes(const Lanczos *lanczos);

void lanczos_destroy(Lanczos *lanczos);

#endif
