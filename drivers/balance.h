/* Whether a run has kept its heat. Calls are collective. */
#ifndef TEALEAF_DRIVERS_BALANCE_H
#define TEALEAF_DRIVERS_BALANCE_H

#include "drivers/client.h"
#include "io/log/record.h"

/* A loss is held against the last three, which add magnitudes, since hot and cold may cancel. */
typedef struct {
  double first_energy, first_heat_added;
  double heat_held;  /* at the start */
  double heat_made;  /* in unit time */
  double heat_moved; /* by sides and sources, in the steps so far */
} Balance;

/* Once the record has the summary from before the first step. */
Balance balance_open(const Client *client, const RunRecord *record);

/* After each step. */
void balance_watch(Balance *balance, const RunRecord *record);

/* Once the record has the last summary: the change in energy that no side or source explains, or
 * in a steady run the net heat that enters, as a share of the heat in play. */
double balance_drift(const Balance *balance, const Client *client, const RunRecord *record);

#endif
