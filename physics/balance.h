/* Whether a run has conserved its heat. */
#ifndef TEALEAF_PHYSICS_BALANCE_H
#define TEALEAF_PHYSICS_BALANCE_H

#include "physics/conduction.h"

/* The heat that enters in unit time at the end of a stage, in the user's unit. */
typedef struct {
  Flows flows;        /* NaN where it is too small to resolve */
  double made, moved; /* the sum of the sources, and of their magnitudes */
} HeatAccount;

/* Starts as zeros. The gross figures add magnitudes, since hot and cold may cancel. */
typedef struct {
  bool is_open;
  double first_energy, first_heat_added;
  double gross_heat_held;      /* when it was opened */
  double gross_heat_moved;     /* by sides and sources, since then */
  double net_flow, gross_flow; /* in the last step, for unit time */
} Balance;

/* Collective. `lowest` is a lower bound on the temperature. */
void balance_open(Balance *balance, const Conduction *heat, double energy, double heat_added,
                  double lowest);

void balance_add_step(Balance *balance, const HeatAccount *step, double timestep);

/* The change in energy that no side or source explains, or in a steady run the net heat that
 * enters, as a share of the heat in play. */
double balance_drift(const Balance *balance, const Conduction *heat, double energy,
                     double heat_added);

#endif
