/* Which boxes of cells a rank sends and receives, to fill the tiles of one layout from another's.
 */
#ifndef TEALEAF_COMMS_ROUTE_H
#define TEALEAF_COMMS_ROUTE_H

#include "comms/layout.h"

typedef enum { WITHOUT_CORNERS, WITH_CORNERS } Corners;

/* Each rank's tile of `to`, and `depth` cells around it, comes from ranks that hold those cells in
 * `from`. A rank already has its own. The depth may exceed a tile, or the mesh. */
typedef struct {
  const Layout *from, *to;
  int depth;
  Corners corners;
} Route;

typedef struct {
  int rank; /* the peer, which across a periodic side may be this rank itself */
  Box box;  /* where the cells lie on this rank */
} Piece;

typedef enum { SENT, RECEIVED } Way;

/* The pieces that this rank sends or receives, sorted by peer. Both ranks of a pair list theirs in
 * the same order. The caller releases the array. */
Piece *route_pieces(Context *context, Route route, Way way, int *count);

#endif
