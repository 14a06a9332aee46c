/* Where the time went, as tables for tea.out and the screen. */
#ifndef TEALEAF_IO_LOG_PROFILE_TABLE_H
#define TEALEAF_IO_LOG_PROFILE_TABLE_H

#include "io/log/record.h"

void profile_table_print(const RunRecord *record);

/* The slowest rank's time over the mean: 1 is perfect balance. */
double profile_imbalance(const TealeafActivity *line);

/* Of all ranks together, in GB/s. */
double profile_bandwidth(const TealeafActivity *line);

typedef struct {
  double kernels, communication; /* mean seconds on a rank */
} LevelSeconds;

/* 0 unless multigrid ran. */
int profile_level_count(const RunRecord *record);
LevelSeconds profile_of_level(const RunRecord *record, int level);

#endif
