/* The lines that a deck in Bristol's dialect adds, to tea.out and to the screen. */
#ifndef TEALEAF_IO_LOG_BRISTOL_LINES_H
#define TEALEAF_IO_LOG_BRISTOL_LINES_H

#include "io/log/record.h"

/* Both do nothing for a deck in the other dialect. */
void bristol_step_lines(const RunRecord *record);
void bristol_verdict_lines(const RunRecord *record);

#endif
