#include "drivers/run.h"

#include <sys/resource.h>

#include "comms/ranks.h"
#include "drivers/dry_run.h"
#include "drivers/output_checks.h"
#include "drivers/platform.h"
#include "drivers/rank_table.h"
#include "drivers/signals.h"
#include "drivers/time_loop.h"
#include "drivers/trace.h"
#include "io/fields/matrix_market.h"
#include "io/fields/replacement.h"
#include "io/log/rank_lines.h"
#include "io/log/report.h"
#include "io/log/tea_out.h"
#include "src/base/clock.h"

/* Ranks that the mesh cannot use would only slow the others' sums, so they are sent to sleep. */
static void plan_on_useful_ranks(Job *job, const Options *options, const Problem *problem) {
  platform_create(job, options);
  tealeaf_pose(job->run, problem);
  job_check(job, tealeaf_plan(job->run));
  const int *along = tealeaf_info(job->run)->ranks, useful = along[X] * along[Y] * along[Z];
  if (useful < job->context.ranks.size) {
    job_keep(job, useful);
    plan_on_useful_ranks(job, options, problem);
  }
}

static void read_rows_of_system(void *self, Box box, int64_t *columns, double *values, double *b) {
  Job *job = self;
  const TealeafBox cells = box_for_caller(box);
  job_check(job, tealeaf_matrix(job->run, cells, columns, values));
  job_check(job, tealeaf_read(job->run, TEALEAF_RIGHT_HAND_SIDE, cells, b));
}

static void write_matrix(Job *job, const char *path) {
  const TealeafInfo *info = tealeaf_info(job->run);
  const int *cells = info->mesh.hi;
  const Triple shape = {{cells[X], cells[Y], info->axes == 3 ? cells[Z] : 0}};
  matrix_market_write(
      &job->context, path,
      (LinearSystem){shape, box_from(info->tile), info->row_length, read_rows_of_system, job});
}

static void record_settings(RunRecord *record, Tealeaf *run) {
  const Problem *settled = tealeaf_problem(run);
  record->solver = settled->solver;
  record->face_mean = settled->mesh.face_mean;
}

static void gather_costs(RunRecord *record, Job *job) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  record->resident_bytes = 1024.0 * (double)usage.ru_maxrss;
  ranks_sum(&job->context, &record->resident_bytes, 1);
  job_check(job, tealeaf_costs(job->run, &record->costs));
  if (record->problem->profiler_on)
    record->ranks = rank_table_gather(&job->context, rank_record(job));
}

/* A restarted run logs only its own steps, so the earlier run's file is renamed and kept. */
static void keep_earlier(const RunRecord *record, const char *path) {
  if (path && record->is_restarted && record->context->ranks.rank == 0)
    set_aside(record->context, path, record->first_step);
}

/* tea.out is overwritten only after all of the input has been accepted. */
static void simulate(Job *job, const Inputs *inputs, RunRecord *record, double began) {
  const Options *options = inputs->options;
  const Box tile = box_from(tealeaf_info(job->run)->tile);
  Beginning *beginning = beginning_open(&job->context, &inputs->problem, tile);
  EnergyMeter *meter =
      wants_report(options) ? energy_open(&job->context, record->platform.info) : NULL;
  Snapshots *snapshots = snapshots_open(job, options, beginning, began);
  check_outputs(inputs, snapshots);
  record->problem = &beginning->as_repeated;
  record->materials = cell_sources_materials(&beginning->sources);
  Trace *trace = trace_open(job, options->trace);
  trace_follow(trace, 1);
  beginning_start(beginning, job);
  record_settings(record, job->run);
  record->is_restarted = inputs->problem.restart_file;
  record->last_step.step = record->first_step = beginning->header.state.step;
  keep_earlier(record, options->out);
  log_open_file(&job->log, options->out);
  keep_earlier(record, options->history_csv);
  HistoryCsv *history_csv = history_csv_open(&job->context, options->history_csv);
  tea_out_heading(record);
  record->startup_seconds = seconds_now() - began;

  if (options->matrix)
    write_matrix(job, options->matrix);
  Judge judge = {.context = &job->context, .inputs = inputs};
  time_loop_run(&(TimeLoop){job, snapshots, &judge, meter, record, history_csv,
                            wants_report(options),
                            job->context.ranks.rank == 0 && !options->quiet});
  history_csv_close(history_csv);
  record->output_seconds = seconds_now() - began - record->startup_seconds - record->solve_seconds;
  record_settings(record, job->run);
  gather_costs(record, job);
  record->joules = energy_total(meter);
  trace_write(trace);
  judge_decide(&judge, record, beginning->follows_deck);
  tea_out_verdict(record);
  tea_out_ending(record);
  log_close_file(&job->log);
  if (writes_report(job, options)) {
    keep_earlier(record, options->report);
    report_run(options->report, record);
  }
  if (record->failure)
    job_print_error(job, record->failure);
}

static void rehearse(Job *job, const Inputs *inputs, Platform platform) {
  const Box tile = box_from(tealeaf_info(job->run)->tile);
  cell_sources_start(&beginning_open(&job->context, &inputs->problem, tile)->sources, job);
  dry_run_tell(job, inputs->options, platform, rank_record(job));
}

Verdict run_deck(Job *job, const Options *options, double began) {
  Context *context = &job->context;
  const Inputs inputs = inputs_read(context, options);
  const int all_ranks = context->ranks.size;
  signals_catch();
  plan_on_useful_ranks(job, options, &inputs.problem);
  RunRecord record = {.context = context,
                      .output = &job->log,
                      .platform = platform_open(job, options, all_ranks - context->ranks.size),
                      .deck = inputs.deck};
  if (options->dry_run)
    rehearse(job, &inputs, record.platform);
  else
    simulate(job, &inputs, &record, began);
  return record.verdict;
}

void report_on_bandwidth(Job *job, const Options *options) {
  Log *output = &job->log;
  platform_create(job, options);
  const Platform platform = platform_open(job, options, 0);
  double bytes_per_second = 0;
  job_check(job, tealeaf_bandwidth(job->run, &bytes_per_second));
  log_line(output, TO_SCREEN, " Model: %s, on %s", platform.info->model, platform.info->device);
  log_line(output, TO_SCREEN, " Ranks: %d, threads on each: %d", platform.ranks,
           platform.info->threads);
  log_line(output, TO_SCREEN, " Memory bandwidth: %.1f GB/s", 1e-9 * bytes_per_second);
  const RankTable ranks = rank_table_gather(&job->context, rank_record(job));
  rank_lines(output, ranks);
  log_flush(output);
  if (writes_report(job, options))
    report_bandwidth(&job->context, options->report, platform, bytes_per_second, ranks);
}
