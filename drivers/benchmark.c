#include "drivers/benchmark.h"

#include <inttypes.h>

#include "comms/ranks.h"
#include "drivers/benchmark_size.h"
#include "drivers/dry_run.h"
#include "drivers/output_checks.h"
#include "drivers/pattern.h"
#include "drivers/rank_table.h"
#include "drivers/trace.h"
#include "io/log/benchmark_lines.h"
#include "io/log/report.h"
#include "src/base/text.h"

static const double DEFAULT_SECONDS = 60;

typedef struct {
  const char *name, *kernels, *settings;
  bool has_fixed_iterations;
  double tolerance; /* on any cell, as a share of the largest temperature */
} Phase;

/* Multigrid's levels are named, so that its work for a cell does not change with the size. */
static const Phase ALL_PHASES[PHASES] = {
    {"original", "portable", "tl_use_cg tl_cg_form=original", true, 1e-10},
    {"cg", "tuned", "tl_use_cg", true, 1e-10},
    {"multigrid", "tuned",
     "tl_use_multigrid tl_multigrid_levels=blocks tl_eps=1e-12 tl_max_iters=200", false, 1e-8}};

typedef struct {
  Job *job;
  const Options *options;
  double seconds;
  BenchmarkSize size;
  int threads;
  Pattern *pattern;
  BenchmarkRecord record;
} Benchmark;

/* It lasts as long as the job. */
static const Problem *problem_of(const Benchmark *benchmark, const Phase *phase) {
  Context *context = &benchmark->job->context;
  const BenchmarkSize size = benchmark->size;
  const DeckOptions *given = &benchmark->options->deck_options;
  DeckOptions tuning = {.overrides = allocate(context, given->override_count, sizeof(Override))};
  for (int n = 0; n < given->override_count; n++)
    if (strcmp(given->overrides[n].option, "--set") == 0)
      tuning.overrides[tuning.override_count++] = given->overrides[n];

  char *deck = text_format(context,
                           "*tea\nstate 1 density=1 energy=1\ntl_coefficient_inverse_density\n"
                           "x_cells=%d xmax=%d y_cells=%d ymax=%d initial_timestep=%d end_step=1\n"
                           "%s\n%s\n*endtea\n",
                           size.x_cells, size.x_cells, size.y_cells, size.y_cells, PATTERN_TIMESTEP,
                           phase->settings,
                           phase->has_fixed_iterations
                               ? text_format(context, "tl_fixed_iterations=%d", PATTERN_ITERATIONS)
                               : "");
  Problem *problem = allocate(context, 1, sizeof *problem);
  *problem = deck_read((Text){context, "the benchmark", deck, strlen(deck)}, tuning);
  return problem;
}

/* Each phase has a simulation of its own, and the memory to itself. */
static void start_phase(Benchmark *benchmark, const Phase *phase) {
  Job *job = benchmark->job;
  Context *context = &job->context;
  platform_create(job, benchmark->options);
  tealeaf_set(job->run, "kernels", phase->kernels);
  tealeaf_set(job->run, "threads", text_format(context, "%d", benchmark->threads));
  tealeaf_pose(job->run, problem_of(benchmark, phase));
  job_check(job, tealeaf_plan(job->run));
  const TealeafInfo *info = benchmark->record.platform.info = tealeaf_info(job->run);
  if (info->ranks[X] * info->ranks[Y] < context->ranks.size)
    fail(context, TEALEAF_BAD_INPUT, "the benchmark must use every rank; give it more cells");
  tealeaf_give_some_by(job->run, pattern_give, benchmark->pattern, 1U << TEALEAF_DENSITY);
  job_check(job, tealeaf_start(job->run));
}

static const char *describe_failure(Job *job, const PhaseRecord *phase, double tolerance) {
  Context *context = &job->context;
  const TealeafPhaseResult *result = &phase->result;
  if (result->wrong_cells == 0)
    return text_format(context, "solve %d of the %s phase gave up after %d iterations",
                       result->solves, phase->name, result->iterations);
  RankRecord worst = rank_record(job);
  ranks_broadcast(context, &worst, sizeof worst, result->worst_rank);
  return text_format(
      context,
      "solve %d of the %s phase has %" PRId64 " wrong cell%s, on %d of %d ranks. The "
      "worst, at x = %d and y = %d, is off by %.1e where %g is allowed; it is on "
      "rank %d, host %s, device %d (%s)",
      result->solves, phase->name, result->wrong_cells, result->wrong_cells == 1 ? "" : "s",
      result->wrong_ranks, context->ranks.size, result->worst_cell[X], result->worst_cell[Y],
      result->largest_error, tolerance, worst.rank, worst.host, worst.device_number, worst.device);
}

