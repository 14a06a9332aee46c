/* What a run did, for tea.out and the report to tell. */
#ifndef TEALEAF_IO_RECORD_H
#define TEALEAF_IO_RECORD_H

#include "comms/statistics.h"
#include "solvers/simulation.h"
#include "src/error.h"
#include "src/models/request.h"
#include "src/problem.h"

typedef struct {
  int step;
  double time; /* at its end */
  double seconds;
  StepResult result;
  double true_residual;
} StepRecord;

typedef struct {
  int step;
  double time;
  Summary sums;
} SummaryRecord;

typedef struct {
  NoticeKind kind;
  char *message;
} Notice;

typedef enum { VERDICT_UNCHECKED, VERDICT_PASSED, VERDICT_FAILED } Verdict;

static inline const char *verdict_word(Verdict verdict) {
  return verdict == VERDICT_PASSED ? "PASSED" : verdict == VERDICT_FAILED ? "FAILED" : "UNCHECKED";
}

/* One way of verifying a run. */
typedef struct {
  Verdict verdict;
  const char *source; /* of the expected values; NULL if there were none */
  double expected_u;
  double difference; /* relative; the largest if there are several */
} Check;

/* Where a run took place. */
typedef struct {
  char **command; /* ends with NULL */
  const DeviceInfo *device;
  int ranks, idle_ranks;
} Platform;

typedef struct {
  Platform platform;
  const char *deck; /* NULL for the built-in one */
  const Problem *problem;
  Split split;
  const SolverSettings *solver; /* with every `auto` decided */
  const char *stop_formula;
  bool is_staged;

  /* Only a report needs the whole of each list. */
  StepRecord *steps, last_step;
  SummaryRecord *summaries, first_summary, last_summary;
  const Notice *notices;
  int step_count, summary_count, notice_count;

  int steps_taken, unconverged_steps;
  int64_t iterations, inner_iterations, cg_iterations;
  WorkCounts work;
  double startup_seconds, solve_seconds, output_seconds;
  double first_step_overhead;
  double field_bytes, most_field_bytes, resident_bytes;
  ProfileLine *profile;
  int profile_count;

  bool was_stopped; /* by a signal */
  Accuracy accuracy;
  bool inherits_error; /* most of the error bound came with the checkpoint */
  double largest_initial_residual, energy_drift;
  Check known_answer, reference;
  const char *why_unchecked;
  Verdict verdict;
} RunRecord;

/* Both families print one less than was done, if the step converged. */
static inline int printed_iterations(const StepResult *result) {
  return result->converged && result->iterations > 0 ? result->iterations - 1 : result->iterations;
}

static inline double record_cells(const RunRecord *record) {
  return (double)record->problem->mesh.x_cells * record->problem->mesh.y_cells;
}

#endif
