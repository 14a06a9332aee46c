#include "io/log/report.h"

#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/deck/keywords.h"
#include "io/log/deck_writer.h"
#include "io/log/profile_table.h"
#include "src/base/build_info.h"
#include "src/base/memory.h"

enum { REPORT_FORMAT_VERSION = 1 };

static void put_program(YamlWriter *out) {
  char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Get_library_version(mpi, &length);
  mpi[strcspn(mpi, ",\n")] = '\0';

  begin_mapping(out, "program");
  put_text(out, "version", BUILD_VERSION);
  put_text(out, "commit", BUILD_COMMIT);
  put_text(out, "compiler", BUILD_COMPILER);
  put_text(out, "flags", BUILD_FLAGS);
  put_text(out, "mpi", mpi);
  end_mapping(out);
}

static void put_platform(YamlWriter *out, Platform platform) {
  char host[MPI_MAX_PROCESSOR_NAME];
  int length;
  MPI_Get_processor_name(host, &length);

  const TealeafInfo *info = platform.info;
  begin_mapping(out, "platform");
  put_text(out, "host", host);
  put_word(out, "model", info->model);
  put_text(out, "model_compiler", info->compiler);
  put_word(out, "kernels", info->is_tuned ? "tuned" : "portable");
  put_text(out, "device", info->device);
  put_integer(out, "device_number", info->device_number);
  put_boolean(out, "is_gpu", info->is_gpu);
  put_integer(out, "ranks", platform.ranks);
  put_integer(out, "idle_ranks", platform.idle_ranks);
  put_integer(out, "threads", info->threads);
  put_integer(out, "nodes", platform.nodes);
  end_mapping(out);
}

static YamlWriter *begin_report(Context *context, const char *path, Platform platform) {
  const char *ending = path ? strrchr(path, '.') : NULL;
  YamlWriter *out =
      ending && strcasecmp(ending, ".json") == 0 ? writer_open_json(context) : writer_open(context);
  put_integer(out, "format_version", REPORT_FORMAT_VERSION);
  put_program(out);
  begin_list(out, "command");
  for (char **word = platform.command; *word; word++)
    put_text(out, NULL, *word);
  end_list(out);
  put_platform(out, platform);
  return out;
}

static void put_split(YamlWriter *out, const TealeafInfo *info) {
  put_integer(out, "x_ranks", info->ranks[X]);
  put_integer(out, "y_ranks", info->ranks[Y]);
  put_integer(out, "z_ranks", info->ranks[Z]);
}

static void put_decomposition(YamlWriter *out, const TealeafInfo *info) {
  begin_mapping(out, "decomposition");
  put_split(out, info);
  put_boolean(out, "staging_buffer", info->is_staged);
  put_word(out, "transport", info->transport);
  put_boolean(out, "loopback", info->loops_back);
  end_mapping(out);
}

static void put_ranks(YamlWriter *out, RankTable table) {
  begin_list(out, "ranks");
  for (const RankRecord *rank = table.of; rank < table.of + table.count; rank++) {
    begin_row(out, NULL);
    put_integer(out, "rank", rank->rank);
    put_text(out, "host", rank->host);
    put_text(out, "device", rank->device);
    put_integer(out, "device_number", rank->device_number);
    put_integer(out, "cores", rank->cores);
    put_integer(out, "threads", rank->threads);
    if (rank->own.bytes_per_second > 0) {
      put_real(out, "gigabytes_per_second", 1e-9 * rank->own.bytes_per_second);
    } else {
      put_integer(out, "cells", (int64_t)rank->cells);
      put_real(out, "kernel_seconds", rank->own.kernel_seconds);
      put_real(out, "wait_seconds", rank->own.wait_seconds);
    }
    end_mapping(out);
  }
  end_list(out);
  begin_list(out, "slow_ranks");
  for (int n = 0; n < table.count; n++)
    if (rank_is_slow(&table.of[n]))
      put_integer(out, NULL, n);
  end_list(out);
}

static void put_notices(YamlWriter *out, const Context *context) {
  for (int is_warning = false; is_warning <= true; is_warning++) {
    begin_list(out, is_warning ? "warnings" : "notes");
    for (int n = 0; n < context->notice_count; n++)
      if (context->notices[n].is_warning == is_warning)
        put_text(out, NULL, context->notices[n].message);
    end_list(out);
  }
}

