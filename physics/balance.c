#include "physics/balance.h"

#include "physics/readings.h"

void balance_open(Balance *balance, const Conduction *heat, double energy, double heat_added,
                  double lowest) {
  balance->gross_heat_held = lowest < 0 && !heat->mesh->is_steady ? read_gross_heat(heat) : energy;
  balance->gross_heat_moved = 0;
  balance->first_energy = energy;
  balance->first_heat_added = heat_added;
  balance->is_open = true;
}

void balance_add_step(Balance *balance, const HeatAccount *step, double timestep) {
  balance->net_flow = step->made;
  balance->gross_flow = step->moved;
  for (int n = 0; n < step->flows.count; n++)
    if (!isnan(step->flows.of[n])) { /* one that is too small to resolve counts as none */
      balance->net_flow += step->flows.of[n];
      balance->gross_flow += fabs(step->flows.of[n]);
    }
  balance->gross_heat_moved += timestep * balance->gross_flow;
}

static double share(double part, double whole) { return whole > 0 ? part / whole : part; }

double balance_drift(const Balance *balance, const Conduction *heat, double energy,
                     double heat_added) {
  if (heat->mesh->is_steady)
    return share(balance->net_flow, balance->gross_flow);
  return share(energy - balance->first_energy - (heat_added - balance->first_heat_added),
               fmax(balance->gross_heat_held, balance->gross_heat_moved));
}
