#include "comms/layout.h"

#include <limits.h>
#include <string.h>

#include "src/memory.h"

static int group_along(int axis, int row_group) { return axis == Y ? row_group : 1; }

bool split_fits(Triple split, Box mesh, int row_group) {
  for (int axis = 0; axis < AXES; axis++)
    if (split.along[axis] > divide_up(mesh.hi[axis], group_along(axis, row_group)))
      return false;
  return true;
}

static double cells_on_cuts(Triple split, Box mesh) {
  double cells = 0;
  for (int axis = 0; axis < AXES; axis++)
    cells += (split.along[axis] - 1.0) * mesh.hi[(axis + 1) % AXES] * mesh.hi[(axis + 2) % AXES];
  return cells;
}

Triple split_choose(Box mesh, int row_group, int ranks) {
  for (; ranks > 1; ranks--) {
    Triple best = {{0}};
    /* On a tie the fewest columns win, since rows are contiguous in memory. */
    for (int px = 1; px <= ranks; px++)
      for (int py = 1; ranks % px == 0 && py <= ranks / px; py++) {
        Triple split = {{px, py, ranks / px / py}};
        if (split_ranks(split) == ranks && split_fits(split, mesh, row_group) &&
            (!best.along[X] || cells_on_cuts(split, mesh) < cells_on_cuts(best, mesh)))
          best = split;
      }
    if (best.along[X])
      return best;
  }
  return (Triple){{1, 1, 1}};
}

static Layout uncut(Context *context, Triple split) {
  Layout layout = {.split = split};
  for (int axis = 0; axis < AXES; axis++)
    layout.cuts[axis] = allocate(context, (size_t)split.along[axis] + 1, sizeof(int));
  return layout;
}

Layout layout_create(Context *context, Triple split, Box mesh, int row_group) {
  Layout layout = uncut(context, split);
  for (int axis = 0; axis < AXES; axis++) {
    int cells = mesh.hi[axis], group = group_along(axis, row_group), parts = split.along[axis];
    for (int n = 0; n <= parts; n++)
      layout.cuts[axis][n] =
          min_int((int)((int64_t)divide_up(cells, group) * n / parts) * group, cells);
  }
  return layout;
}

Layout layout_coarsened(Context *context, const Layout *fine, Triple shift) {
  Layout layout = uncut(context, fine->split);
  for (int axis = 0; axis < AXES; axis++)
    for (int n = 0; n <= layout.split.along[axis]; n++)
      layout.cuts[axis][n] = divide_up(fine->cuts[axis][n], 1 << shift.along[axis]);
  return layout;
}

/* Each run of parts goes to the first of them that has cells, and leaves the others empty. */
static void gather_cuts(int *cuts, const int *given, int parts, int least_side) {
  int cells = given[parts];
  for (int first = 0, end = 1; first < parts; first = end++) {
    while (end < parts && given[end] > given[first] &&
           (given[end] - given[first] < least_side || cells - given[end] < least_side))
      end++;
    for (int n = first + 1; n <= end; n++)
      cuts[n] = given[end];
  }
}

Layout layout_gathered(Context *context, const Layout *layout, int least_side) {
  Layout gathered = uncut(context, layout->split);
  for (int axis = 0; axis < AXES; axis++)
    gather_cuts(gathered.cuts[axis], layout->cuts[axis], layout->split.along[axis], least_side);
  return gathered;
}

void layout_destroy(Layout *layout) {
  for (int axis = 0; axis < AXES; axis++)
    release(layout->cuts[axis]);
}

bool layout_equal(const Layout *a, const Layout *b) {
  for (int axis = 0; axis < AXES; axis++)
    if (a->split.along[axis] != b->split.along[axis] ||
        memcmp(a->cuts[axis], b->cuts[axis], (a->split.along[axis] + 1) * sizeof(int)) != 0)
      return false;
  return true;
}

Box layout_tile(const Layout *layout, int rank) {
  Box tile = {{0}, {0}};
  if (rank >= split_ranks(layout->split))
    return tile;
  for (int axis = 0; axis < AXES; rank /= layout->split.along[axis++]) {
    const int *cut = layout->cuts[axis] + rank % layout->split.along[axis];
    tile.lo[axis] = cut[0];
    tile.hi[axis] = cut[1];
  }
  return tile;
}

Box layout_mesh(const Layout *layout) {
  Box mesh = {{0}, {0}};
  for (int axis = 0; axis < AXES; axis++)
    mesh.hi[axis] = layout->cuts[axis][layout->split.along[axis]];
  return mesh;
}

int layout_least_side(const Layout *layout) {
  int least = INT_MAX;
  for (int axis = 0; axis < AXES; axis++)
    for (int n = 0, parts = layout->split.along[axis]; parts > 1 && n < parts; n++)
      least = min_int(least, layout->cuts[axis][n + 1] - layout->cuts[axis][n]);
  return least;
}
