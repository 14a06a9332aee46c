/* The heat that enters through the sides in unit time, and how well it can be known. Temperatures
 * and flows are in the unit of u. */
#ifndef TEALEAF_PHYSICS_HEAT_FLOWS_H
#define TEALEAF_PHYSICS_HEAT_FLOWS_H

#include "physics/conduction.h"

/* Collective. The second gives what adding v to u would add to them. */
void heat_flows(const Conduction *heat, double flows[SIDES]);
void heat_flow_changes(const Conduction *heat, const double *v, double changes[SIDES]);

/* Collective. What would leave if the cells were one degree warmer than every open side. */
double side_conductance(const Conduction *heat);

/* Of the temperatures that the sides are given. */
TealeafRange side_temperatures(const Conduction *heat);

/* A bound on the error in any flow, from the total of a residual's magnitudes and a bound on the
 * error in any cell. */
double flow_error_bound(const Conduction *heat, double total_residual, double cell_error);

/* The flow that could come of moving every cell by one degree in each of so many steps. */
double flow_by_degree(const Conduction *heat, int steps);

#endif
