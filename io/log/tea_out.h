/* The lines of tea.out, and those on the screen. Scripts parse them: words and columns are fixed.
 */
#ifndef TEALEAF_IO_LOG_TEA_OUT_H
#define TEALEAF_IO_LOG_TEA_OUT_H

#include "io/log/record.h"

/* In the order of a run. Each prints the latest step or summary in the record. */
void tea_out_heading(const RunRecord *record);
void tea_out_summary(const RunRecord *record);
void tea_out_calculation_starts(const RunRecord *record);
void tea_out_step_starts(const RunRecord *record, int step, double time, double timestep);
void tea_out_step_solved(const RunRecord *record);
void tea_out_step_times(const RunRecord *record);
void tea_out_verdict(const RunRecord *record);
void tea_out_ending(const RunRecord *record);

/* Lines of the heading that a benchmark and a dry run have too. */
void tea_out_version(Log *output);
void tea_out_mesh(Log *output, Platform platform);

#endif