static void put_method(YamlWriter *out, const RunRecord *record) {
  const SolverSettings *solver = &record->solver;
  begin_mapping(out, "solver");
  put_word(out, "name", solver->solver->name);
  put_word(out, "preconditioner",
           choice_word("tl_preconditioner_type", (int)solver->preconditioner));
  put_word(out, "stopping_rule",
           solver->fixed_iterations ? "fixed" : choice_word("tl_stop", (int)solver->stop));
  put_text(out, "stopping_formula", record->platform.info->stop_formula);
  put_real(out, "eps", solver->eps);
  put_integer(out, "halo_depth", solver->halo_depth);
  put_word(out, "overlap", choice_word("tl_overlap", (int)solver->overlap));
  put_boolean(out, "reproducible", solver->is_reproducible);
  put_word(out, "face_mean", choice_word("tl_face_mean", (int)record->face_mean));
  if (solver->solver->traits & HAS_CG_FORM)
    put_word(out, "cg_form", choice_word("tl_cg_form", (int)solver->cg_form));
  if (solver->solver->traits & HAS_LEVELS) {
    put_word(out, "multigrid_precision",
             choice_word("tl_multigrid_precision", (int)solver->cycle_precision));
    put_word(out, "multigrid_levels", choice_word("tl_multigrid_levels", (int)solver->levels));
  }
  if (solver->solver->traits & HAS_INNER_STEPS)
    put_integer(out, "inner_steps", solver->inner_steps);
  end_mapping(out);
}

static void put_history(YamlWriter *out, const TealeafResult *result) {
  begin_list(out, "residual_history");
  for (int n = 0; n < result->history_length; n++)
    put_real(out, NULL, result->history[n].residual);
  end_list(out);
  begin_list(out, "history_iterations");
  for (int n = 0; n < result->history_length; n++)
    put_integer(out, NULL, result->history[n].iteration);
  end_list(out);
}

static void put_range(YamlWriter *out, const char *key, TealeafRange range) {
  begin_row(out, key);
  put_real(out, "lowest", range.lowest);
  put_real(out, "highest", range.highest);
  end_mapping(out);
}

static void put_readings(YamlWriter *out, const TealeafReadings *readings) {
  put_range(out, "temperature", readings->body);
  begin_mapping(out, "probes");
  for (int n = 0; n < readings->probe_count; n++)
    put_real(out, readings->probes[n].name, readings->probes[n].temperature);
  end_mapping(out);
  begin_mapping(out, "surface_temperature");
  for (int n = 0; n < readings->surface_count; n++)
    put_range(out, readings->surfaces[n].name, readings->surfaces[n].temperatures);
  end_mapping(out);
  begin_mapping(out, "heat_flow");
  for (int n = 0; n < readings->surface_count; n++)
    put_real(out, readings->surfaces[n].name, readings->surfaces[n].heat_flow);
  end_mapping(out);
}

static void put_step(YamlWriter *out, const StepRecord *step, const Problem *problem) {
  const TealeafResult *result = &step->result;
  begin_row(out, NULL);
  put_integer(out, "step", step->step);
  put_real(out, "time", step->time);
  put_real(out, "timestep", result->timestep);
  put_integer(out, "solves", result->solves);
  put_integer(out, "iterations", result->iterations);
  put_integer(out, "extra_iterations", result->extra_iterations);
  put_boolean(out, "converged", result->converged);
  put_real(out, "residual", result->residual);
  put_real(out, "initial_residual", result->initial_residual);
  put_real(out, "seconds", step->result.seconds);
  if (problem->check_result)
    put_real(out, "true_residual", step->result.true_residual);
  if (problem->solver.solver->traits & HAS_INNER_STEPS)
    put_integer(out, "inner_iterations", result->inner_iterations);
  if (result->switched) {
    put_integer(out, "cg_iterations", result->cg_iterations);
    put_real(out, "lowest_eigenvalue", result->lowest_eigenvalue);
    put_real(out, "highest_eigenvalue", result->highest_eigenvalue);
    put_real(out, "seconds_after_switch", result->seconds_after_switch);
  }
  if (step->has_readings)
    put_readings(out, &step->readings);
  if (result->history)
    put_history(out, result);
  end_mapping(out);
}

static void put_summary(YamlWriter *out, const SummaryRecord *summary) {
  begin_row(out, NULL);
  put_integer(out, "step", summary->step);
  put_real(out, "time", summary->time);
  put_real(out, "volume", summary->sums.volume);
  put_real(out, "mass", summary->sums.mass);
  put_real(out, "energy", summary->sums.energy);
  put_real(out, "u", summary->sums.u);
  put_real(out, "spread", summary->sums.spread);
  end_mapping(out);
}