static PhaseRecord time_phase(const Benchmark *benchmark, const Phase *phase) {
  Job *job = benchmark->job;
  const Pattern *pattern = benchmark->pattern;
  const bool is_fixed = phase->has_fixed_iterations;
  const TealeafPhase task = {phase->name, pattern->temperature,
                             is_fixed ? pattern->iterate : pattern->answer, phase->tolerance,
                             benchmark->seconds / PHASES};
  TealeafPhaseResult result;
  job_check(job, tealeaf_benchmark(job->run, &task, &result));
  const bool is_right = result.largest_error <= phase->tolerance && !result.is_cut_short;
  const double work = benchmark->record.cells * result.solves * (is_fixed ? PATTERN_ITERATIONS : 1);
  return (PhaseRecord){.name = phase->name,
                       .unit = is_fixed ? "cell iterations/s" : "cells solved/s",
                       .is_tuned = tealeaf_info(job->run)->is_tuned,
                       .is_right = is_right,
                       .solver = tealeaf_problem(job->run)->solver,
                       .result = result,
                       .rate = is_right ? work / result.seconds : NAN};
}

static void run_phases(Benchmark *benchmark, Trace *trace) {
  Job *job = benchmark->job;
  BenchmarkRecord *record = &benchmark->record;
  RankRecord rank = {0};
  record->figure_of_merit = 1;
  for (int n = 0; n < PHASES; n++) {
    start_phase(benchmark, &ALL_PHASES[n]);
    if (n == 0) {
      log_open_file(&job->log, benchmark->options->out);
      benchmark_heading(record);
    }
    trace_follow(trace, (n + 1.0) / PHASES);
    PhaseRecord *phase = &record->phases[n];
    *phase = time_phase(benchmark, &ALL_PHASES[n]);
    benchmark_phase_line(&job->log, phase);
    record->figure_of_merit *= pow(phase->rate, 1.0 / PHASES);
    if (!phase->is_right && !record->failure)
      record->failure = describe_failure(job, phase, ALL_PHASES[n].tolerance);

    const TealeafRank earlier = rank.own;
    rank = rank_record(job);
    rank.own.kernel_seconds += earlier.kernel_seconds;
    rank.own.wait_seconds += earlier.wait_seconds;
  }
  record->ranks = rank_table_gather(&job->context, rank);
}

static const char *why_invalid(const Benchmark *benchmark) {
  Context *context = &benchmark->job->context;
  const BenchmarkSize size = benchmark->size;
  if (benchmark->record.failure)
    return "a solve was wrong";
  const char *too_short = benchmark->seconds < DEFAULT_SECONDS
                              ? text_format(context, "--seconds is %g, and must be at least %g",
                                            benchmark->seconds, DEFAULT_SECONDS)
                              : NULL;
  if (size.is_large_enough)
    return too_short;
  const char *too_small =
      isnan(size.memory_share)
          ? "the device's memory is not known"
          : text_format(context, "it fills %.3g%% of the memory, and must fill %g%%",
                        100 * size.memory_share, 100 * DEFAULT_MEMORY_SHARE);
  return too_short ? text_format(context, "%s; %s", too_small, too_short) : too_small;
}

/* Tells of the phase that takes the most memory. */
static void rehearse(Benchmark *benchmark) {
  RankRecord most = {0};
  for (int n = 0; n < PHASES; n++) {
    start_phase(benchmark, &ALL_PHASES[n]);
    const RankRecord rank = rank_record(benchmark->job);
    most = rank.own.field_bytes > most.own.field_bytes ? rank : most;
  }
  dry_run_tell(benchmark->job, benchmark->options, benchmark->record.platform, most);
}

bool benchmark_run(Job *job, const Options *options) {
  Context *context = &job->context;
  Benchmark benchmark = {job, options,
                         .seconds = isnan(options->seconds) ? DEFAULT_SECONDS : options->seconds,
                         .record = {.context = context, .output = &job->log}};
  BenchmarkRecord *record = &benchmark.record;
  check_benchmark_outputs(context, options);
  platform_create(job, options);
  record->platform = platform_open(job, options, 0);
  /* Once OpenMP has bound this thread to a core, a later opening would see no others. */
  benchmark.threads = record->platform.info->threads;
  benchmark.size = benchmark_size(context, options, rank_record(job).own.memory_bytes);
  record->cells = (double)benchmark.size.x_cells * benchmark.size.y_cells;
  record->memory_share = benchmark.size.memory_share;
  benchmark.pattern = pattern_create(context);
  if (options->dry_run) {
    rehearse(&benchmark);
    return true;
  }

  Trace *trace = trace_open(job, options->trace);
  run_phases(&benchmark, trace);
  trace_write(trace);
  record->why_invalid = why_invalid(&benchmark);
  benchmark_ending(record);
  log_close_file(&job->log);
  if (writes_report(job, options))
    report_benchmark(options->report, record);
  if (record->failure)
    job_print_error(job, record->failure);
  return !record->failure;
}
