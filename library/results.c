/* The calls on a simulation that has started. */
#include "comms/ranks.h"
#include "comms/statistics.h"
#include "library/bandwidth.h"
#include "library/run.h"
#include "physics/algebra.h"
#include "physics/benchmark.h"
#include "physics/time_step.h"
#include "solvers/linear/operator_rows.h"
#include "src/base/memory.h"
#include "src/base/regions.h"
#include "src/device/arrays.h"

static void require_start(Tealeaf *run) {
  REQUIRE(run, run->is_started, "the simulation has not started: call tealeaf_start first");
}

/* A step that could not be made right leaves nothing to read, or to go on from. */
static Simulation *started(Tealeaf *run) {
  require_start(run);
  if (run->simulation.is_spoilt)
    fail(&run->context, TEALEAF_INACCURATE, "%s", run->context.message);
  return &run->simulation;
}

static Box box_in_tile(Tealeaf *run, TealeafBox given, bool has_arrays) {
  const Box box = box_from(given), tile = grid_users_tile(&started(run)->system.a.grid);
  bool is_inside = true;
  for (int axis = 0; axis < AXES; axis++)
    is_inside &= tile.lo[axis] <= box.lo[axis] && box.lo[axis] <= box.hi[axis] &&
                 box.hi[axis] <= tile.hi[axis];
  REQUIRE(run, is_inside, "the box does not lie within this rank's tile");
  REQUIRE(run, has_arrays || box_is_empty(box), NO_ARRAY);
  return box;
}

void run_step(Tealeaf *run) {
  Simulation *simulation = started(run);
  REGION_BEGINS(&run->context, OUTER_REGION, "step");
  time_step_take(simulation);
  REGION_ENDS(&run->context);
  balance_add_step(&run->balance, &simulation->account, simulation->result.timestep);
}

void run_solve(Tealeaf *run, const double *b, double *x, bool is_guessed) {
  box_in_tile(run, run->info.tile, b && x);
  algebra_solve(&run->simulation, b, x, is_guessed);
}

void run_apply(Tealeaf *run, const double *x, double *y) {
  box_in_tile(run, run->info.tile, x && y);
  algebra_apply(&run->simulation, x, y);
}

void run_precondition(Tealeaf *run, const double *r, double *z) {
  box_in_tile(run, run->info.tile, r && z);
  algebra_precondition(&run->simulation, r, z);
}

void run_mean(Tealeaf *run, TealeafField field, double *mean) {
  const Simulation *simulation = started(run);
  REQUIRE(
      run,
      mean && (unsigned)field < CELL_FIELDS &&
          has_field(1U << TEALEAF_DENSITY | MATERIAL_FIELDS, field),
      "a mean is of the density, the conductivity, the capacity or the source, and needs a place");
  *mean = read_mean(&simulation->heat, simulation->state.time, field);
}

void run_sensitivity(Tealeaf *run, double *values) {
  const Box tile = box_in_tile(run, run->info.tile, values);
  const Conduction *heat = &run->simulation.heat;
  REQUIRE(run, heat->mesh->is_steady && heat->body.scales.is_harmonic,
          "the sensitivity is for a steady run with the harmonic mean");
  read_sensitivity(&run->simulation.gauges, heat, heat->previous);
  field_download(&heat->a->grid, heat->previous, tile, values);
}

void run_resume_range(Tealeaf *run, const TealeafRange *range) {
  Simulation *simulation = started(run);
  REQUIRE(run,
          range && isfinite(range->lowest) && isfinite(range->highest) &&
              range->lowest <= range->highest,
          "a range needs two finite temperatures, the lowest first");
  simulation->range = range_joined(simulation->range, *range);
}

void run_resume(Tealeaf *run, const TealeafState *state) {
  REQUIRE(run, state && state->step >= 0 && state->time >= 0 && isfinite(state->time),
          "a state needs a step and a time of 0 or more");
  ranks_agree(&run->context);
  time_step_resume(started(run), *state);
  run->balance = (Balance){0};
}

