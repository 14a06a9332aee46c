/* The table of ranks, on the screen and in tea.out. */
#ifndef TEALEAF_IO_LOG_RANK_LINES_H
#define TEALEAF_IO_LOG_RANK_LINES_H

#include "io/log/record.h"

/* A few ranks, the slowest first. The report has them all. */
void rank_lines(Log *output, RankTable table);

#endif
