/* --report: a run as YAML. Its keys are promised to users' scripts; see docs/output.md. */
#ifndef TEALEAF_IO_LOG_REPORT_H
#define TEALEAF_IO_LOG_REPORT_H

#include "io/log/record.h"

/* Not collective: one rank calls them. */
void report_run(const char *path, const RunRecord *record);
void report_bandwidth(Context *context, const char *path, Platform platform,
                      double bytes_per_second);

#endif
