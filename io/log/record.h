/* What a run did, from which tea.out and the report are written. */
#ifndef TEALEAF_IO_LOG_RECORD_H
#define TEALEAF_IO_LOG_RECORD_H

#include "io/log/log.h"
#include "physics/problem.h"

typedef struct {
  int step;
  double time; /* at its end */
  TealeafResult result;
  bool has_readings;
  TealeafReadings readings;
} StepRecord;

typedef struct {
  int step;
  double time;
  TealeafSummary sums;
  TealeafRange range;
} SummaryRecord;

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
  const TealeafInfo *info;
  int ranks, idle_ranks, nodes;
} Platform;

typedef struct {
  int rank;
  char host[MPI_MAX_PROCESSOR_NAME], device[128];
  int device_number;
  bool is_gpu;
  int cores, threads; /* the first are those that it may run on */
  double cells;
  TealeafRank own;
  double slowness; /* the time of its kernels for a cell, over the median rank's */
} RankRecord;

/* Empty but on rank 0. */
typedef struct {
  RankRecord *of;
  int count;
} RankTable;

static inline bool rank_is_slow(const RankRecord *rank) { return rank->slowness > 1.2; }

/* Not a number where the counters cannot be read. */
typedef struct {
  double solve, gpu, cpu;
} Joules;

typedef struct {
  Context *context;
  Log *output;
  Platform platform;
  const char *deck; /* NULL for the built-in one */
  const Problem *problem;
  SolverSettings solver; /* with every `auto` decided */
  FaceMean face_mean;    /* likewise */
  unsigned materials;    /* 1 << field, for each that the cells have */

  /* Only a report needs the whole of each list. */
  StepRecord *steps, last_step;
  SummaryRecord *summaries, first_summary, last_summary;
  int step_count, summary_count;

  const TealeafReadings *readings; /* after the last step, or NULL */
  bool is_restarted;
  int first_step; /* the steps that were taken before this run */
  int steps_taken, unconverged_steps;
  int64_t solves, iterations, inner_iterations, cg_iterations;
  int64_t extra_iterations, extra_multigrid_iterations;
  const TealeafCosts *costs;
  RankTable ranks; /* with the profile */
  double startup_seconds, solve_seconds, output_seconds;
  double first_step_overhead;
  double resident_bytes;
  Joules joules;

  const char *stopped_by; /* a signal's name or the time limit's, or NULL */
  const char *failure;    /* why the last step could not be made right, or NULL */
  Check known_answer, reference;
  const char *why_unchecked;
  Verdict verdict;
} RunRecord;

/* What a dry run finds. */
typedef struct {
  double bytes;                  /* of all ranks' fields */
  double most_bytes, most_cells; /* on a rank */
  double least_memory;           /* that a rank has; 0 if it is not known */
  bool fits;
} Footprint;

enum { PHASES = 3 };

typedef struct {
  const char *name;
  const char *unit; /* of its rate */
  bool is_tuned, is_right;
  SolverSettings solver; /* with every `auto` decided */
  TealeafPhaseResult result;
  double rate; /* not a number unless it is right */
} PhaseRecord;

typedef struct {
  Context *context;
  Log *output;
  Platform platform;
  double cells, memory_share; /* the second is not a number if the memory is not known */
  PhaseRecord phases[PHASES];
  double figure_of_merit;
  RankTable ranks;
  const char *failure;     /* about the first wrong solve, or NULL */
  const char *why_invalid; /* or NULL */
} BenchmarkRecord;

/* Both families print one less than was done, if the step converged. */
static inline int printed_iterations(const TealeafResult *result) {
  return result->converged && result->iterations > 0 ? result->iterations - 1 : result->iterations;
}

static inline bool record_is_plain(const RunRecord *record) {
  return !record->materials && problem_is_plain(record->problem);
}

/* The standard problem's logs stay as short as other TeaLeaf codes have them. */
static inline bool record_has_readings(const RunRecord *record) {
  return !record_is_plain(record) || record->problem->probe_count > 0;
}

static inline double record_cells(const RunRecord *record) {
  return mesh_cell_count(&record->problem->mesh);
}

#endif
