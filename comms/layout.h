/* How a mesh is divided among the ranks, which form a Cartesian grid. A place is a coordinate in
 * it. */
#ifndef TEALEAF_COMMS_LAYOUT_H
#define TEALEAF_COMMS_LAYOUT_H

#include "src/base/box.h"
#include "src/base/context.h"

/* The range of cells at one place along an axis. On a coarse level it may be empty, or be
 * replicated on `holders` consecutive places, which then all do the same work. */
typedef struct {
  int lo, hi;
  int first_holder, holders;
} Share;

/* Ranks take the places in order, with the user's x fastest. Any beyond the last have an empty
 * tile. */
typedef struct {
  Triple split; /* places along each axis */
  Triple wraps; /* 1 along an axis whose ends join */
  int swap;     /* the user's axis that has changed places with x; usually X itself */
  Share *shares[AXES];
  bool is_everywhere; /* the mesh is so small that each rank holds all of it, however many */
} Layout;

static inline int64_t split_ranks(Triple split) {
  return (int64_t)split.along[X] * split.along[Y] * split.along[Z];
}

/* The split with the least halo, among those that use as many of the ranks as the mesh can. Rows
 * are dealt out in groups of `row_group`. */
Triple split_choose(Box mesh, int row_group, int ranks);

/* Whether every tile would hold a cell. */
bool split_fits(Triple split, Box mesh, int row_group);

Layout layout_create(Context *context, Triple split, Box mesh, Triple wraps, int row_group);

/* Exchanges x with another axis. Each rank keeps its cells. */
void layout_swap(Layout *layout, int swap);

/* The next multigrid level's layout: a coarse cell goes to the owner of its first fine cell. An
 * axis of one cell no longer wraps. */
Layout layout_coarsened(Context *context, const Layout *fine, Triple shift);

/* Adds a padding cell to each periodic axis that has an odd number of cells. */
void layout_make_even(Layout *layout);

/* Joins neighbouring tiles until none is narrower than `least_side`. All their ranks hold the
 * result. */
Layout layout_gathered(Context *context, const Layout *layout, int least_side);

void layout_destroy(Layout *layout);

/* Whether layout_gathered() moved any cell or, in loopback, would have on several ranks. */
bool layout_was_gathered(const Context *context, const Layout *before, const Layout *after);

Triple layout_place(const Layout *layout, int rank);
int layout_rank(const Layout *layout, Triple place);
Box layout_tile(const Layout *layout, int rank);
Box layout_mesh(const Layout *layout);

/* The shortest side of a tile, along the axes where it has neighbours; INT_MAX if it has none. */
int layout_least_side(const Layout *layout);

/* The cells in a halo of this depth around a tile of the mean size. */
double layout_halo_cells(const Layout *layout, int depth);

#endif
