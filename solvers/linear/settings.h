/* What the solvers need to know of a deck. */
#ifndef TEALEAF_SOLVERS_LINEAR_SETTINGS_H
#define TEALEAF_SOLVERS_LINEAR_SETTINGS_H

#include <stdbool.h>

#include "comms/overlap.h"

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

typedef enum {
  PRECONDITIONER_NONE,
  PRECONDITIONER_DIAGONAL,
  PRECONDITIONER_BLOCK,
  PRECONDITIONER_COUNT
} PreconditionerKind;
typedef enum { STOP_RELATIVE, STOP_ABSOLUTE } StopRule;
typedef enum { HANDOVER_REFERENCE, HANDOVER_BRISTOL } Handover; /* whose rule ends the presteps */
typedef enum {
  CG_FORM_AUTO,
  CG_FORM_ORIGINAL,
  CG_FORM_CLASSIC,
  CG_FORM_ONE_PASS,
  CG_FORM_TWO_STEP
} CgForm;
typedef enum { PRECISION_AUTO, PRECISION_SINGLE, PRECISION_DOUBLE } Precision;
typedef enum { LEVELS_AUTO, LEVELS_BLOCKS, LEVELS_AGGREGATES } Levels;

typedef struct {
  const Solver *solver;
  PreconditionerKind preconditioner;
  StopRule stop;
  double eps;
  int max_iterations;
  bool limit_is_soft;    /* a step that reaches max_iterations may go on until it is right */
  bool fixed_iterations; /* every step takes max_iterations, whatever eps says */
  CgForm cg_form;
  Handover handover;
  int presteps;
  double epslim;
  bool errswitch;
  int inner_steps;
  int halo_depth; /* 0 leaves it to the solver */
  Overlap overlap;
  Precision cycle_precision;
  Levels levels;
  bool is_reproducible;
} SolverSettings;

/* Bounds on the spectrum, which Chebyshev and PPCG carry from step to step. Zero until known. */
typedef struct {
  double lowest, highest;
} Spectrum;

#endif
