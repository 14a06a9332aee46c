#include "drivers/run.h"

#include <errno.h>
#include <sys/resource.h>

#include "comms/ranks.h"
#include "drivers/output_checks.h"
#include "drivers/signals.h"
#include "drivers/time_loop.h"
#include "io/fields/matrix_market.h"
#include "io/fields/replacement.h"
#include "io/log/report.h"
#include "io/log/tea_out.h"
#include "src/base/clock.h"
#include "src/base/text.h"

static bool writes_report(const Job *job, const Options *options) {
  return options->report && job->context.ranks.rank == 0;
}

static Platform open_platform(const Client *client, const Options *options, int idle_ranks) {
  if (options->report)
    require_replaceable(client->context, options->report, A_REPORT, 0);
  client_check(client, tealeaf_open(client->run));
  double nodes = client->context->ranks.node_rank == 0;
  ranks_sum(client->context, &nodes, 1);
  return (Platform){options->command, tealeaf_info(client->run), client->context->ranks.size,
                    idle_ranks, (int)nodes};
}

/* Ranks that the mesh cannot use would only slow the rest's sums, so they are sent to sleep. */
static Client *plan_on_useful_ranks(Job *job, const Options *options, const Problem *problem) {
  Client *client = client_create(&job->context, options, problem);
  client_check(client, tealeaf_plan(client->run));
  const int *along = tealeaf_info(client->run)->ranks, useful = along[X] * along[Y] * along[Z];
  if (useful == job->context.ranks.size)
    return client;
  release(client);
  job_keep(job, useful);
  return plan_on_useful_ranks(job, options, problem);
}

static void open_log(Log *output, const char *path) {
  int error = log_open_file(output, path) ? 0 : errno;
  fail_if_rank_0_objects(
      output->context, error == ENOSPC || error == EDQUOT ? TEALEAF_FAILED : TEALEAF_BAD_INPUT,
      error ? text_format(output->context, "cannot write %s: %s", path, strerror(error)) : NULL);
}

static void read_rows_of_system(void *self, Box box, int64_t *columns, double *values, double *b) {
  const Client *client = self;
  const TealeafBox cells = box_for_caller(box);
  client_check(client, tealeaf_matrix(client->run, cells, columns, values));
  client_check(client, tealeaf_read(client->run, TEALEAF_RIGHT_HAND_SIDE, cells, b));
}

static void write_matrix(Client *client, const char *path) {
  const TealeafInfo *info = tealeaf_info(client->run);
  const int *cells = info->mesh.hi;
  const Triple shape = {{cells[X], cells[Y], info->axes == 3 ? cells[Z] : 0}};
  matrix_market_write(
      client->context, path,
      (LinearSystem){shape, box_from(info->tile), info->row_length, read_rows_of_system, client});
}

static void record_settings(RunRecord *record, const Client *client) {
  const Problem in_force = client_settings(client, record->problem);
  record->solver = in_force.solver;
  record->face_mean = in_force.mesh.face_mean;
}

static void gather_costs(RunRecord *record, const Client *client) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  record->resident_bytes = 1024.0 * (double)usage.ru_maxrss;
  ranks_sum(client->context, &record->resident_bytes, 1);
  client_check(client, tealeaf_costs(client->run, &record->costs));
}

/* A restarted run tells only of its own steps, so it keeps what the run before it wrote. */
static void keep_earlier(const RunRecord *record, const char *path) {
  if (record->is_restarted && record->context->ranks.rank == 0)
    set_aside(record->context, path, record->first_step);
}

/* tea.out is truncated here, once nothing that the user gave can be refused any more. */
static void simulate(Job *job, Client *client, const Inputs *inputs, RunRecord *record,
                     double began) {
  const Options *options = inputs->options;
  const Box tile = box_from(tealeaf_info(client->run)->tile);
  Beginning *beginning = beginning_open(client->context, &inputs->problem, tile);
  EnergyMeter *meter = options->report ? energy_open(client->context, record->platform.info) : NULL;
  Snapshots *snapshots = snapshots_open(client, options, beginning);
  check_outputs(inputs, snapshots);
  record->problem = &beginning->as_repeated;
  record->materials = beginning->cells.materials;
  beginning_start(beginning, client);
  record_settings(record, client);
  record->is_restarted = inputs->problem.restart_file;
  record->first_step = beginning->header.state.step;
  keep_earlier(record, options->out);
  open_log(&job->log, options->out);
  tea_out_heading(record);
  record->startup_seconds = seconds_now() - began;

  if (options->matrix)
    write_matrix(client, options->matrix);
  Judge judge = {.context = client->context, .inputs = inputs};
  time_loop_run(&(TimeLoop){client, snapshots, &judge, meter, record, writes_report(job, options),
                            job->context.ranks.rank == 0 && !options->quiet});
  record->output_seconds = seconds_now() - began - record->startup_seconds - record->solve_seconds;
  record_settings(record, client);
  gather_costs(record, client);
  record->joules = energy_total(meter);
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

Verdict run_deck(Job *job, const Options *options, double began) {
  Context *context = &job->context;
  const Inputs inputs = inputs_read(context, options);
  const int all_ranks = context->ranks.size;
  signals_catch();
  Client *client = plan_on_useful_ranks(job, options, &inputs.problem);
  RunRecord record = {.context = context,
                      .output = &job->log,
                      .platform = open_platform(client, options, all_ranks - context->ranks.size),
                      .deck = inputs.deck};
  simulate(job, client, &inputs, &record, began);
  return record.verdict;
}

void report_on_bandwidth(Job *job, const Options *options) {
  Log *output = &job->log;
  const Client *client = client_create(&job->context, options, NULL);
  const Platform platform = open_platform(client, options, 0);
  double bytes_per_second = 0;
  client_check(client, tealeaf_bandwidth(client->run, &bytes_per_second));
  log_line(output, TO_SCREEN, " Model: %s, on %s", platform.info->model, platform.info->device);
  log_line(output, TO_SCREEN, " Ranks: %d, threads on each: %d", platform.ranks,
           platform.info->threads);
  log_line(output, TO_SCREEN, " Memory bandwidth: %.1f GB/s", 1e-9 * bytes_per_second);
  log_flush(output);
  if (writes_report(job, options))
    report_bandwidth(&job->context, options->report, platform, bytes_per_second);
}
