/* Moves a field's cells along a route: a halo exchange, or the gathering of a coarse level. */
#ifndef TEALEAF_COMMS_TRANSFER_H
#define TEALEAF_COMMS_TRANSFER_H

#include "comms/route.h"
#include "src/device/grid.h"

typedef struct Transfer Transfer;

/* One field, or two that travel in the same messages. */
typedef struct {
  Element element;
  Buffer first, second;
} FieldPair;

/* Collective. A transfer uses the context's transport, and is freed with the context. */
Transfer *transfer_create(const Grid *grid, Route route);
Transfer *halo_create(const Grid *grid, const Layout *layout, int depth, Corners corners);

/* Variable-length lists, one for each cell of a grid. See list_items in src/kernels/lists.h. */
typedef struct {
  const int *counts, *ends, *rows; /* the last may be NULL */
} Items;

/* Collective. A transfer of the items in the cells that `cells` moves. */
Transfer *transfer_of_items(const Transfer *cells, Items items);

/* Frees a transfer before its context ends. */
void transfer_destroy(Transfer *transfer);

/* Whether this rank sends or receives anything. */
bool transfer_has_messages(const Transfer *transfer);

void transfer_now(Transfer *transfer, FieldPair fields);

/* transfer_now() in two halves, to overlap it with launches that need none of the arriving cells.
 * Only one transfer may be under way at a time. */
void transfer_start(Transfer *transfer, FieldPair fields);
void transfer_finish(Transfer *transfer, FieldPair fields);

#endif