/* A run that failed has no readings, and its flows are unknown. */
static void put_heat(YamlWriter *out, const RunRecord *record) {
  if (record->readings) {
    put_readings(out, record->readings);
  } else {
    const Openings openings = problem_openings(record->context, record->problem);
    begin_mapping(out, "heat_flow");
    for (int n = 0; n < openings.count; n++)
      put_real(out, openings.of[n].name, NAN);
    end_mapping(out);
    release(openings.of);
  }
  put_real(out, "heat_made", record->last_step.result.heat_made);
}

static void put_costs(YamlWriter *out, const RunRecord *record) {
  begin_mapping(out, "work");
  put_integer(out, "steps", record->steps_taken);
  put_integer(out, "unconverged_steps", record->unconverged_steps);
  put_integer(out, "solves", record->solves);
  put_integer(out, "iterations", record->iterations);
  put_integer(out, "inner_iterations", record->inner_iterations);
  put_integer(out, "extra_iterations", record->extra_iterations);
  put_integer(out, "extra_multigrid_iterations", record->extra_multigrid_iterations);
  put_integer(out, "operator_applications", record->costs->operator_applications);
  put_integer(out, "halo_exchanges", record->costs->halo_exchanges);
  put_integer(out, "global_sums", record->costs->global_sums);
  put_integer(out, "messages", record->costs->messages);
  put_integer(out, "message_bytes", record->costs->message_bytes);
  end_mapping(out);

  begin_mapping(out, "seconds");
  put_real(out, "startup", record->startup_seconds);
  put_real(out, "solve", record->solve_seconds);
  put_real(out, "output", record->output_seconds);
  end_mapping(out);

  begin_mapping(out, "joules");
  put_real(out, "solve", record->joules.solve);
  put_real(out, "gpu", record->joules.gpu);
  put_real(out, "cpu", record->joules.cpu);
  end_mapping(out);

  begin_mapping(out, "memory");
  put_integer(out, "field_bytes", (int64_t)record->costs->field_bytes);
  put_integer(out, "field_bytes_per_rank", (int64_t)record->costs->most_field_bytes);
  put_real(out, "field_bytes_per_cell", record->costs->field_bytes / record_cells(record));
  put_integer(out, "resident_bytes", (int64_t)record->resident_bytes);
  end_mapping(out);
}

static void put_profile(YamlWriter *out, const RunRecord *record) {
  begin_mapping(out, "profile");
  begin_list(out, "activities");
  for (int n = 0; n < record->costs->activity_count; n++) {
    const TealeafActivity *line = &record->costs->activities[n];
    begin_row(out, NULL);
    put_word(out, "name", line->name);
    put_word(out, "kind", line->is_communication ? "communication" : "kernel");
    put_real(out, "seconds", line->mean);
    put_real(out, "least_seconds", line->least);
    put_real(out, "most_seconds", line->most);
    put_real(out, "imbalance", profile_imbalance(line));
    put_integer(out, "calls", line->calls);
    put_integer(out, "bytes", (int64_t)line->bytes);
    put_real(out, "gigabytes_per_second", profile_bandwidth(line));
    if (line->level >= 0)
      put_integer(out, "level", line->level);
    end_mapping(out);
  }
  end_list(out);

  begin_list(out, "levels");
  for (int level = 0; level < profile_level_count(record); level++) {
    LevelSeconds seconds = profile_of_level(record, level);
    begin_row(out, NULL);
    put_integer(out, "level", level);
    put_real(out, "kernel_seconds", seconds.kernels);
    put_real(out, "communication_seconds", seconds.communication);
    end_mapping(out);
  }
  end_list(out);
  end_mapping(out);
}

static void put_check(YamlWriter *out, const char *key, const Check *check) {
  if (!check->source) {
    put_text(out, key, NULL);
    return;
  }
  begin_mapping(out, key);
  put_text(out, "source", check->source);
  put_real(out, "expected_u", check->expected_u);
  put_real(out, "relative_difference", check->difference);
  put_boolean(out, "agrees", check->verdict == VERDICT_PASSED);
  end_mapping(out);
}

static void put_outcome(YamlWriter *out, const RunRecord *record) {
  const TealeafResult *result = &record->last_step.result;
  begin_mapping(out, "checks");
  put_real(out, "true_residual", record->steps_taken ? result->true_residual : NAN);
  put_real(out, "error_bound", record->steps_taken ? result->error_bound : NAN);
  put_real(out, "energy_drift", record->failure ? NAN : record->last_summary.sums.drift);
  put_check(out, "known_answer", &record->known_answer);
  put_check(out, "reference", &record->reference);
  end_mapping(out);

  put_notices(out, record->context);
  put_text(out, "failure", record->failure);
  put_boolean(out, "restarted", record->is_restarted);
  put_boolean(out, "interrupted", record->stopped_by);
  put_word(out, "verdict", verdict_word(record->verdict));
}

