/* The least and greatest values over all ranks. Calls are collective. */
#ifndef TEALEAF_PHYSICS_RANGES_H
#define TEALEAF_PHYSICS_RANGES_H

#include "physics/body.h"
#include "src/device/extremes.h"

/* What holds all the ranks' ranges. */
TealeafRange range_over_ranks(Context *context, TealeafRange own);

/* Of every cell. */
TealeafRange field_range(const Extremes *extremes, const double *field);

/* Of the cells that are not outside. */
TealeafRange body_range(const Extremes *extremes, const Body *body, const double *field);

/* Of the faces on a surface, whose cells are at u, and lie within the extremes' tile. It is empty
 * if there are none. */
TealeafRange surface_range(const Extremes *extremes, const Body *body, Law law, const double *u);

#endif
