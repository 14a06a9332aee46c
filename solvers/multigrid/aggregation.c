#include "solvers/multigrid/aggregation.h"

#include "comms/ranks.h"
#include "solvers/multigrid/graph_builder.h"
#include "solvers/multigrid/shapes.h"
#include "src/base/memory.h"
#include "src/device/device_list.h"

/* A few steps suffice, since the finer level's test vectors were nearly steady already. */
enum { RELAXATION_STEPS = 2 * RINGS };

/* One level and the next. */
typedef struct {
  Context *context;
  GraphBuilder *fine, *coarse;
  Blocks blocks;
  Box owned; /* the blocks whose aggregates this rank makes */
  Metric metric;
  bool is_anisotropic, has_gaps;
} Merging;

static Metric metric_of(const Operator *a) {
  Metric metric = {{0}};
  double least = INFINITY;
  for (int axis = 0; axis < AXES; axis++)
    if (a->grid.mesh.hi[axis] > 1)
      least = fmin(least, a->weights.along[axis]);
  for (int axis = 0; axis < AXES; axis++)
    if (a->grid.mesh.hi[axis] > 1)
      metric.side[axis] = (float)sqrt(least / a->weights.along[axis]);
  return metric;
}

#define TEST_VECTORS_FROM(name, vectors)                                                           \
  .name##_x = (vectors)[X], .name##_y = (vectors)[Y], .name##_z = (vectors)[Z]

static void make_test_vectors_steady(GraphBuilder *builder, Metric metric) {
  const Grid *grid = &builder->grid;
  float *spare[AXES];
  for (int axis = 0; axis < AXES; axis++)
    spare[axis] = builder->test_vectors[axis] ? builder_create_list(builder) : NULL;
  for (int n = 0; n < RELAXATION_STEPS; n++) {
    const int rings = RINGS - 1 - n % RINGS;
    launch_over(grid->context,
                LAUNCH(grid, relax_test_vectors, 0, GRAPH_OF(builder), .metric = metric,
                       TEST_VECTORS_FROM(test_vector, builder->test_vectors),
                       TEST_VECTORS_FROM(relaxed, spare), .step = jacobi_step(n, RELAXATION_STEPS)),
                grid_around(grid, rings * REACH));
    for (int axis = 0; axis < AXES; axis++) {
      float *relaxed = spare[axis];
      spare[axis] = builder->test_vectors[axis];
      builder->test_vectors[axis] = relaxed;
      if (relaxed && rings == 0)
        builder_share(builder, builder->level->halo, relaxed, NULL);
    }
  }
  DEVICE_RELEASE_ALL(grid->context, spare);
}

/* A block may straddle tiles, and is then numbered alike on each. */
static Box blocks_over(Box tile, Triple shift) {
  for (int axis = 0; axis < AXES && !box_is_empty(tile); axis++)
    tile.lo[axis] = round_down(tile.lo[axis], 1 + shift.along[axis]);
  return box_coarsened(tile, shift);
}

static void label_nodes(const Merging *m) {
  GraphBuilder *fine = m->fine;
  const Grid *grid = &fine->grid;
  float *strongest = builder_create_list(fine);
  int *choices = builder_create_list(fine);
  int *is_paired = m->is_anisotropic && !fine->bins.cell_axes ? builder_create_list(fine) : NULL;
  fine->labels = builder_create_list(fine);
  launch_over(m->context,
              LAUNCH(grid, find_strongest, 0, GRAPH_OF(fine), .leak = fine->leak,
                     .has_leaks = fine->leak != NULL, .strongest = strongest),
              grid_around(grid, GRAPH_HALO));
  launch_over(m->context,
              LAUNCH(grid, choose_neighbour, 0, GRAPH_OF(fine), .blocks = m->blocks,
                     .strongest = strongest, .choices = choices),
              grid_around(grid, GRAPH_HALO - 1));
  launch_over(m->context,
              LAUNCH(grid, number_parts, 0, GRAPH_OF(fine), .blocks = m->blocks,
                     .strongest = strongest, .choices = choices, .labels = fine->labels,
                     .is_paired = is_paired, .coarse_counts = m->coarse->counts,
                     .coarse_ends = m->coarse->ends),
              blocks_over(grid->tile, m->blocks.shift));
  builder_share(fine, fine->level->halo, fine->labels, NULL);
  device_launch(m->context, LAUNCH(grid, join_parts, 0, GRAPH_OF(fine), .blocks = m->blocks,
                                   .choices = choices, .labels = fine->labels));
  builder_share(fine, fine->level->halo, fine->labels, NULL);
  Buffer used[] = {strongest, choices, is_paired};
  DEVICE_RELEASE_ALL(m->context, used);
}

