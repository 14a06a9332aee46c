/* Before any file is touched: that every output can be written, is none of the run's other
 * files, and would replace no file of another kind. Calls are collective. */
#ifndef TEALEAF_DRIVERS_OUTPUT_CHECKS_H
#define TEALEAF_DRIVERS_OUTPUT_CHECKS_H

#include "drivers/inputs.h"
#include "drivers/snapshots.h"

void check_outputs(const Inputs *inputs, const Snapshots *snapshots);
void check_benchmark_outputs(Context *context, const Options *options);

typedef enum {
  A_DUMP,
  A_LOG,
  A_REPORT,
  A_TRACE,
  A_HISTORY,
  A_MATRIX,
  AN_XDMF_INDEX,
  A_VISIT_INDEX
} FileKind;

/* Fails unless a file of this kind and size may be put at `path`. */
void require_replaceable(Context *context, const char *path, FileKind kind, double bytes);

#endif
