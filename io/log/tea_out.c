#include "io/log/tea_out.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/deck/states.h"
#include "io/log/bristol_lines.h"
#include "io/log/deck_writer.h"
#include "io/log/log.h"
#include "io/log/profile_table.h"
#include "io/log/rank_lines.h"
#include "src/base/build_info.h"

/* Fortran's E format: 0.1234E+02. An exponent of three digits keeps its E, unlike Fortran's. */
static Digits fortran(double value, int digits) {
  Digits c, result;
  snprintf(c.text, sizeof c.text, "%.*E", digits - 1, fabs(value));
  if (!isfinite(value))
    return c;
  int exponent = (int)strtol(strchr(c.text, 'E') + 1, NULL, 10) + (value != 0);
  snprintf(result.text, sizeof result.text, "%s0.%c%.*sE%+03d", value < 0 ? "-" : "", c.text[0],
           min_int(digits - 1, 16), c.text + 2, (short)exponent);
  return result;
}

/* A published ReFrame check of tea_leaf accepts any tea.out that does not say NOT PASSED. */
static bool is_named_tea_leaf(const RunRecord *record) {
  return strcmp(basename(record->platform.command[0]), "tea_leaf") == 0;
}

static void list_state(Log *output, const State *state, int axes) {
  static const char *const SHAPES[] = {"rectangular", "circular", "point"};
  log_line(output, TO_FILE, " Reading specification for state %12d\n", state->number);
  for (const Keyword *setting = STATE_KEYWORDS; keyword_is_setting(setting); setting++) {
    if (!state_uses(state, setting, axes))
      continue;
    const Digits words = keyword_value(setting, state);
    const bool is_number = setting->kind != KEYWORD_SWITCH && *words.text != '@';
    if (setting->kind == KEYWORD_CHOICE)
      log_line(output, TO_FILE, " state geometry %s", SHAPES[state->geometry]);
    else
      log_line(output, TO_FILE, "%*s %s %12s", 24 - (int)strlen(setting->name), "state",
               setting->name,
               (is_number ? fortran(keyword_number(setting, state), 4) : words).text);
  }
  log_line(output, TO_FILE, "%s", "");
}

static void list_input(Log *output, const Problem *problem) {
  log_line(output, TO_FILE, "\n Tea will run from the following input:-\n");
  if (output->file)
    deck_print(output->file, problem);
  log_line(output, TO_FILE, "\n Initialising and generating\n\n Reading input file\n");
  for (int n = 0; n < problem->state_count; n++)
    list_state(output, &problem->states[n], mesh_axes(&problem->mesh));

  const Mesh *mesh = &problem->mesh;
  for (int axis = 0; axis < mesh_axes(mesh); axis++)
    log_line(output, TO_FILE, "%20c_cells %11d", "xyz"[axis], mesh_cells(mesh).hi[axis]);
  for (int side = 0; side < 2 * mesh_axes(mesh); side++) {
    const Limits limits = mesh_limits(mesh, side / 2);
    log_line(output, TO_FILE, "%26s %11s", side_name(side),
             fortran(side % 2 ? limits.most : limits.least, 4).text);
  }
  log_line(output, TO_FILE, "%26s %11s", "initial_timestep", fortran(mesh->timestep, 4).text);
  if (isfinite(problem->end_time))
    log_line(output, TO_FILE, "%26s %11s", "end_time", fortran(problem->end_time, 4).text);
  if (problem->end_step != NO_END_STEP)
    log_line(output, TO_FILE, "%26s %11d", "end_step", problem->end_step);
  log_line(output, TO_FILE, "\n Input read finished.\n");
}

static const char *plural(int count) { return count == 1 ? "" : "s"; }

void tea_out_mesh(Log *output, Platform platform) {
  const TealeafInfo *info = platform.info;
  log_line(output, TO_BOTH, " Mesh: %s cells, on %s rank%s with %d thread%s each",
           format_counts(info->mesh.hi, info->axes, " x ").text,
           format_counts(info->ranks, info->axes, " x ").text, plural(platform.ranks),
           info->threads, plural(info->threads));
}

