#include "drivers/balance.h"

#include <math.h>

#include "comms/ranks.h"
#include "src/base/bands.h"
#include "src/base/memory.h"

/* The integral of a field's magnitude over the mesh, times the capacity if that is wanted. */
static double gross(const Client *client, const Mesh *mesh, TealeafField field, bool by_capacity) {
  const Box tile = box_from(tealeaf_info(client->run)->tile);
  const int64_t most = box_cells(band_of(tile, 0));
  double *values = allocate(client->context, 2 * most, sizeof *values), *capacity = values + most;
  double sum = 0;
  for (int number = 0; number < band_count(tile); number++) {
    const Box band = band_of(tile, number);
    client_check(client, tealeaf_read(client->run, field, box_for_caller(band), values));
    if (by_capacity)
      client_check(client,
                   tealeaf_read(client->run, TEALEAF_CAPACITY, box_for_caller(band), capacity));
    for (int64_t n = 0; n < box_cells(band); n++)
      sum += fabs(values[n]) * (by_capacity ? capacity[n] : 1);
  }
  release(values);
  ranks_sum(client->context, &sum, 1);
  return sum * mesh_cell_volume(mesh);
}

/* Otherwise the energy is its own magnitude, and no cell need be fetched. */
static bool may_be_below_zero(const Problem *problem, int step) {
  bool may =
      problem->initial_file || problem->restart_file || (step > 0 && !problem_is_plain(problem));
  for (int n = 0; n < problem->state_count; n++)
    may |= problem->states[n].energy < 0 || problem->states[n].temperature < 0;
  return may;
}

Balance balance_open(const Client *client, const RunRecord *record) {
  const Mesh *mesh = &record->problem->mesh;
  const TealeafState *state = tealeaf_state(client->run);
  const double energy = record->last_summary.sums.energy;
  Balance balance = {energy, state->heat_added, .heat_held = fabs(energy)};
  if (!mesh->is_steady && may_be_below_zero(record->problem, state->step))
    balance.heat_held =
        gross(client, mesh, TEALEAF_TEMPERATURE, has_field(record->materials, TEALEAF_CAPACITY));
  if (has_field(record->materials, TEALEAF_SOURCE))
    balance.heat_made = gross(client, mesh, TEALEAF_SOURCE, false);
  return balance;
}

/* One that is too small to resolve counts as none. */
static double flow_through(const TealeafResult *result, int side) {
  return isnan(result->heat_flow[side]) ? 0 : result->heat_flow[side];
}

static double gross_flow(const Balance *balance, const TealeafResult *result) {
  double sum = balance->heat_made;
  for (int side = 0; side < SIDES; side++)
    sum += fabs(flow_through(result, side));
  return sum;
}

void balance_watch(Balance *balance, const RunRecord *record) {
  balance->heat_moved +=
      record->last_step.result.timestep * gross_flow(balance, &record->last_step.result);
}

static double share(double part, double whole) { return whole > 0 ? part / whole : part; }

double balance_drift(const Balance *balance, const Client *client, const RunRecord *record) {
  const Mesh *mesh = &record->problem->mesh;
  const TealeafResult *result = &record->last_step.result;
  if (mesh->is_steady) {
    double net = result->heat_made;
    for (int side = 0; side < SIDES; side++)
      net += flow_through(result, side);
    return share(net, gross_flow(balance, result));
  }
  const double added = tealeaf_state(client->run)->heat_added - balance->first_heat_added;
  return share(record->last_summary.sums.energy - balance->first_energy - added,
               fmax(balance->heat_held, balance->heat_moved));
}
