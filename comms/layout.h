/* How a mesh is divided among the ranks. */
#ifndef TEALEAF_COMMS_LAYOUT_H
#define TEALEAF_COMMS_LAYOUT_H

#include "src/box.h"

/* px by py tiles; rank r has the tile in column r % px and row r / px. */
typedef struct {
  int px, py;
} Split;

typedef struct {
  Split split;
  int *x_cuts, *y_cuts; /* px + 1 and py + 1 of them; on coarse levels a tile may be empty */
} Layout;

/* The split with the least halo, among those that use as many of the ranks as the mesh can. Rows
 * are dealt out in groups of `row_group`. */
Split split_choose(int x_cells, int y_cells, int row_group, int ranks);

/* Whether every tile would hold a cell. */
bool split_fits(Split split, int x_cells, int y_cells, int row_group);

Layout layout_create(Split split, int x_cells, int y_cells, int row_group);

/* The next multigrid level: a merged cell goes to the owner of its first part. */
Layout layout_coarsened(const Layout *fine, int x_shift, int y_shift);

/* Joins neighbouring tiles, on fewer ranks, until none is narrower than `least_side`. */
Layout layout_gathered(const Layout *layout, int least_side);

void layout_destroy(Layout *layout);

bool layout_equal(const Layout *a, const Layout *b);
Box layout_tile(const Layout *layout, int rank);
Box layout_mesh(const Layout *layout);

/* The shortest side of a tile, along the directions that are divided; INT_MAX if neither is. */
int layout_least_side(const Layout *layout);

#endif
