#include "io/log/benchmark_lines.h"

#include "io/log/rank_lines.h"
#include "io/log/tea_out.h"

void benchmark_heading(const BenchmarkRecord *record) {
  Log *output = record->output;
  const TealeafInfo *info = record->platform.info;
  tea_out_version(output);
  log_release_notices(output);
  log_line(output, TO_BOTH, " Model: %s, on %s", info->model, info->device);
  tea_out_mesh(output, record->platform);
  if (!isnan(record->memory_share))
    log_line(output, TO_BOTH, " Memory: %.3g%% of each %s", 100 * record->memory_share,
             info->is_gpu ? "GPU" : "node");
  log_line(output, TO_BOTH, "\n %-10s %10s %-18s %7s %9s %14s", "Phase", "Rate", "", "Solves",
           "Seconds", "Largest error");
  log_flush(output);
}

void benchmark_phase_line(Log *output, const PhaseRecord *phase) {
  const TealeafPhaseResult *result = &phase->result;
  if (phase->is_right)
    log_line(output, TO_BOTH, " %-10s %10.4e %-18s %7d %9.3f %14.1e", phase->name, phase->rate,
             phase->unit, result->solves, result->seconds, result->largest_error);
  else
    log_line(output, TO_BOTH, " %-10s %10s %-18s %7d %9.3f %14.1e", phase->name, "wrong", "",
             result->solves, result->seconds, result->largest_error);
  log_flush(output);
}

void benchmark_ending(const BenchmarkRecord *record) {
  Log *output = record->output;
  rank_lines(output, record->ranks);
  if (record->failure)
    log_line(output, TO_FILE, "\nError: %s", record->failure);
  else
    log_line(output, TO_BOTH, "\n Figure of merit: %.4e", record->figure_of_merit);
  log_line(output, TO_BOTH, " This test is considered %s",
           verdict_word(record->failure ? VERDICT_FAILED : VERDICT_PASSED));
  if (record->why_invalid)
    log_line(output, TO_BOTH, " This benchmark is NOT VALID: %s", record->why_invalid);
  else
    log_line(output, TO_BOTH, " This benchmark is VALID");
}
