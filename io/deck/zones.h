/* From a deck's zones to the edges of its cells. */
#ifndef TEALEAF_IO_DECK_ZONES_H
#define TEALEAF_IO_DECK_ZONES_H

#include "io/deck/draft.h"

/* Gives the mesh its cells and its upper end, along each axis that has zones. */
void zones_apply(Draft *draft);

/* For `zones auto`, once the problem has its states: along each other axis, about the cells that
 * were asked for, with an edge on every face of every box. */
void zones_fit_boxes(Draft *draft);

#endif
