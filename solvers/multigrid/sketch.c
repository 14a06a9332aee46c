#include "solvers/multigrid/sketch.h"

#include "comms/ranks.h"
#include "solvers/multigrid/shapes.h"
#include "src/device/device_list.h"

Buffer sketch_list(const Sketch *sketch) {
  return list_create(sketch->grid.context, sketch_nodes(sketch) + (Index)1, FLOATS);
}

void sketch_share(const Sketch *sketch, Transfer *transfer, Buffer first, Buffer second) {
  ranks_agree(sketch->grid.context);
  transfer_now(transfer, (Cargo){FLOATS, first, second});
}

static Places places_of(const Grid *grid, Triple finest, Triple merges) {
  Places places = {.frame = grid->parameters.frame,
                   .all = box_with_images(grid->mesh, grid->wraps),
                   .finest = finest,
                   .merges = merges};
  for (int axis = 0; axis < AXES; axis++)
    places.period.along[axis] = grid->wraps.along[axis] ? grid->mesh.hi[axis] : 0;
  return places;
}

/* Of doubles, in single precision. With no `from`, ones. */
static float *narrowed(const Sketch *sketch, Box box, double factor, const double *from) {
  float *field = sketch_list(sketch);
  launch_over(sketch->grid.context,
              from
                  ? LAUNCH(&sketch->grid, copy, FLOATS, .from = from, .to = field, .factor = factor)
                  : LAUNCH(&sketch->grid, clear, FLOATS, .v = field, .value = 1),
              box);
  return field;
}

Sketch sketch_of_cells(const Hierarchy *hierarchy, const Layout *layout, Metric metric) {
  const Operator *a = &hierarchy->system->a;
  const Level *finest = hierarchy->levels;
  const Grid *grid = &finest->grid;
  const Box extent = grid->parameters.extent, mesh = grid->mesh;
  Sketch sketch = {
      .level = hierarchy->graphs->of,
      .layout = layout_coarsened(grid->context, layout, (Triple){{0}}),
      .grid = *grid,
      .places = places_of(grid, triple_of(mesh.hi[X], mesh.hi[Y], mesh.hi[Z]), (Triple){{0}})};
  sketch.places.cell_axes = a->axes;
  sketch.level->nodes_within[RINGS] = (int)box_cells(extent);
  sketch.level->halo = halo_create(grid, layout, GRAPH_HALO, WITH_CORNERS);
  for (int axis = 0; axis < AXES; axis++) {
    if (finest->faces[axis])
      sketch.faces[axis] = hierarchy->element == FLOATS
                               ? finest->faces[axis]
                               : narrowed(&sketch, extent, 1, finest->faces[axis]);
    if (metric.side[axis] > 0)
      sketch.probes[axis] = sketch_list(&sketch);
  }
  const bool is_steady = operator_is_stored(a) && !a->capacity;
  sketch.capacity = is_steady ? sketch_list(&sketch)
                              : narrowed(&sketch, a->grid.tile, 1 / hierarchy->unit, a->capacity);
  for (int side = 0; side < SIDES; side++) {
    if (a->leaks[side] && !sketch.leak)
      sketch.leak = sketch_list(&sketch);
    operator_add_leak(a, side, a->grid.tile, 1 / hierarchy->unit, FLOATS, sketch.leak);
  }
  sketch_share(&sketch, sketch.level->halo, sketch.capacity, sketch.leak);
  return sketch;
}

Sketch sketch_below(const System *system, const Sketch *fine, const Layout *arrival, Triple shift) {
  Context *context = system->context;
  Sketch sketch = {.level = fine->level + 1,
                   .layout = layout_gathered(context, arrival, least_tile_side(system))};
  sketch.grid =
      grid_create(context, layout_mesh(arrival), arrival->wraps,
                  layout_tile(&sketch.layout, context->ranks.rank), system->a.axes, GRAPH_HALO);
  sketch.level->places = box_cells(sketch.grid.mesh);
  Triple merges = fine->places.merges;
  for (int axis = 0; axis < AXES; axis++)
    merges.along[axis] += shift.along[axis];
  sketch.places = places_of(&sketch.grid, fine->places.finest, merges);
  sketch.counts = field_create(&sketch.grid, FLOATS);
  sketch.ends = field_create(&sketch.grid, FLOATS);
  return sketch;
}

Transfer *sketch_number_nodes(Sketch *sketch, const Layout *arrival) {
  const Grid *grid = &sketch->grid;
  Context *context = grid->context;
  GraphLevel *level = sketch->level;
  Transfer *places =
      transfer_create(grid, (Route){arrival, &sketch->layout, GRAPH_HALO, WITH_CORNERS});
  sketch_share(sketch, places, sketch->counts, sketch->ends);

  int nodes = accumulate_box(context, sketch->ends, grid->parameters.frame, grid->tile, 0);
  level->nodes_within[0] = nodes;
  for (int ring = 1; ring <= RINGS; ring++) {
    const Box inner = grid_around(grid, (ring - 1) * REACH),
              outer = grid_around(grid, ring * REACH);
    for (int n = 0; n < SLABS; n++)
      nodes = accumulate_box(context, sketch->ends, grid->parameters.frame,
                             slab_around(outer, inner, n), nodes);
    level->nodes_within[ring] = nodes;
  }

  const Items items = {sketch->counts, sketch->ends, NULL};
  level->halo = level->arrival = transfer_of_items(places, items);
  if (layout_was_gathered(context, arrival, &sketch->layout)) {
    Transfer *around = halo_create(grid, &sketch->layout, GRAPH_HALO, WITH_CORNERS);
    level->halo = transfer_of_items(around, items);
    transfer_destroy(around);
  }
  return places;
}

void sketch_finish(const Hierarchy *hierarchy, Sketch *sketch) {
  Context *context = sketch->grid.context;
  GraphLevel *level = sketch->level;
  if (sketch->places.cell_axes)
    transfer_destroy(level->halo);
  else
    launch_over(context,
                LAUNCH(&sketch->grid, resolve_links, 0, .counts = sketch->counts,
                       .ends = sketch->ends, .rows = level->rows, .places = sketch->places,
                       .resolved = level->links),
                grid_around(&sketch->grid, GRAPH_HALO - REACH));
  for (int axis = 0; axis < AXES && hierarchy->element != FLOATS; axis++)
    device_release(context, sketch->faces[axis]);
  for (int n = 0; n < AXES; n++)
    device_release(context, sketch->probes[n]);
  Buffer others[] = {sketch->counts, sketch->ends, sketch->capacity, sketch->leak};
  DEVICE_RELEASE_ALL(context, others);
  layout_destroy(&sketch->layout);
}
