/* What a benchmark writes on the screen and in tea.out. */
#ifndef TEALEAF_IO_LOG_BENCHMARK_LINES_H
#define TEALEAF_IO_LOG_BENCHMARK_LINES_H

#include "io/log/record.h"

void benchmark_heading(const BenchmarkRecord *record);
void benchmark_phase_line(Log *output, const PhaseRecord *phase);
void benchmark_ending(const BenchmarkRecord *record);

#endif
