#include "io/log/profile_table.h"

#include <inttypes.h>
#include <math.h>

#include "io/log/log.h"

double profile_imbalance(const TealeafActivity *line) {
  return line->mean > 0 ? line->most / line->mean : 1;
}

double profile_bandwidth(const TealeafActivity *line) {
  return line->most > 0 ? 1e-9 * line->bytes / line->most : 0;
}

int profile_level_count(const RunRecord *record) {
  int count = 0;
  for (int n = 0; n < record->costs->activity_count; n++)
    count = max_int(count, record->costs->activities[n].level + 1);
  return count;
}

LevelSeconds profile_of_level(const RunRecord *record, int level) {
  LevelSeconds seconds = {0, 0};
  for (int n = 0; n < record->costs->activity_count; n++) {
    const TealeafActivity *line = &record->costs->activities[n];
    if (line->level == level)
      *(line->is_communication ? &seconds.communication : &seconds.kernels) += line->mean;
  }
  return seconds;
}

static double percentage(const RunRecord *record, double seconds) {
  return record->solve_seconds > 0 ? 100 * seconds / record->solve_seconds : 0;
}

static void print_activities(const RunRecord *record) {
  Log *output = record->output;
  log_line(output, TO_BOTH, "\n%-32s %12s %10s %10s %9s %9s", "Profiler Output", "Time",
           "Percentage", "Calls", "GB/s", "Imbalance");
  double total = 0;
  for (int n = 0; n < record->costs->activity_count; n++) {
    const TealeafActivity *line = &record->costs->activities[n];
    char name[64];
    if (line->level < 0)
      snprintf(name, sizeof name, "%s", line->name);
    else
      snprintf(name, sizeof name, "%s, level %d", line->name, line->level);
    log_line(output, TO_BOTH, "%-31s: %12.6f %10.2f %10" PRId64 " %9.1f %9.2f", name, line->mean,
             percentage(record, line->mean), line->calls, profile_bandwidth(line),
             profile_imbalance(line));
    total += line->mean;
  }
  double rest = fmax(record->solve_seconds - total, 0);
  log_line(output, TO_BOTH, "%-31s: %12.6f %10.2f", "Total", total, percentage(record, total));
  log_line(output, TO_BOTH, "%-31s: %12.6f %10.2f", "The Rest", rest, percentage(record, rest));
}

void profile_table_print(const RunRecord *record) {
  Log *output = record->output;
  print_activities(record);
  int levels = profile_level_count(record);
  if (levels > 0)
    log_line(output, TO_BOTH, "\n%-16s %12s %14s %10s", "Multigrid level", "Kernels",
             "Communication", "Percentage");
  for (int level = 0; level < levels; level++) {
    LevelSeconds seconds = profile_of_level(record, level);
    log_line(output, TO_BOTH, "%15d: %12.6f %14.6f %10.2f", level, seconds.kernels,
             seconds.communication, percentage(record, seconds.kernels + seconds.communication));
  }
}
