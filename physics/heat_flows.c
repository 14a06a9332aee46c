#include "physics/heat_flows.h"

#include "physics/error_bound.h"

/* From a sum of A's rows to heat in unit time. */
static double as_flow(const Conduction *heat, double sum) {
  return sum * mesh_cell_volume(heat->mesh) / conduction_span(heat);
}

/* Through a side that leaks, from `outside` to cells at share_of_u * u. */
static double inflow(const Conduction *heat, int side, double outside, double share_of_u,
                     const double *u) {
  const Operator *a = heat->a;
  if (!a->leaks[side])
    return 0;
  Launch launch = LAUNCH(&a->grid, heat_flow, 0, .c = a->c, .u = u, .leak = operator_leak(a, side),
                         .outside = outside, .share_of_u = share_of_u);
  launch.parameters.box = operator_side(a, side, a->grid.tile);
  return as_flow(heat, global_sums(a->grid.context, launch).of[0]);
}

void heat_flows(const Conduction *heat, double flows[SIDES]) {
  const Mesh *mesh = heat->mesh;
  for (int side = 0; side < SIDES; side++) {
    const Boundary *boundary = &mesh->boundaries[side];
    const double area = mesh_cell_volume(mesh) / mesh_cell_side(mesh, side / 2) *
                        (double)box_cells(operator_side(heat->a, side, heat->a->grid.mesh));
    flows[side] = heat->a->leaks[side]
                      ? inflow(heat, side, boundary->temperature / heat->unit, 1, heat->u)
                      : boundary->flux / heat->unit * area;
  }
}

void heat_flow_changes(const Conduction *heat, const double *v, double changes[SIDES]) {
  for (int side = 0; side < SIDES; side++)
    changes[side] = inflow(heat, side, 0, 1, v);
}

double side_conductance(const Conduction *heat) {
  double total = 0;
  for (int side = 0; side < SIDES; side++)
    total += inflow(heat, side, 1, 0, heat->u);
  return total;
}

TealeafRange side_temperatures(const Conduction *heat) {
  TealeafRange range = EMPTY_RANGE;
  for (int side = 0; side < SIDES; side++) {
    const double temperature = heat->mesh->boundaries[side].temperature / heat->unit;
    if (heat->a->leaks[side])
      range = range_joined(range, (TealeafRange){temperature, temperature});
  }
  return range;
}

/* A residual is heat that is put into a cell by mistake. At worst, all of it leaves by one side. */
double flow_error_bound(const Conduction *heat, double total_residual, double cell_error) {
  if (heat->side_conductance == 0)
    return 0;
  return fmin(as_flow(heat, total_residual), heat->side_conductance * cell_error);
}

/* The body gives up no more than it holds, and no faster than the sides take it. In a steady state
 * it holds nothing, and the measure is what one degree would drive through its poorest material. */
double flow_by_degree(const Conduction *heat, int steps) {
  const Operator *a = heat->a;
  if (heat->mesh->is_steady)
    return as_flow(heat, operator_floor(a) * (double)box_cells(a->grid.mesh));
  return fmin(steps * heat->side_conductance, heat->heat_capacity / heat->timestep);
}
