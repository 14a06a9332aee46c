/* Moves cells between ranks: a halo exchange, or the gathering or scattering of a coarse level. */
#ifndef TEALEAF_COMMS_TRANSFER_H
#define TEALEAF_COMMS_TRANSFER_H

#include "comms/layout.h"
#include "src/grid.h"

typedef struct Transfer Transfer;

/* How messages travel. */
typedef struct {
  bool is_staged; /* through host buffers */
  bool overlaps;  /* while the interior is worked on */
} Transport;

/* One field, or two that travel in the same messages. */
typedef struct {
  Element element;
  Buffer first, second;
} Cargo;

typedef enum { WITHOUT_CORNERS, WITH_CORNERS } Corners;

/* Collective. Fills each rank's tile of `to`, and `depth` cells around it, from whichever ranks
 * hold those cells in `from`. It lasts as long as the context. */
Transfer *transfer_create(Transport transport, const Layout *from_layout, const Grid *from,
                          const Layout *to_layout, const Grid *to, int depth);

/* The same within one grid. A halo may be deeper than the neighbours' tiles. */
Transfer *halo_create(Transport transport, const Layout *layout, const Grid *grid, int depth,
                      Corners corners);

bool transfer_overlaps(const Transfer *transfer);

/* Only one transfer may be under way at a time. */
void transfer_start(Transfer *transfer, Cargo from);
void transfer_finish(Transfer *transfer, Cargo to);

void transfer_now(Transfer *transfer, Cargo from, Cargo to);
void halo_exchange(Transfer *halo, Cargo cargo);

#endif
