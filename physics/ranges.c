#include "physics/ranges.h"

#include "comms/ranks.h"

TealeafRange range_over_ranks(Context *context, TealeafRange own) {
  double largest[] = {-own.lowest, own.highest};
  ranks_max(context, largest, 2);
  return (TealeafRange){-largest[0], largest[1]};
}

TealeafRange field_range(const Extremes *extremes, const double *field) {
  return range_over_ranks(extremes->grid->context, extremes_of(extremes, field));
}

static TealeafRange temperature_range(const Extremes *extremes, const Body *body, const Law *law,
                                      const double *u) {
  const Grid *grid = extremes->grid;
  double largest[2];
  for (int n = 0; n < 2; n++) {
    launch_over(grid->context,
                LAUNCH(grid, largest_temperature, 0, BODY_OF(body), .law = law ? *law : (Law){0},
                       .is_on_surface = law != NULL, .u = u, .sign = n ? 1 : -1,
                       .cells = grid->tile, .maxima = extremes->found,
                       .maxima_frame = frame_of(extremes->columns)),
                extremes->columns);
    largest[n] = extremes_of_columns(extremes).highest;
  }
  return range_over_ranks(grid->context, (TealeafRange){-largest[0], largest[1]});
}

TealeafRange body_range(const Extremes *extremes, const Body *body, const double *field) {
  return body->has_outside ? temperature_range(extremes, body, NULL, field)
                           : field_range(extremes, field);
}

TealeafRange surface_range(const Extremes *extremes, const Body *body, Law law, const double *u) {
  return temperature_range(extremes, body, &law, u);
}
