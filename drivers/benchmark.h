/* --benchmark, by the rules of docs/benchmark.md. */
#ifndef TEALEAF_DRIVERS_BENCHMARK_H
#define TEALEAF_DRIVERS_BENCHMARK_H

#include "drivers/job.h"
#include "drivers/options.h"

/* Collective. Returns false if a solve was wrong. */
bool benchmark_run(Job *job, const Options *options);

#endif
