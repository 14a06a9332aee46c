/* How a mesh is divided among the ranks. */
#ifndef TEALEAF_COMMS_LAYOUT_H
#define TEALEAF_COMMS_LAYOUT_H

#include "src/box.h"
#include "src/context.h"

/* Ranks take the tiles in order, with x fastest. Any beyond the last tile have an empty one. */
typedef struct {
  Triple split;    /* tiles along each axis */
  int *cuts[AXES]; /* one more than that; on coarse levels a tile may be empty */
} Layout;

static inline int64_t split_ranks(Triple split) {
  return (int64_t)split.along[X] * split.along[Y] * split.along[Z];
}

/* The split with the least halo, among those that use as many of the ranks as the mesh can. Rows
 * are dealt out in groups of `row_group`. */
Triple split_choose(Box mesh, int row_group, int ranks);

/* Whether every tile would hold a cell. */
bool split_fits(Triple split, Box mesh, int row_group);

Layout layout_create(Context *context, Triple split, Box mesh, int row_group);

/* The next multigrid level: a merged cell goes to the owner of its first part. */
Layout layout_coarsened(Context *context, const Layout *fine, Triple shift);

/* Joins neighbouring tiles, on fewer ranks, until none is narrower than `least_side`. */
Layout layout_gathered(Context *context, const Layout *layout, int least_side);

void layout_destroy(Layout *layout);

bool layout_equal(const Layout *a, const Layout *b);
Box layout_tile(const Layout *layout, int rank);
Box layout_mesh(const Layout *layout);

/* The shortest side of a tile, along the axes that are divided; INT_MAX if none is. */
int layout_least_side(const Layout *layout);

#endif
