#include "physics/parts.h"

#define PARTS_LAUNCH(kernel, ...)                                                                  \
  LAUNCH(grid, kernel, a->variant, OPERATOR_OF(a), .roots = roots, .names = names,                 \
         .tile = grid->tile, __VA_ARGS__)

static bool changes_any(Context *context, Launch launch) {
  return global_sums(context, launch).of[0] > 0;
}

/* Returns whether any of their cells has the name of another surface. */
static bool name_after_surfaces(const Conduction *heat, double *names) {
  const Grid *grid = &heat->a->grid;
  bool is_shared = false;
  for (int n = 0; n < heat->surfaces.listed; n++) {
    const Surface *surface = &heat->surfaces.of[n];
    if (!boundary_has_temperature(surface->opening.boundary))
      continue;
    Launch launch = LAUNCH(grid, name_leaking_cells, 0, BODY_OF(&heat->body), .law = surface->law,
                           .name = -1 - n, .names = names);
    launch.parameters.box = box_overlap(surface->cells, grid->tile);
    is_shared |= changes_any(grid->context, launch);
  }
  return is_shared;
}

/* First each rank finds the parts of its tile. Then names spread through them, from tile to tile.
 */
bool name_parts(const Conduction *heat, double *names, double *scratch) {
  const Operator *a = heat->a;
  const Grid *grid = &a->grid;
  Context *context = grid->context;
  double *roots = scratch;
  device_launch(context, PARTS_LAUNCH(start_parts, .mesh = frame_of(grid->mesh)));
  name_after_surfaces(heat, names);
  while (changes_any(context, PARTS_LAUNCH(join_roots, )))
    while (changes_any(context, PARTS_LAUNCH(climb_to_roots, )))
      ;
  do {
    changes_any(context, PARTS_LAUNCH(climb_to_roots, ));
    transfer_now(a->halo, (FieldPair){DOUBLES, names, NULL});
  } while (changes_any(context, PARTS_LAUNCH(offer_names, )));
  return name_after_surfaces(heat, names);
}
