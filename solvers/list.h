/* The solvers, by name. */
#ifndef TEALEAF_SOLVERS_LIST_H
#define TEALEAF_SOLVERS_LIST_H

/* What sets a solver apart in the deck, the logs and the report. A new one may need none. */
enum {
  IN_OTHER_TEALEAFS = 1, /* so its use_NAME or tl_use_NAME tells the deck's dialect */
  HAS_CG_FORM = 2,
  HAS_PRESTEPS = 4, /* of CG, which are counted apart */
  HAS_INNER_STEPS = 8,
  HAS_ESTIMATE = 16, /* of the iterations that it will take */
  HAS_LEVELS = 32
};

typedef struct Solver {
  const struct Method *method;
  const char *name;  /* in --solver NAME, tl_solver=NAME and use_NAME, tea.out and the report */
  const char *label; /* in the lines that Bristol's TeaLeaf prints */
  const char *alias; /* a second name, or NULL */
  unsigned traits;
} Solver;

/* It ends with a NULL name. */
extern const Solver SOLVERS[];

/* By name or alias, in any letter case. NULL if there is none. */
const Solver *solver_named(const char *name);

#endif
