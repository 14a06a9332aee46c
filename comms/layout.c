#include "comms/layout.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "src/error.h"

bool split_fits(Split split, int x_cells, int y_cells, int row_group) {
  return split.px <= x_cells && split.py <= divide_up(y_cells, row_group);
}

Split split_choose(int x_cells, int y_cells, int row_group, int ranks) {
  for (; ranks > 1; ranks--) {
    Split best = {0, 0};
    int64_t least_halo = INT64_MAX;
    /* On a tie the fewest columns win, since rows are contiguous in memory. */
    for (int px = 1; px <= ranks; px++) {
      Split split = {px, ranks / px};
      int64_t halo = (int64_t)(split.px - 1) * y_cells + (int64_t)(split.py - 1) * x_cells;
      if (ranks % px == 0 && split_fits(split, x_cells, y_cells, row_group) && halo < least_halo) {
        best = split;
        least_halo = halo;
      }
    }
    if (best.px > 0)
      return best;
  }
  return (Split){1, 1};
}

static int *even_cuts(int cells, int parts, int group) {
  int *cuts = allocate_zeroed((size_t)parts + 1, sizeof *cuts);
  for (int n = 0; n <= parts; n++)
    cuts[n] = min_int((int)((int64_t)divide_up(cells, group) * n / parts) * group, cells);
  return cuts;
}

Layout layout_create(Split split, int x_cells, int y_cells, int row_group) {
  return (Layout){split, even_cuts(x_cells, split.px, 1), even_cuts(y_cells, split.py, row_group)};
}

static int *coarsened_cuts(const int *fine, int parts, int shift) {
  int *cuts = allocate_zeroed((size_t)parts + 1, sizeof *cuts);
  for (int n = 0; n <= parts; n++)
    cuts[n] = divide_up(fine[n], 1 << shift);
  return cuts;
}

Layout layout_coarsened(const Layout *fine, int x_shift, int y_shift) {
  return (Layout){fine->split, coarsened_cuts(fine->x_cuts, fine->split.px, x_shift),
                  coarsened_cuts(fine->y_cuts, fine->split.py, y_shift)};
}

/* Each run of parts goes to the first of them that has cells, and leaves the others empty. */
static int *gathered_cuts(const int *given, int parts, int least_side) {
  int *cuts = allocate_zeroed((size_t)parts + 1, sizeof *cuts), cells = given[parts];
  for (int first = 0, end = 1; first < parts; first = end++) {
    while (end < parts && given[end] > given[first] &&
           (given[end] - given[first] < least_side || cells - given[end] < least_side))
      end++;
    for (int n = first + 1; n <= end; n++)
      cuts[n] = given[end];
  }
  return cuts;
}

Layout layout_gathered(const Layout *layout, int least_side) {
  return (Layout){layout->split, gathered_cuts(layout->x_cuts, layout->split.px, least_side),
                  gathered_cuts(layout->y_cuts, layout->split.py, least_side)};
}

void layout_destroy(Layout *layout) {
  free(layout->x_cuts);
  free(layout->y_cuts);
}

bool layout_equal(const Layout *a, const Layout *b) {
  return a->split.px == b->split.px && a->split.py == b->split.py &&
         memcmp(a->x_cuts, b->x_cuts, (a->split.px + 1) * sizeof(int)) == 0 &&
         memcmp(a->y_cuts, b->y_cuts, (a->split.py + 1) * sizeof(int)) == 0;
}

Box layout_tile(const Layout *layout, int rank) {
  int column = rank % layout->split.px, row = rank / layout->split.px;
  return (Box){layout->x_cuts[column], layout->y_cuts[row], layout->x_cuts[column + 1],
               layout->y_cuts[row + 1]};
}

Box layout_mesh(const Layout *layout) {
  return (Box){0, 0, layout->x_cuts[layout->split.px], layout->y_cuts[layout->split.py]};
}

static int least_part(const int *cuts, int parts) {
  int least = INT_MAX;
  for (int n = 0; parts > 1 && n < parts; n++)
    least = min_int(least, cuts[n + 1] - cuts[n]);
  return least;
}

int layout_least_side(const Layout *layout) {
  return min_int(least_part(layout->x_cuts, layout->split.px),
                 least_part(layout->y_cuts, layout->split.py));
}
