#include "io/log/history_csv.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "comms/ranks.h"
#include "io/deck/input_text.h"
#include "src/base/text.h"

struct HistoryCsv {
  Context *context;
  const char *path;
  FILE *file; /* on rank 0 */
  bool has_heading;
};

static void require(const HistoryCsv *history, bool succeeded) {
  fail_if_rank_0_objects(history->context, TEALEAF_FAILED,
                         succeeded ? NULL
                                   : text_format(history->context, "cannot write %s: %s",
                                                 history->path, strerror(errno)));
}

HistoryCsv *history_csv_open(Context *context, const char *path) {
  if (!path)
    return NULL;
  HistoryCsv *history = allocate(context, 1, sizeof *history);
  *history = (HistoryCsv){context, path, context->ranks.rank == 0 ? fopen(path, "w") : NULL, false};
  require(history, history->file);
  return history;
}

/* A name has no comma or quote, and starts no formula. */
static void print_heading(FILE *file, const TealeafReadings *readings) {
  fputs(HISTORY_CSV_HEADING, file);
  for (int n = 0; n < readings->probe_count; n++)
    fprintf(file, ",probe_%s", readings->probes[n].name);
  for (int n = 0; n < readings->surface_count; n++) {
    const char *name = readings->surfaces[n].name;
    fprintf(file, ",%s_heat_flow,%s_lowest,%s_highest", name, name, name);
  }
  fputc('\n', file);
}

static void print_number(FILE *file, double value) {
  fprintf(file, ",%s", isfinite(value) ? format_real(value).text : "");
}

static void print_row(FILE *file, const TealeafState *state, const TealeafReadings *readings) {
  fprintf(file, "%d", state->step);
  print_number(file, state->time);
  print_number(file, readings->body.lowest);
  print_number(file, readings->body.highest);
  for (int n = 0; n < readings->probe_count; n++)
    print_number(file, readings->probes[n].temperature);
  for (int n = 0; n < readings->surface_count; n++) {
    print_number(file, readings->surfaces[n].heat_flow);
    print_number(file, readings->surfaces[n].temperatures.lowest);
    print_number(file, readings->surfaces[n].temperatures.highest);
  }
  fputc('\n', file);
}

void history_csv_add(HistoryCsv *history, const TealeafState *state,
                     const TealeafReadings *readings) {
  if (!history)
    return;
  if (history->file && !history->has_heading)
    print_heading(history->file, readings);
  if (history->file)
    print_row(history->file, state, readings);
  history->has_heading = true;
  require(history, !history->file || fflush(history->file) == 0);
}

void history_csv_close(HistoryCsv *history) {
  if (history)
    require(history, !history->file || fclose(history->file) == 0);
  release(history);
}
