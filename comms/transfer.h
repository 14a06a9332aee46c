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

/* Collective. It lasts as long as the context, whose transport it uses. */
Transfer *transfer_create(const Grid *grid, Route route);
Transfer *halo_create(const Grid *grid, const Layout *layout, int depth, Corners corners);

/* What lies in a grid's cells, in lists of its own. src/kernels/lists.h has the meanings. */
typedef struct {
  const int *counts, *ends, *rows; /* the last may be NULL */
} Items;

/* Collective. It moves the items of the cells that another moves. */
Transfer *transfer_of_items(const Transfer *cells, Items items);

/* For one that is needed no longer. */
void transfer_destroy(Transfer *transfer);

/* Whether this rank sends or receives anything. */
bool transfer_has_messages(const Transfer *transfer);

void transfer_now(Transfer *transfer, FieldPair fields);

/* The same, around launches that need none of the cells. Only one may be under way at a time. */
void transfer_start(Transfer *transfer, FieldPair fields);
void transfer_finish(Transfer *transfer, FieldPair fields);

#endif
