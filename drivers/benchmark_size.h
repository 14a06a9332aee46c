/* How many cells the benchmark has. Each side is a whole number of patterns, which shares no factor
 * with the number of ranks. So no rank's edge lies on a mirror, where a lost halo would not show.
 */
#ifndef TEALEAF_DRIVERS_BENCHMARK_SIZE_H
#define TEALEAF_DRIVERS_BENCHMARK_SIZE_H

#include "drivers/options.h"

typedef struct {
  int x_cells, y_cells;
  double memory_share; /* NAN if the memory is not known */
  bool is_large_enough;
} BenchmarkSize;

#define DEFAULT_MEMORY_SHARE 0.25

/* Collective. `memory_bytes` is this rank's, or 0 if it is not known. */
BenchmarkSize benchmark_size(Context *context, const Options *options, double memory_bytes);

#endif
