#include "drivers/run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "comms/model_choice.h"
#include "comms/world.h"
#include "drivers/shared_failure.h"
#include "drivers/signals.h"
#include "drivers/time_loop.h"
#include "io/log.h"
#include "io/replacement.h"
#include "io/report.h"
#include "io/tea_out.h"
#include "src/models/loader.h"
#include "src/text.h"

static bool writes_report(const Options *options) { return options->report && world_rank() == 0; }

static Platform open_platform(const Options *options, int idle_ranks) {
  if (options->report)
    require_replaceable(options->report, 0);
  DeviceRequest request = {options->device, world_node_rank(), world_threads(), options->tuned,
                           options->device_name};
  return (Platform){options->command, model_choose(options->model, request), world_size(),
                    idle_ranks};
}

static Split choose_split(Split wish, const Mesh *mesh, int row_group) {
  if (wish.px == 0) {
    Split split = split_choose(mesh->x_cells, mesh->y_cells, row_group, world_size());
    if (split.px * split.py < world_size())
      note("a mesh of %d x %d cells cannot use %d ranks; it runs on %d", mesh->x_cells,
           mesh->y_cells, world_size(), split.px * split.py);
    return split;
  }
  if ((int64_t)wish.px * wish.py != world_size())
    fail(STATUS_BAD_INPUT, "--decomposition %dx%d needs %.0f ranks, and the job has %d", wish.px,
         wish.py, (double)wish.px * wish.py, world_size());
  if (!split_fits(wish, mesh->x_cells, mesh->y_cells, row_group))
    fail(STATUS_BAD_INPUT, "--decomposition %dx%d leaves a rank with none of the %d x %d cells%s",
         wish.px, wish.py, mesh->x_cells, mesh->y_cells,
         row_group > 1 ? ", since the rows of a preconditioner's block stay together" : "");
  return wish;
}

static Snapshots *open_snapshots(const Options *options, const Inputs *inputs,
                                 const Layout *layout) {
  const char *files[] = {options->out, options->report, inputs->deck, inputs->answers_file,
                         options->reference};
  enum { FILE_COUNT = sizeof files / sizeof *files };
  const char *named[FILE_COUNT + 1] = {0};
  for (int n = 0, count = 0; n < FILE_COUNT; n++)
    if (files[n])
      named[count++] = files[n];
  const Problem *problem = &inputs->problem;
  SnapshotPaths paths = {options->dump, options->checkpoint, problem->restart_file,
                         problem->initial_file};
  return snapshots_open(paths, named, problem, layout, problem_cells(problem));
}

/* The problem as tea.out and the report give it, to be repeated from any folder. A checkpoint of
 * the deck's own states need not be named: the run from its start ends the same. */
static Problem as_repeated(Problem problem, bool follows_deck) {
  bool needs_restart = problem.restart_file && (!follows_deck || problem.initial_file);
  problem.restart_file = needs_restart ? path_resolved(problem.restart_file) : NULL;
  problem.initial_file = problem.initial_file ? path_resolved(problem.initial_file) : NULL;
  return problem;
}

static void open_log(const char *path) {
  int error = log_open_file(path) ? 0 : errno;
  fail_if_rank_0_objects(error == ENOSPC || error == EDQUOT ? STATUS_RUN_FAILED : STATUS_BAD_INPUT,
                         error ? text_format("cannot write %s: %s", path, strerror(error)) : NULL);
}

static void gather_costs(RunRecord *record, const Simulation *simulation) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  double bytes[] = {simulation_peak_bytes(simulation), 1024.0 * (double)usage.ru_maxrss};
  record->most_field_bytes = bytes[0];
  world_max(&record->most_field_bytes, 1);
  world_sum(bytes, 2);
  record->field_bytes = bytes[0];
  record->resident_bytes = bytes[1];

  work_done = record->work;
  record->work = statistics_work();
  if (record->problem->profiler_on)
    record->profile_count = statistics_profile(&record->profile);
}

/* tea.out is truncated here, once nothing that the user gave can be refused any more. */
static void simulate(const Options *options, const Inputs *inputs, const Layout *layout,
                     RunRecord *record, double began) {
  const Problem *problem = &inputs->problem;
  Snapshots *snapshots = open_snapshots(options, inputs, layout);
  Start start = snapshots_start(snapshots);
  Problem repeated = as_repeated(*problem, start.follows_deck);
  record->problem = &repeated;
  Simulation *simulation =
      simulation_create(&problem->mesh, &problem->solver, layout, options->staging);
  simulation_load(simulation, start.cells);
  record->solver = simulation_settings(simulation);
  record->stop_formula = simulation_stop_formula(simulation);
  record->is_staged = simulation_is_staged(simulation);
  open_log(options->out);
  tea_out_heading(record);
  record->startup_seconds = seconds_now() - began;

  Judge judge = {.options = options, .inputs = inputs};
  time_loop_run(&(TimeLoop){simulation, snapshots, &judge, record, writes_report(options),
                            world_rank() == 0 && !options->quiet});
  record->output_seconds = seconds_now() - began - record->startup_seconds - record->solve_seconds;
  gather_costs(record, simulation);
  judge_decide(&judge, record, start.follows_deck);
  tea_out_verdict(record);
  tea_out_ending(record);
  log_close_file();

  record->notices = log_notices(&record->notice_count);
  if (writes_report(options))
    report_run(options->report, record);
  record->problem = problem;
  free(repeated.initial_file);
  free(repeated.restart_file);
  snapshots_close(snapshots);
  simulation_destroy(simulation);
}

ExitStatus run_deck(const Options *options, double began) {
  Inputs inputs = inputs_read(options);
  const Mesh *mesh = &inputs.problem.mesh;
  int row_group = simulation_row_group(&inputs.problem.solver);
  Split split = choose_split(options->split, mesh, row_group);
  int idle_ranks = world_size() - split.px * split.py;
  signals_catch();
  world_keep(split.px * split.py, signals_pass_on);

  Layout layout = layout_create(split, mesh->x_cells, mesh->y_cells, row_group);
  RunRecord record = {.platform = open_platform(options, idle_ranks),
                      .deck = inputs.deck,
                      .problem = &inputs.problem,
                      .split = split};
  simulate(options, &inputs, &layout, &record, began);

  free(record.steps);
  free(record.summaries);
  free(record.profile);
  model_close();
  layout_destroy(&layout);
  inputs_destroy(&inputs);
  return record.verdict == VERDICT_FAILED ? STATUS_NOT_VERIFIED : STATUS_DONE;
}

ExitStatus run_bandwidth(const Options *options) {
  Platform platform = open_platform(options, 0);
  double bytes_per_second = measure_bandwidth();
  log_line(TO_SCREEN, " Model: %s, on %s", platform.device->model, platform.device->name);
  log_line(TO_SCREEN, " Ranks: %d, threads on each: %d", platform.ranks, platform.device->threads);
  log_line(TO_SCREEN, " Memory bandwidth: %.1f GB/s", 1e-9 * bytes_per_second);
  log_flush();
  if (writes_report(options))
    report_bandwidth(options->report, platform, bytes_per_second);
  model_close();
  return STATUS_DONE;
}
