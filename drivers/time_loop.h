/* Takes a simulation from its start to its end, and keeps the record of it. */
#ifndef TEALEAF_DRIVERS_TIME_LOOP_H
#define TEALEAF_DRIVERS_TIME_LOOP_H

#include "drivers/energy.h"
#include "drivers/snapshots.h"
#include "drivers/verdict.h"
#include "io/log/history_csv.h"

typedef struct {
  Job *job;
  Snapshots *snapshots;
  Judge *judge;
  EnergyMeter *meter; /* or NULL */
  RunRecord *record;
  HistoryCsv *history_csv; /* or NULL */
  bool has_report;
  bool shows_progress;
} TimeLoop;

/* Collective. */
void time_loop_run(const TimeLoop *loop);

#endif
