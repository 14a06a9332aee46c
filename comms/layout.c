#include "comms/layout.h"

#include <limits.h>
#include <string.h>

#include "src/base/memory.h"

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

static Layout unshared(Context *context, Triple split, Triple wraps, int swap) {
  Layout layout = {.split = split, .wraps = wraps, .swap = swap};
  for (int axis = 0; axis < AXES; axis++)
    layout.shares[axis] = allocate(context, split.along[axis], sizeof(Share));
  return layout;
}

static int cells_along(const Layout *layout, int axis) {
  return layout->shares[axis][layout->split.along[axis] - 1].hi;
}

Layout layout_create(Context *context, Triple split, Box mesh, Triple wraps, int row_group) {
  Layout layout = unshared(context, split, wraps, X);
  for (int axis = 0; axis < AXES; axis++) {
    int cells = mesh.hi[axis], group = group_along(axis, row_group), places = split.along[axis];
    for (int n = 0, lo = 0; n < places; lo = layout.shares[axis][n++].hi) {
      int hi = (int)((int64_t)divide_up(cells, group) * (n + 1) / places) * group;
      layout.shares[axis][n] = (Share){lo, min_int(hi, cells), n, 1};
    }
  }
  return layout;
}

void layout_swap(Layout *layout, int swap) {
  Share *along_x = layout->shares[X];
  layout->shares[X] = layout->shares[swap];
  layout->shares[swap] = along_x;
  layout->split = triple_swapped(layout->split, swap);
  layout->wraps = triple_swapped(layout->wraps, swap);
  layout->swap = swap;
}

Layout layout_coarsened(Context *context, const Layout *fine, Triple shift) {
  Layout layout = unshared(context, fine->split, fine->wraps, fine->swap);
  layout.is_everywhere = fine->is_everywhere;
  for (int axis = 0; axis < AXES; axis++) {
    for (int n = 0; n < layout.split.along[axis]; n++) {
      Share share = fine->shares[axis][n];
      share.lo = divide_up(share.lo, 1 << shift.along[axis]);
      share.hi = divide_up(share.hi, 1 << shift.along[axis]);
      layout.shares[axis][n] = share;
    }
    layout.wraps.along[axis] &= cells_along(&layout, axis) > 1;
  }
  return layout;
}

void layout_make_even(Layout *layout) {
  for (int axis = 0; axis < AXES; axis++) {
    Share *shares = layout->shares[axis];
    const int places = layout->split.along[axis], odd = cells_along(layout, axis) % 2;
    for (int n = shares[places - 1].first_holder; layout->wraps.along[axis] && n < places; n++)
      shares[n].hi += odd;
  }
}

static void join_shares(Share *joined, const Share *given, int places, int least_side) {
  const int cells = given[places - 1].hi;
  for (int first = 0, end = 0; first < places; first = end) {
    do
      end += given[end].holders;
    while (end < places &&
           (given[end].lo - given[first].lo < least_side || cells - given[end].lo < least_side));
    for (int n = first; n < end; n++)
      joined[n] = (Share){given[first].lo, given[end - 1].hi, first, end - first};
  }
}

Layout layout_gathered(Context *context, const Layout *layout, int least_side) {
  Layout gathered = unshared(context, layout->split, layout->wraps, layout->swap);
  gathered.is_everywhere = true;
  for (int axis = 0; axis < AXES; axis++) {
    join_shares(gathered.shares[axis], layout->shares[axis], layout->split.along[axis], least_side);
    gathered.is_everywhere &= cells_along(layout, axis) < 2 * least_side;
  }
  return gathered;
}

void layout_destroy(Layout *layout) {
  for (int axis = 0; axis < AXES; axis++)
    release(layout->shares[axis]);
}

bool layout_was_gathered(const Context *context, const Layout *before, const Layout *after) {
  for (int axis = 0; axis < AXES; axis++)
    if (memcmp(before->shares[axis], after->shares[axis],
               after->split.along[axis] * sizeof(Share)) != 0)
      return true;
  return context->ranks.loops_back && before->is_everywhere != after->is_everywhere;
}

Triple layout_place(const Layout *layout, int rank) {
  const Triple split = triple_swapped(layout->split, layout->swap);
  Triple place;
  for (int axis = 0; axis < AXES; rank /= split.along[axis++])
    place.along[axis] = rank % split.along[axis];
  return triple_swapped(place, layout->swap);
}

int layout_rank(const Layout *layout, Triple place) {
  const Triple split = triple_swapped(layout->split, layout->swap);
  place = triple_swapped(place, layout->swap);
  return place.along[X] + split.along[X] * (place.along[Y] + split.along[Y] * place.along[Z]);
}

Box layout_tile(const Layout *layout, int rank) {
  Box tile = {{0}, {0}};
  const Triple place = layout_place(layout, rank);
  for (int axis = 0; axis < AXES && rank < split_ranks(layout->split); axis++) {
    tile.lo[axis] = layout->shares[axis][place.along[axis]].lo;
    tile.hi[axis] = layout->shares[axis][place.along[axis]].hi;
  }
  return tile;
}

Box layout_mesh(const Layout *layout) {
  return (Box){{0}, {cells_along(layout, X), cells_along(layout, Y), cells_along(layout, Z)}};
}

static int tiles_along(const Layout *layout, int axis) {
  int tiles = 0;
  for (int n = 0; n < layout->split.along[axis]; n += layout->shares[axis][n].holders)
    tiles++;
  return tiles;
}

static bool has_neighbours(const Layout *layout, int axis) {
  return layout->wraps.along[axis] || tiles_along(layout, axis) > 1;
}

int layout_least_side(const Layout *layout) {
  int least = INT_MAX;
  for (int axis = 0; axis < AXES; axis++)
    for (int n = has_neighbours(layout, axis) ? layout->split.along[axis] : 0; n-- > 0;)
      least = min_int(least, layout->shares[axis][n].hi - layout->shares[axis][n].lo);
  return least;
}

double layout_halo_cells(const Layout *layout, int depth) {
  double tile = 1, with_halo = 1;
  for (int axis = 0; axis < AXES; axis++) {
    const double side = (double)cells_along(layout, axis) / tiles_along(layout, axis);
    tile *= side;
    with_halo *= side + 2.0 * depth * has_neighbours(layout, axis);
  }
  return with_halo - tile;
}
