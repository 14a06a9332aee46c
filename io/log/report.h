/* --report: a run as YAML or JSON. Its keys are promised to users' scripts; see docs/output.md. */
#ifndef TEALEAF_IO_LOG_REPORT_H
#define TEALEAF_IO_LOG_REPORT_H

#include "io/log/record.h"

/* Not collective: one rank calls them. A path that ends in .json gets JSON, and NULL is stdout. */
void report_run(const char *path, const RunRecord *record);
void report_benchmark(const char *path, const BenchmarkRecord *record);
void report_bandwidth(Context *context, const char *path, Platform platform,
                      double bytes_per_second, RankTable ranks);
void report_dry_run(Context *context, const char *path, Platform platform, Footprint footprint);

#endif
