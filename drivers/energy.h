/* The energy that the steps take, from the counters of the GPUs and of the nodes' CPUs. A counter
 * covers its whole device, whoever else is using it. */
#ifndef TEALEAF_DRIVERS_ENERGY_H
#define TEALEAF_DRIVERS_ENERGY_H

#include "io/log/record.h"

typedef struct EnergyMeter EnergyMeter;

/* Collective. It starts paused. The other calls accept NULL for a meter, and then do nothing. */
EnergyMeter *energy_open(Context *context, const TealeafInfo *info);

void energy_resume(EnergyMeter *meter);
void energy_pause(EnergyMeter *meter);

/* A CPU's counter wraps within minutes, so call this at least that often. It is cheap. */
void energy_keep_up(EnergyMeter *meter);

/* Collective. Of all ranks. */
Joules energy_total(const EnergyMeter *meter);

#endif