void run_summarise(Tealeaf *run, const TealeafSummary **summary) {
  const Simulation *simulation = started(run);
  REQUIRE(run, summary, "the place for the summary is NULL");
  run->summary = read_summary(&simulation->heat);
  REQUIRE(run,
          isfinite(run->summary.mass) && isfinite(run->summary.energy) && isfinite(run->summary.u),
          "the sums of the mass and the energy overflow double precision; use larger units");
  const Conduction *heat = &simulation->heat;
  const double energy = run->summary.energy, added = simulation->state.heat_added;
  if (!run->balance.is_open)
    balance_open(&run->balance, heat, energy, added, simulation->range.lowest);
  run->summary.drift = balance_drift(&run->balance, heat, energy, added);
  *summary = &run->summary;
}

void run_readings(Tealeaf *run, const TealeafReadings **readings) {
  Simulation *simulation = started(run);
  REQUIRE(run, readings, "the place for the readings is NULL");
  read_gauges(&simulation->gauges, &simulation->heat, simulation->state.time,
              &simulation->account.flows);
  *readings = &simulation->gauges.readings;
}

void run_edges(Tealeaf *run, int axis, double *edges) {
  REQUIRE(run, run->is_planned, "the mesh is not known before tealeaf_plan");
  REQUIRE(run, axis >= 0 && axis < run->info.axes && edges,
          "there is no axis %d, or no array for its edges", axis);
  for (int cell = 0; cell <= run->info.mesh.hi[axis]; cell++)
    edges[cell] = mesh_edge(&run->problem.mesh, axis, cell);
}

void run_read(Tealeaf *run, TealeafField field, TealeafBox box, double *values) {
  REQUIRE(run, (unsigned)field <= TEALEAF_OUTSIDE, "there is no field number %d", (int)field);
  simulation_read(&run->simulation, field, box_in_tile(run, box, values), values);
}

void run_matrix(Tealeaf *run, TealeafBox box, int64_t *columns, double *values) {
  operator_rows(&run->simulation.system.a, box_in_tile(run, box, columns && values), columns,
                values);
}

void run_view(Tealeaf *run, double **temperature, int64_t strides[3]) {
  const Simulation *simulation = started(run);
  const Grid *grid = &simulation->system.a.grid;
  const Frame frame = grid->parameters.frame;
  REQUIRE(run, temperature && strides, "the place for the view is NULL");
  REQUIRE(run, !device_info(&run->context)->buffers_are_handles,
          "the %s model's buffers have no address", run->info.model);
  REQUIRE(run, simulation->heat.unit == 1,
          "temperatures of about %.0e are held scaled, and can only be copied",
          simulation->heat.unit);
  *temperature =
      simulation->heat.u + index_in(frame, grid->tile.lo[X], grid->tile.lo[Y], grid->tile.lo[Z]);
  for (int axis = 0; axis < AXES; axis++)
    strides[axis] = stride_along(frame, axis_swapped(axis, grid->swap));
}

void run_costs(Tealeaf *run, const TealeafCosts **costs) {
  require_start(run);
  REQUIRE(run, costs, "the place for the costs is NULL");
  release((void *)run->costs.activities);
  run->costs.activities = NULL;
  run->costs = statistics_gather(&run->context);
  *costs = &run->costs;
}

void run_bandwidth(Tealeaf *run, double *bytes_per_second) {
  REQUIRE(run, bytes_per_second, "the place for the bandwidth is NULL");
  run_open(run);
  const Bandwidth found = measure_bandwidth(&run->context);
  *bytes_per_second = found.of_all;
  run->rank.bytes_per_second = found.own;
}

void run_rank(Tealeaf *run, const TealeafRank **rank) {
  REQUIRE(run, rank, "the place for the rank is NULL");
  run_open(run);
  const double bytes_per_second = run->rank.bytes_per_second;
  run->rank = statistics_of_rank(&run->context);
  run->rank.bytes_per_second = bytes_per_second;
  *rank = &run->rank;
}

void run_benchmark(Tealeaf *run, const TealeafPhase *phase, TealeafPhaseResult *result) {
  Simulation *simulation = started(run);
  REQUIRE(run, phase && phase->name && phase->b && phase->answer && result,
          "the phase, or a part of it, is NULL");
  *result = benchmark_phase(&simulation->system, simulation->heat.u, simulation->b, phase);
}