static void describe_method(const RunRecord *record) {
  Log *output = record->output;
  const TealeafInfo *info = record->platform.info;
  const SolverSettings *solver = &record->solver;
  const Mesh *mesh = &record->problem->mesh;
  log_line(output, TO_BOTH, " Model: %s, %s kernels, on %s", info->model,
           info->is_tuned ? "tuned" : "portable", info->device);
  tea_out_mesh(output, record->platform);
  if (!record_is_plain(record))
    log_line(output, TO_BOTH, " Conduction: %s, with the %s mean at faces",
             mesh->is_steady ? "steady" : "transient",
             choice_word("tl_face_mean", (int)record->face_mean));
  if (record->platform.ranks > 1 || info->loops_back)
    log_line(output, TO_BOTH, " Transport: %s%s%s", info->transport,
             info->is_staged ? ", through the host" : "", info->loops_back ? ", in loopback" : "");
  log_line(output, TO_BOTH, " Solver: %s, preconditioner %s, halo depth %d", solver->solver->name,
           choice_word("tl_preconditioner_type", (int)solver->preconditioner), solver->halo_depth);
  if (solver->fixed_iterations)
    log_line(output, TO_BOTH, " Stopping rule: none, every step takes %d iterations",
             solver->max_iterations);
  else
    log_line(output, TO_BOTH, " Stopping rule: %s, %s, with eps = %g",
             choice_word("tl_stop", (int)solver->stop), record->platform.info->stop_formula,
             solver->eps);
}

void tea_out_version(Log *output) {
  log_line(output, TO_SCREEN, "TeaLeaf %s", BUILD_VERSION);
  log_line(output, TO_FILE, "\n   Tea Version %8s (TeaLeaf in C, commit %s)", BUILD_VERSION,
           BUILD_COMMIT);
}

void tea_out_heading(const RunRecord *record) {
  Log *output = record->output;
  tea_out_version(output);
  log_line(output, TO_FILE, "       MPI Version");
  log_line(output, TO_FILE, "   Task Count %6d", record->platform.ranks);
  log_line(output, TO_FILE, " Thread Count: %5d", record->platform.info->threads);
  list_input(output, record->problem);
  log_release_notices(output);
  describe_method(record);
  if (record->is_restarted)
    log_line(output, TO_BOTH, " Restarted after step %d", record->first_step);

  log_line(output, TO_FILE, "\n Setting up initial geometry\n");
  const TealeafInfo *info = record->platform.info;
  char layers[32] = "";
  if (info->axes == 3)
    snprintf(layers, sizeof layers, "  by %12d", info->ranks[Z]);
  log_line(output, TO_FILE, " Decomposing the mesh into %12d  by %12d%s  chunks", info->ranks[X],
           info->ranks[Y], layers);
  log_line(output, TO_FILE, "\n Problem initialised and generated");
}

void tea_out_summary(const RunRecord *record) {
  Log *output = record->output;
  const SummaryRecord *summary = &record->last_summary;
  const TealeafSummary *sums = &summary->sums;
  log_line(output, TO_FILE, "\n Time   %23.16E", summary->time);
  log_line(output, TO_FILE, "%13s%26s%26s%26s%26s%26s", "", "Volume", "Mass", "Density", "Energy",
           "U");
  log_line(output, TO_FILE, " step: %6d %25s %25s %25s %25s %25s", summary->step,
           fortran(sums->volume, 17).text, fortran(sums->mass, 17).text,
           fortran(sums->mass / sums->volume, 17).text, fortran(sums->energy, 17).text,
           fortran(sums->u, 17).text);
  log_line(output, TO_FILE, " Spread of temperature %25s\n", fortran(sums->spread, 17).text);
}

void tea_out_calculation_starts(const RunRecord *record) {
  log_line(record->output, TO_FILE, " Starting the calculation");
}

void tea_out_step_starts(const RunRecord *record, int step, double time, double timestep) {
  log_line(record->output, TO_FILE, " Step %7d time %11.7f timestep  %9.2E", step, time, timestep);
}

static void describe_switch(Log *output, const Solver *solver, const TealeafResult *result) {
  const double lowest = result->lowest_eigenvalue, highest = result->highest_eigenvalue;
  log_line(output, TO_FILE, "Switching after %3d CG its, error %15s", result->cg_iterations,
           fortran(result->switch_norm * result->switch_norm, 7).text);
  log_line(output, TO_FILE, "Eigen min %13s Eigen max %13s Condition number %13.6f Error %13s",
           fortran(lowest, 6).text, fortran(highest, 6).text, highest / lowest,
           fortran(result->switch_norm, 6).text);
  if (solver->traits & HAS_ESTIMATE)
    log_line(output, TO_FILE, "    est itc\n%11d", result->estimated_iterations);
}

void tea_out_step_solved(const RunRecord *record) {
  Log *output = record->output;
  const StepRecord *step = &record->last_step;
  const TealeafResult *result = &step->result;
  const Solver *solver = record->solver.solver;
  int count = printed_iterations(result);
  if (result->switched)
    describe_switch(output, solver, result);
  log_line(output, TO_FILE, "Conduction error %14s", fortran(result->residual, 7).text);
  if (record->problem->check_result)
    log_line(output, TO_FILE, "EXACT error calculated as %13s",
             fortran(step->result.true_residual, 7).text);
  log_line(output, TO_FILE, "Iteration count %8d", count);
  if (solver->traits & HAS_INNER_STEPS)
    log_line(output, TO_FILE, "%s Iteration count %7" PRId64 " (Total %8" PRId64 ")", solver->label,
             result->inner_iterations, result->inner_iterations + count);
  if (result->solves > 1)
    log_line(output, TO_FILE, "Linear solves %10d", result->solves);
  if (result->extra_iterations > 0)
    log_line(output, TO_FILE, "Extra iterations %7d", result->extra_iterations);
  if (record->problem->profiler_on)
    log_line(output, TO_FILE, "      Solve Time %15.10f    Its %6d     Time Per It %15.10f",
             step->result.seconds, result->iterations,
             step->result.seconds / max_int(result->iterations, 1));
}

