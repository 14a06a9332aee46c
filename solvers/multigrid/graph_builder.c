#include "solvers/multigrid/graph_builder.h"

#include "comms/ranks.h"
#include "solvers/multigrid/shapes.h"
#include "src/device/device_list.h"

Buffer builder_create_list(const GraphBuilder *builder) {
  return list_create(builder->grid.context, builder_nodes(builder) + (Index)1, FLOATS);
}

void builder_share(const GraphBuilder *builder, Transfer *transfer, Buffer first, Buffer second) {
  ranks_agree(builder->grid.context);
  transfer_now(transfer, (FieldPair){FLOATS, first, second});
}

static Bins bins_of(const Grid *grid, Triple finest, Triple merges) {
  Bins bins = {.frame = grid->parameters.frame,
               .all = box_with_images(grid->mesh, grid->wraps),
               .finest = finest,
               .merges = merges};
  for (int axis = 0; axis < AXES; axis++)
    bins.period.along[axis] = grid->wraps.along[axis] ? grid->mesh.hi[axis] : 0;
  return bins;
}

static float *as_floats(const GraphBuilder *builder, const double *from) {
  const Grid *grid = &builder->grid;
  float *field = builder_create_list(builder);
  launch_over(grid->context, LAUNCH(grid, copy, FLOATS, .from = from, .to = field, .factor = 1),
              grid->parameters.extent);
  return field;
}

/* An idle cell's mass counts as a leak, which pins it, so that it gets no aggregate. */
static void weigh_cells(GraphBuilder *builder, const Operator *a, double factor) {
  builder->capacity = builder_create_list(builder);
  if (!operator_is_stored(a))
    device_launch(a->grid.context,
                  LAUNCH(&a->grid, clear, FLOATS, .v = builder->capacity, .value = 1));
  else if (a->least_capacity > 0)
    a->add_part(a->maker, PART_CAPACITY, factor, &a->grid, FLOATS, builder->capacity);
  for (int axis = 0; axis <= AXES; axis++) {
    if (!(axis < AXES ? a->leaks_along[axis] : a->has_gaps))
      continue;
    if (!builder->leak)
      builder->leak = builder_create_list(builder);
    a->add_part(a->maker, axis < AXES ? PART_LEAK_X + axis : PART_IDLE_MASS, factor, &a->grid,
                FLOATS, builder->leak);
  }
}

GraphBuilder builder_of_cells(const Hierarchy *hierarchy, const Layout *layout, Metric metric) {
  const Operator *a = &hierarchy->system->a;
  const Level *finest = hierarchy->levels;
  const Grid *grid = &finest->grid;
  const Box extent = grid->parameters.extent, mesh = grid->mesh;
  GraphBuilder builder = {
      .level = hierarchy->graphs->of,
      .layout = layout_coarsened(grid->context, layout, (Triple){{0}}),
      .grid = *grid,
      .bins = bins_of(grid, triple_of(mesh.hi[X], mesh.hi[Y], mesh.hi[Z]), (Triple){{0}})};
  builder.bins.cell_axes = a->axes;
  builder.level->nodes_within[RINGS] = (int)box_cells(extent);
  builder.level->halo = halo_create(grid, layout, GRAPH_HALO, WITH_CORNERS);
  for (int axis = 0; axis < AXES; axis++) {
    if (finest->faces[axis])
      builder.faces[axis] = hierarchy->element == FLOATS ? finest->faces[axis]
                                                         : as_floats(&builder, finest->faces[axis]);
    if (metric.side[axis] > 0)
      builder.test_vectors[axis] = builder_create_list(&builder);
  }
  weigh_cells(&builder, a, 1 / hierarchy->unit);
  builder_share(&builder, builder.level->halo, builder.capacity, builder.leak);
  return builder;
}

GraphBuilder builder_below(const System *system, const GraphBuilder *fine, const Layout *arrival,
                           Triple shift) {
  Context *context = system->context;
  GraphBuilder builder = {.level = fine->level + 1,
                          .layout = layout_gathered(context, arrival, least_tile_side(system))};
  builder.grid =
      grid_create(context, layout_mesh(arrival), arrival->wraps,
                  layout_tile(&builder.layout, context->ranks.rank), system->a.axes, GRAPH_HALO);
  builder.level->bins = box_cells(builder.grid.mesh);
  Triple merges = fine->bins.merges;
  for (int axis = 0; axis < AXES; axis++)
    merges.along[axis] += shift.along[axis];
  builder.bins = bins_of(&builder.grid, fine->bins.finest, merges);
  builder.counts = field_create(&builder.grid, FLOATS);
  builder.ends = field_create(&builder.grid, FLOATS);
  return builder;
}

Transfer *builder_number_nodes(GraphBuilder *builder, const Layout *arrival) {
  const Grid *grid = &builder->grid;
  Context *context = grid->context;
  GraphLevel *level = builder->level;
  Transfer *bins =
      transfer_create(grid, (Route){arrival, &builder->layout, GRAPH_HALO, WITH_CORNERS});
  builder_share(builder, bins, builder->counts, builder->ends);

  int nodes = accumulate_box(context, builder->ends, grid->parameters.frame, grid->tile, 0);
  level->nodes_within[0] = nodes;
  for (int ring = 1; ring <= RINGS; ring++) {
    const Box inner = grid_around(grid, (ring - 1) * REACH),
              outer = grid_around(grid, ring * REACH);
    for (int n = 0; n < SLABS; n++)
      nodes = accumulate_box(context, builder->ends, grid->parameters.frame,
                             slab_around(outer, inner, n), nodes);
    level->nodes_within[ring] = nodes;
  }

  const Items items = {builder->counts, builder->ends, NULL};
  level->halo = level->arrival = transfer_of_items(bins, items);
  if (layout_was_gathered(context, arrival, &builder->layout)) {
    Transfer *around = halo_create(grid, &builder->layout, GRAPH_HALO, WITH_CORNERS);
    level->halo = transfer_of_items(around, items);
    transfer_destroy(around);
  }
  return bins;
}

void builder_finish(const Hierarchy *hierarchy, GraphBuilder *builder) {
  Context *context = builder->grid.context;
  GraphLevel *level = builder->level;
  if (builder->bins.cell_axes)
    transfer_destroy(level->halo);
  else
    launch_over(context,
                LAUNCH(&builder->grid, resolve_links, 0, .counts = builder->counts,
                       .ends = builder->ends, .rows = level->rows, .bins = builder->bins,
                       .resolved = level->links),
                grid_around(&builder->grid, GRAPH_HALO - REACH));
  for (int axis = 0; axis < AXES && hierarchy->element != FLOATS; axis++)
    device_release(context, builder->faces[axis]);
  for (int n = 0; n < AXES; n++)
    device_release(context, builder->test_vectors[n]);
  Buffer others[] = {builder->counts, builder->ends, builder->capacity, builder->leak};
  DEVICE_RELEASE_ALL(context, others);
  layout_destroy(&builder->layout);
}
