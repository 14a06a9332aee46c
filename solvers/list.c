/* To add a solver, define its Method in a file of this folder and give it a line here. */
#include "solvers/list.h"

#include <stddef.h>
#include <strings.h>

// clang-format off
#define EACH_SOLVER(SOLVER) \
  SOLVER(JACOBI,              "jacobi",    "Jacobi",    .traits = IN_OTHER_TEALEAFS) \
  SOLVER(CONJUGATE_GRADIENTS, "cg",        "CG",        .traits = IN_OTHER_TEALEAFS | HAS_CG_FORM) \
  SOLVER(CHEBYSHEV,           "chebyshev", "Cheby",     .traits = IN_OTHER_TEALEAFS | HAS_CG_FORM | HAS_PRESTEPS | HAS_ESTIMATE, .alias = "cheby") \
  SOLVER(PPCG,                "ppcg",      "PPCG",      .traits = IN_OTHER_TEALEAFS | HAS_CG_FORM | HAS_PRESTEPS | HAS_INNER_STEPS) \
  SOLVER(MULTIGRID,           "multigrid", "Multigrid", .traits = HAS_LEVELS, .alias = "mg")
// clang-format on

#define DECLARE(its_method, ...) extern const struct Method its_method;
EACH_SOLVER(DECLARE)

#define ENTRY(its_method, its_name, ...)                                                           \
  {.method = &(its_method), .name = (its_name), .label = __VA_ARGS__},
const Solver SOLVERS[] = {EACH_SOLVER(ENTRY){0}};

const Solver *solver_named(const char *name) {
  for (const Solver *solver = SOLVERS; solver->name; solver++)
    if (strcasecmp(name, solver->name) == 0 ||
        (solver->alias && strcasecmp(name, solver->alias) == 0))
      return solver;
  return NULL;
}
