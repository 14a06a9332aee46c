#include "physics/update.h"

#include "comms/ranks.h"
#include "physics/integrator.h"
#include "physics/ranges.h"
#include "solvers/system.h"
#include "src/base/memory.h"

static void drop_incoming(Simulation *simulation) {
  for (int field = 0; field < CELL_FIELDS; field++) {
    device_release(simulation->system.context, simulation->incoming[field]);
    simulation->incoming[field] = NULL;
  }
}

/* 1 << field, for each whose values change. The energy stands for the temperature. */
static unsigned changed_fields(const Origins *given, const Origins *all) {
  unsigned changed = origins_fields(given);
  if (has_field(changed, TEALEAF_ENERGY))
    changed ^= 1U << TEALEAF_ENERGY | 1U << TEALEAF_TEMPERATURE;
  if (has_field(changed, TEALEAF_DENSITY) && all->of[TEALEAF_CONDUCTIVITY].kind == FROM_NOWHERE)
    changed |= 1U << TEALEAF_CONDUCTIVITY;
  return changed;
}

void update_load(Simulation *simulation, const Origins *given, const Origins *all) {
  const Conduction *heat = &simulation->heat;
  const Grid *grid = &heat->a->grid;
  double **incoming = simulation->incoming;
  drop_incoming(simulation);
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(changed_fields(given, all), field))
      incoming[field] = field_create(grid, DOUBLES);

  double *fields[CELL_FIELDS];
  memcpy(fields, incoming, sizeof fields);
  Origins origins = *given;
  if (given->of[TEALEAF_ENERGY].kind && !incoming[TEALEAF_DENSITY]) {
    fields[TEALEAF_DENSITY] = heat->previous;
    origins.of[TEALEAF_DENSITY].kind = FROM_BEFORE;
    read_material(heat, 0, TEALEAF_DENSITY, grid_users_tile(grid), heat->previous);
  }
  TealeafRange ranges[CELL_FIELDS];
  load_cells(heat->mesh, &origins, grid, fields, ranges);
  ranks_agree(grid->context);
}

/* A plain operator has only c. A stored one keeps that, and the density, if each cell has its own.
 */
static void store_operator_from_now(Simulation *simulation, const Origins *all) {
  Conduction *heat = &simulation->heat;
  const Grid *grid = &heat->a->grid;
  double **own = heat->body.own;
  if (has_field(body_own_fields(all), TEALEAF_DENSITY)) {
    own[TEALEAF_DENSITY] = field_create(grid, DOUBLES);
    read_material(heat, 0, TEALEAF_DENSITY, grid_users_tile(grid), own[TEALEAF_DENSITY]);
  }
  if (!has_field(body_own_fields(all), TEALEAF_CONDUCTIVITY)) {
    device_release(grid->context, own[TEALEAF_CONDUCTIVITY]);
    own[TEALEAF_CONDUCTIVITY] = NULL;
  }
  system_store(&simulation->system);
  simulation->b = field_create(grid, DOUBLES);
}

static void take_incoming(Simulation *simulation) {
  Conduction *heat = &simulation->heat;
  Operator *a = &simulation->system.a;
  for (int field = 0; field < CELL_FIELDS; field++) {
    double *kept = field == TEALEAF_TEMPERATURE ? heat->u : heat->body.own[field];
    if (simulation->incoming[field] && kept)
      field_copy_between(&a->grid, kept, &a->grid, simulation->incoming[field]);
  }
  if (simulation->incoming[TEALEAF_DENSITY])
    heat->painter = NULL;
  if (simulation->incoming[TEALEAF_CONDUCTIVITY] && !operator_is_stored(a)) {
    const TealeafRange conductivities = field_range(&heat->extremes, a->c);
    a->least_c = conductivities.lowest;
    a->most_c = conductivities.highest;
  }
  drop_incoming(simulation);
}

static bool is_same(Property a, Property b) { return a.number == b.number && a.table == b.table; }

static bool have_same_leaks(const Mesh *a, const Mesh *b) {
  bool same = mesh_has_drop(a) == mesh_has_drop(b);
  for (int side = 0; side < SIDES; side++) {
    const Boundary *first = &a->boundaries[side], *second = &b->boundaries[side];
    same &= boundary_has_temperature(first) == boundary_has_temperature(second) &&
            is_same(first->transfer, second->transfer) &&
            is_same(first->emissivity, second->emissivity);
  }
  return same;
}

/* New temperatures, sources and fluxes leave A, and so multigrid's levels, as they are. */
void update_apply(Simulation *simulation, const Mesh *before, const Origins *given,
                  const Origins *all) {
  const Problem *problem = simulation->problem;
  Conduction *heat = &simulation->heat;
  const Grid *grid = &heat->a->grid;
  TealeafState *state = &simulation->state;
  simulation->is_spoilt = true;
  simulation->mesh = mesh_swapped(&problem->mesh, grid->swap);
  if (problem->mesh.timestep != before->timestep) {
    simulation->origin = moment_of(state);
    state->next_timestep = 0;
  }
  simulation->stride = schedule_stride(problem, state, simulation->origin);
  const Stage stage = stage_of(problem, state->time, simulation->stride, 0);

  const Operator needed = conduction_operator(problem, &simulation->mesh, all);
  const bool stores = operator_is_stored(&needed) && !operator_is_stored(heat->a);
  const bool changes_a =
      stores || stage.span != heat->stage.span || conduction_may_maroon(heat) ||
      conduction_is_nonlinear(heat) || heat->surfaces.leaks_vary ||
      !have_same_leaks(before, &problem->mesh) ||
      changed_fields(given, all) & (1U << TEALEAF_CONDUCTIVITY | 1U << TEALEAF_CAPACITY);
  if (stores)
    store_operator_from_now(simulation, all);
  if (heat->unit != 1)
    field_rescale(grid, heat->u, heat->unit, 0);
  heat->unit = heat->body.scales.unit = 1;
  heat->body.scales.is_harmonic = problem->mesh.face_mean == FACE_MEAN_HARMONIC;
  forget_gauges(&simulation->gauges, grid->context);
  release(heat->surfaces.of);
  heat->surfaces = surfaces_create(&heat->body, heat->a->halo);
  simulation->account.flows.count = 0;
  conduction_equip(heat, all);
  take_incoming(simulation);

  conduction_take_in(heat, stage, changes_a);
  simulation_choose_unit(
      simulation, conduction_expected_temperature(heat, field_range(&heat->extremes, heat->u)));
  if (changes_a)
    simulation_reset_solvers(simulation);
  simulation->is_ready = true;
  simulation->is_spoilt = false;
}
