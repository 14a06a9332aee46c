#include "io/log/rank_lines.h"

#include <stdlib.h>

#include "io/deck/input_text.h"
#include "src/base/memory.h"

enum { MOST_ROWS = 8 };

static int slowest_first(const void *first, const void *second) {
  const RankRecord *a = first, *b = second;
  return a->slowness != b->slowness ? (a->slowness < b->slowness ? 1 : -1) : a->rank - b->rank;
}

static void print_row(Log *output, const RankRecord *rank) {
  Digits figures;
  if (rank->own.bytes_per_second > 0)
    snprintf(figures.text, sizeof figures.text, "%10.1f", 1e-9 * rank->own.bytes_per_second);
  else
    snprintf(figures.text, sizeof figures.text, "%10.4f %10.4f", rank->own.kernel_seconds,
             rank->own.wait_seconds);
  log_line(output, TO_BOTH, " %6d  %-20s %6d %6d %s %9.2f%s", rank->rank, rank->host,
           rank->device_number, rank->cores, figures.text, rank->slowness,
           rank_is_slow(rank) ? "  slow" : "");
}

void rank_lines(Log *output, RankTable table) {
  if (table.count < 2)
    return;
  RankRecord *sorted = allocate(output->context, table.count, sizeof *sorted);
  memcpy(sorted, table.of, table.count * sizeof *sorted);
  qsort(sorted, table.count, sizeof *sorted, slowest_first);
  log_line(output, TO_BOTH, "\n %6s  %-20s %6s %6s %s %9s", "Rank", "Host", "Device", "Cores",
           sorted->own.bytes_per_second > 0 ? "      GB/s" : "Kernels, s Waiting, s", "/ median");
  int slow = 0;
  for (int n = 0; n < table.count; n++) {
    slow += rank_is_slow(&sorted[n]);
    if (n < MOST_ROWS)
      print_row(output, &sorted[n]);
  }
  log_line(output, TO_BOTH, " Slow ranks: %d of %d%s", slow, table.count,
           table.count > MOST_ROWS ? "; --report lists every rank" : "");
  release(sorted);
}