void report_run(const char *path, const RunRecord *record) {
  YamlWriter *out = begin_report(record->context, path, record->platform);
  put_text(out, "deck", record->deck);
  begin_mapping(out, "problem");
  deck_put(out, record->problem);
  end_mapping(out);
  put_method(out, record);
  put_decomposition(out, record->platform.info);

  begin_list(out, "steps");
  for (int n = 0; n < record->step_count; n++)
    put_step(out, &record->steps[n], record->problem);
  end_list(out);
  begin_list(out, "summaries");
  for (int n = 0; n < record->summary_count; n++)
    put_summary(out, &record->summaries[n]);
  end_list(out);
  put_heat(out, record);

  put_costs(out, record);
  if (record->problem->profiler_on) {
    put_profile(out, record);
    put_ranks(out, record->ranks);
  }
  put_outcome(out, record);
  writer_save(out, path);
}

static void put_phase(YamlWriter *out, const PhaseRecord *phase) {
  begin_mapping(out, phase->name);
  put_real(out, "rate", phase->rate);
  put_real(out, "seconds", phase->result.seconds);
  put_integer(out, "solves", phase->result.solves);
  put_real(out, "largest_error", phase->result.largest_error);
  put_integer(out, "iterations", phase->result.iterations);
  put_real(out, "check_seconds", phase->result.check_seconds);
  put_word(out, "kernels", phase->is_tuned ? "tuned" : "portable");
  if (phase->solver.solver->traits & HAS_CG_FORM)
    put_word(out, "cg_form", choice_word("tl_cg_form", (int)phase->solver.cg_form));
  end_mapping(out);
}

void report_benchmark(const char *path, const BenchmarkRecord *record) {
  const TealeafInfo *info = record->platform.info;
  YamlWriter *out = begin_report(record->context, path, record->platform);
  put_decomposition(out, info);
  begin_mapping(out, "benchmark");
  put_boolean(out, "valid", !record->why_invalid);
  put_text(out, "why_invalid", record->why_invalid);
  put_integer(out, "cells", (int64_t)record->cells);
  put_integer(out, "x_cells", info->mesh.hi[X]);
  put_integer(out, "y_cells", info->mesh.hi[Y]);
  put_real(out, "memory_share", record->memory_share);
  begin_mapping(out, "phases");
  for (int n = 0; n < PHASES; n++)
    put_phase(out, &record->phases[n]);
  end_mapping(out);
  put_real(out, "figure_of_merit", record->figure_of_merit);
  end_mapping(out);
  put_ranks(out, record->ranks);
  put_notices(out, record->context);
  put_text(out, "failure", record->failure);
  put_word(out, "verdict", verdict_word(record->failure ? VERDICT_FAILED : VERDICT_PASSED));
  writer_save(out, path);
}

void report_bandwidth(Context *context, const char *path, Platform platform,
                      double bytes_per_second, RankTable ranks) {
  YamlWriter *out = begin_report(context, path, platform);
  begin_mapping(out, "bandwidth");
  put_real(out, "gigabytes_per_second", 1e-9 * bytes_per_second);
  end_mapping(out);
  put_ranks(out, ranks);
  put_notices(out, context);
  writer_save(out, path);
}

void report_dry_run(Context *context, const char *path, Platform platform, Footprint footprint) {
  YamlWriter *out = begin_report(context, path, platform);
  begin_mapping(out, "decomposition");
  put_split(out, platform.info);
  end_mapping(out);
  begin_mapping(out, "dry_run");
  for (int axis = 0; axis < AXES && axis < platform.info->axes; axis++)
    put_integer(out, (const char *[]){"x_cells", "y_cells", "z_cells"}[axis],
                platform.info->mesh.hi[axis]);
  put_integer(out, "cells_per_rank", (int64_t)footprint.most_cells);
  put_boolean(out, "fits", footprint.fits);
  end_mapping(out);
  begin_mapping(out, "memory");
  put_integer(out, "field_bytes", (int64_t)footprint.bytes);
  put_integer(out, "field_bytes_per_rank", (int64_t)footprint.most_bytes);
  end_mapping(out);
  put_notices(out, context);
  writer_save(out, path);
}