#define LABELS_OF(m)                                                                               \
  GRAPH_OF((m)->fine), .blocks = (m)->blocks, .coarse_counts = (m)->coarse->counts,                \
                       .coarse_ends = (m)->coarse->ends, .labels = (m)->fine->labels
#define MERGING_OF(m)                                                                              \
  LABELS_OF(m), .metric = (m)->metric, TEST_VECTORS_FROM(test_vector, (m)->fine->test_vectors),    \
                TEST_VECTORS_FROM(mean, (m)->coarse->test_vectors),                                \
                .member_rows = (m)->coarse->level->member_rows

/* Returns the counts of the edges that leave each aggregate. */
static int *tally(const Merging *m, float *total_weight) {
  GraphBuilder *coarse = m->coarse;
  int *draft_rows = builder_create_list(coarse);
  coarse->level->member_rows = builder_create_list(coarse);
  coarse->capacity = builder_create_list(coarse);
  for (int n = 0; n < AXES; n++)
    coarse->test_vectors[n] = m->fine->test_vectors[n] ? builder_create_list(coarse) : NULL;
  launch_over(m->context,
              LAUNCH(&m->fine->grid, tally_aggregates, 0, MERGING_OF(m), .draft_rows = draft_rows,
                     .total_weight = total_weight, .capacity = m->fine->capacity,
                     .coarse_capacity = coarse->capacity),
              m->owned);
  for (int n = 0; n < AXES; n++)
    if (coarse->test_vectors[n])
      builder_share(coarse, coarse->level->arrival, coarse->test_vectors[n], NULL);
  return draft_rows;
}

/* Builds the coarse level's matrix. `bins` brings each coarse bin from the rank that builds it. */
static void make_rows(const Merging *m, const Transfer *bins) {
  Context *context = m->context;
  GraphBuilder *coarse = m->coarse;
  GraphLevel *level = coarse->level;
  const int nodes = builder_nodes(coarse);
  float *total_weight = builder_create_list(coarse);
  int *draft_rows = tally(m, total_weight), *listed = builder_create_list(coarse),
      *degrees = builder_create_list(coarse);
  const int room = accumulate_list(context, draft_rows, nodes + 1);
  int *draft_links = device_allocate(context, room * sizeof(int));
  double *draft_weights = device_allocate(context, room * sizeof(double));
  level->members = device_allocate(
      context, accumulate_list(context, level->member_rows, nodes + 1) * sizeof(int));
  level->rows = builder_create_list(coarse);
  coarse->leak = builder_create_list(coarse);
  launch_over(context,
              LAUNCH(&m->fine->grid, draft_aggregates, 0, MERGING_OF(m), .draft_rows = draft_rows,
                     .total_weight = total_weight, .leak = m->fine->leak,
                     .has_leaks = m->fine->leak != NULL, .has_gaps = m->has_gaps,
                     .coarse_leak = coarse->leak, .listed = listed, .members = level->members,
                     .degrees = degrees, .draft_links = draft_links,
                     .draft_weights = draft_weights),
              m->owned);
  builder_share(coarse, level->arrival, coarse->capacity, coarse->leak);
  builder_share(coarse, level->arrival, degrees, NULL);
  LAUNCH_ON_LIST(context, nodes, start_rows, 0, .lengths = degrees, .rows = level->rows,
                 .count = nodes);

  const int edges = accumulate_list(context, level->rows, nodes + 1);
  level->links = device_allocate(context, edges * sizeof(int));
  level->weights = device_allocate(context, edges * sizeof(float));
  LAUNCH_ON_LIST(context, nodes, copy_rows, 0, .draft_rows = draft_rows, .draft_links = draft_links,
                 .draft_weights = draft_weights, .rows = level->rows, .links = level->links,
                 .weights = level->weights, .nodes = nodes);
  Buffer used[] = {total_weight, draft_rows, listed, degrees, draft_links, draft_weights};
  DEVICE_RELEASE_ALL(context, used);
  Transfer *of_edges = transfer_of_items(bins, (Items){coarse->counts, coarse->ends, level->rows});
  builder_share(coarse, of_edges, level->links, level->weights);
  transfer_destroy(of_edges);
}

