#include "drivers/benchmark_size.h"

#include "comms/ranks.h"
#include "io/deck/keywords.h"
#include "src/kernels/benchmark.h"

/* What multigrid takes, which is the most of any phase. It is fixed, so that the size does not
 * depend on the model or on its tuning. */
static const double BYTES_A_CELL = 72;

static bool share_a_factor(int a, int b) { return b == 0 ? a > 1 : share_a_factor(b, a % b); }

/* The greatest number of patterns up to `most` that suits the ranks. One always does. */
static int patterns_up_to(double most, int length, int ranks) {
  int count = (int)fmax(fmin(most, floor((double)MOST_CELLS_ON_A_SIDE / length)), 1);
  while (share_a_factor(count, ranks))
    count--;
  return count;
}

static int patterns_nearest(double cells, int length, int ranks) {
  const double wanted = cells / length;
  const int below = patterns_up_to(wanted, length, ranks);
  int above = below + 1;
  while (share_a_factor(above, ranks))
    above++;
  const bool is_allowed = (double)above * length <= MOST_CELLS_ON_A_SIDE;
  return is_allowed && above - wanted < wanted - below ? above : below;
}

static double cells_of(BenchmarkSize size) { return (double)size.x_cells * size.y_cells; }

/* Of the meshes that are nearly square, the one that comes closest to `cells` from below. */
static BenchmarkSize size_for(double cells, int ranks) {
  const double side = sqrt(cells) / PATTERN_COLUMNS;
  BenchmarkSize best = {.x_cells = PATTERN_COLUMNS, .y_cells = PATTERN_ROWS};
  for (int most = (int)(0.9 * side); most <= 1.1 * side + 1; most++) {
    BenchmarkSize size = {.x_cells =
                              PATTERN_COLUMNS * patterns_up_to(most, PATTERN_COLUMNS, ranks)};
    size.y_cells =
        PATTERN_ROWS * patterns_up_to(cells / size.x_cells / PATTERN_ROWS, PATTERN_ROWS, ranks);
    if (cells_of(size) <= cells && cells_of(size) > cells_of(best))
      best = size;
  }
  return best;
}

/* 0 if the option was not given. */
static int cells_given(Context *context, const Options *options, const char *keyword) {
  int cells = 0;
  for (int n = 0; n < options->deck_options.override_count; n++) {
    const Override *given = &options->deck_options.overrides[n];
    if (strcmp(given->keyword, keyword) == 0)
      cells = require_integer((Place){context, given->option, 0}, keyword, given->value, 1,
                              MOST_CELLS_ON_A_SIDE);
  }
  return cells;
}

/* Either side serves for both. */
static BenchmarkSize size_near(Context *context, int x_cells, int y_cells) {
  const int ranks = context->ranks.size;
  const BenchmarkSize size = {
      .x_cells =
          PATTERN_COLUMNS * patterns_nearest(x_cells ? x_cells : y_cells, PATTERN_COLUMNS, ranks),
      .y_cells = PATTERN_ROWS * patterns_nearest(y_cells ? y_cells : x_cells, PATTERN_ROWS, ranks)};
  if (size.x_cells != x_cells || size.y_cells != y_cells)
    note(context,
         "the mesh is rounded to %d x %d cells: each side is a number of %d x %d tiles that shares "
         "no factor with the number of ranks",
         size.x_cells, size.y_cells, PATTERN_COLUMNS, PATTERN_ROWS);
  return size;
}

BenchmarkSize benchmark_size(Context *context, const Options *options, double memory_bytes) {
  const int ranks = context->ranks.size;
  const int x_cells = cells_given(context, options, "x_cells"),
            y_cells = cells_given(context, options, "y_cells");
  /* Every rank gets as many cells, so the one with the least memory decides. */
  double least = -memory_bytes;
  ranks_max(context, &least, 1);
  const double cells_to_fill = -least * ranks / BYTES_A_CELL;
  if ((x_cells || y_cells) && !isnan(options->memory))
    fail_at((Place){context, "--memory", 0}, "give it, or -x and -y, and not both");
  if (!x_cells && !y_cells && cells_to_fill == 0)
    fail_at((Place){context, "--benchmark", 0},
            "this model cannot tell how much memory its device has; give the cells with -x and -y");

  const double share = isnan(options->memory) ? DEFAULT_MEMORY_SHARE : options->memory;
  BenchmarkSize size = x_cells || y_cells ? size_near(context, x_cells, y_cells)
                                          : size_for(share * cells_to_fill, ranks);
  size.memory_share = cells_to_fill > 0 ? cells_of(size) / cells_to_fill : NAN;
  size.is_large_enough =
      x_cells || y_cells
          ? cells_to_fill > 0 &&
                cells_of(size) >= cells_of(size_for(DEFAULT_MEMORY_SHARE * cells_to_fill, ranks))
          : share >= DEFAULT_MEMORY_SHARE;
  return size;
}