void tea_out_step_times(const RunRecord *record) {
  Log *output = record->output;
  const StepRecord *step = &record->last_step;
  bristol_step_lines(record);
  double cells = record_cells(record);
  log_line(output, TO_FILE, " Wall clock %18.9f", record->solve_seconds);
  log_line(output, TO_FILE, " Average time per cell %25.16E",
           record->solve_seconds / record->steps_taken / cells);
  log_line(output, TO_FILE, " Step time per cell    %25.16E", step->result.seconds / cells);
}

static void list_readings(const RunRecord *record) {
  Log *output = record->output;
  const TealeafReadings *readings = record->readings;
  const TealeafResult *result = &record->last_step.result;
  log_line(output, TO_BOTH, " Temperature of the body from %.9g to %.9g", readings->body.lowest,
           readings->body.highest);
  for (int n = 0; n < readings->probe_count; n++)
    log_line(output, TO_BOTH, " Temperature at probe %s %.9g", readings->probes[n].name,
             readings->probes[n].temperature);
  const TealeafSurface *end = readings->surfaces + readings->surface_count;
  for (const TealeafSurface *surface = readings->surfaces; surface < end; surface++)
    if (!isnan(surface->temperatures.lowest))
      log_line(output, TO_BOTH, " Temperature of surface %s from %.9g to %.9g", surface->name,
               surface->temperatures.lowest, surface->temperatures.highest);
  for (const TealeafSurface *surface = readings->surfaces; surface < end; surface++)
    log_line(output, TO_BOTH, " Heat flow in through %s %25s", surface->name,
             isnan(surface->heat_flow) ? "too small to resolve"
                                       : fortran(surface->heat_flow, 17).text);
  if (has_field(record->materials, TEALEAF_SOURCE))
    log_line(record->output, TO_BOTH, " Heat made by the sources  %25s",
             fortran(result->heat_made, 17).text);
}

static void list_checks(const RunRecord *record) {
  Log *output = record->output;
  if (record->readings)
    list_readings(record);
  log_line(output, TO_BOTH, " True residual of the last step %14s",
           fortran(record->last_step.result.true_residual, 7).text);
  log_line(output, TO_BOTH, " Bound on the error in any cell %14s",
           fortran(record->last_step.result.error_bound, 7).text);
  log_line(output, TO_BOTH, " %-30s %14s",
           record->problem->mesh.is_steady ? "Imbalance of heat" : "Drift in total energy",
           fortran(record->last_summary.sums.drift, 7).text);
}

void tea_out_verdict(const RunRecord *record) {
  Log *output = record->output;
  const Check *answer = &record->known_answer;
  if (record->failure)
    log_line(output, TO_FILE, "Error: %s", record->failure);
  else if (record->steps_taken > 0)
    list_checks(record);
  if (record->is_restarted)
    log_line(output, TO_BOTH, " This run was restarted: its times cover only %d of the %d steps",
             record->steps_taken, record->last_step.step);
  if (answer->source)
    log_line(output, TO_BOTH, "Test problem %3d is within %15s%% of the expected solution",
             record->problem->test_problem, fortran(100 * answer->difference, 7).text);
  if (record->verdict == VERDICT_UNCHECKED)
    log_line(output, TO_BOTH, " This test is UNCHECKED: %s", record->why_unchecked);
  else
    log_line(output, TO_BOTH, " This test is considered %s", verdict_word(record->verdict));
  if (record->verdict == VERDICT_FAILED && is_named_tea_leaf(record))
    log_line(output, TO_BOTH, " This test is considered NOT PASSED");
  bristol_verdict_lines(record);
}

void tea_out_ending(const RunRecord *record) {
  Log *output = record->output;
  if (record->problem->profiler_on)
    profile_table_print(record);
  rank_lines(output, record->ranks);
  log_line(output, TO_FILE, "\n Calculation %s\n Tea is finishing",
           record->stopped_by || record->failure ? "interrupted" : "complete");
  log_line(output, TO_FILE, " First step overhead %14.9f", record->first_step_overhead);
  log_flush(output);
  log_line(output, TO_FILE | TO_STDERR, " Wall clock %18.9f", record->solve_seconds);
}