/* Finds the level's masses and diagonal. Returns whether any rank needs a coarser level. */
static bool find_diagonal(const GraphBuilder *builder) {
  Context *context = builder->grid.context;
  GraphLevel *level = builder->level;
  const int nodes = builder_nodes(builder);
  int *is_stiff = builder_create_list(builder);
  level->mass = builder_create_list(builder);
  level->diagonal = builder_create_list(builder);
  LAUNCH_ON_LIST(context, nodes, weigh_nodes, 0, .rows = level->rows, .weights = level->weights,
                 .capacity = builder->capacity, .leak = builder->leak, .mass = level->mass,
                 .diagonal = level->diagonal, .is_stiff = is_stiff, .nodes = nodes);
  const int stiff = accumulate_list(context, is_stiff, nodes);
  device_release(context, is_stiff);
  return ranks_any(context, stiff > 0);
}

static GraphBuilder coarsened(const System *system, GraphBuilder *fine, Metric metric) {
  Context *context = system->context;
  const Triple shift = merging_axes(&system->a, fine->grid.mesh, fine->bins.merges);
  Layout arrival = layout_coarsened(context, &fine->layout, shift);
  GraphBuilder coarse = builder_below(system, fine, &arrival, shift);
  const Merging m = {
      context,
      fine,
      &coarse,
      {shift, triple_between(coarse.grid.wraps, fine->grid.wraps), coarse.grid.parameters.frame},
      layout_tile(&arrival, context->ranks.rank),
      metric,
      system->a.is_anisotropic,
      system->a.has_gaps};
  make_test_vectors_steady(fine, metric);
  label_nodes(&m);
  Transfer *bins = builder_number_nodes(&coarse, &arrival);
  make_rows(&m, bins);
  launch_over(
      context,
      LAUNCH(&fine->grid, find_parents, 0, LABELS_OF(&m), .no_parent = builder_nodes(&coarse)),
      grid_around(&fine->grid, GRAPH_HALO));
  fine->level->parents = fine->labels;
  transfer_destroy(bins);
  layout_destroy(&arrival);
  return coarse;
}

void aggregation_build(Hierarchy *hierarchy, const Layout *layout) {
  const System *system = hierarchy->system;
  Context *context = system->context;
  const Metric metric = metric_of(&system->a);
  GraphLevels *graphs = hierarchy->graphs = allocate(context, 1, sizeof *graphs);
  GraphBuilder builder = builder_of_cells(hierarchy, layout, metric);
  graphs->count = 1;
  do {
    context->profile->level = graphs->count++;
    GraphBuilder fine = builder;
    builder = coarsened(system, &fine, metric);
    builder_finish(hierarchy, &fine);
    Buffer *vectors[] = {&builder.level->rhs, &builder.level->z[0], &builder.level->z[1]};
    for (size_t n = 0; n < sizeof vectors / sizeof *vectors; n++)
      *vectors[n] = list_create(context, builder_nodes(&builder) + 1, hierarchy->element);
  } while (find_diagonal(&builder) && graphs->count < MOST_LEVELS);
  builder_finish(hierarchy, &builder);
}
