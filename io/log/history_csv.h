/* The readings at every step, as a CSV file that grows while the run goes on. Calls are collective.
 */
#ifndef TEALEAF_IO_LOG_HISTORY_CSV_H
#define TEALEAF_IO_LOG_HISTORY_CSV_H

#include "src/base/context.h"

#define HISTORY_CSV_HEADING "step,time,lowest_temperature,highest_temperature"

typedef struct HistoryCsv HistoryCsv;

/* Without a path it returns NULL, with which the others do nothing. */
HistoryCsv *history_csv_open(Context *context, const char *path);
void history_csv_add(HistoryCsv *history, const TealeafState *state,
                     const TealeafReadings *readings);
void history_csv_close(HistoryCsv *history);

#endif
