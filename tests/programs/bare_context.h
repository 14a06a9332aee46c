/* For the test programs that reach beneath the public header: a context whose failure is fatal. */
#ifndef TEALEAF_TESTS_PROGRAMS_BARE_CONTEXT_H
#define TEALEAF_TESTS_PROGRAMS_BARE_CONTEXT_H

#include <stdio.h>
#include <stdlib.h>

#include "comms/ranks.h"
#include "comms/transport_choice.h"
#include "library/model_choice.h"
#include "physics/loading.h"
#include "src/base/memory.h"

static void abort_with_message(Context *context) {
  fprintf(stderr, "%s\n", context->message);
  MPI_Abort(MPI_COMM_WORLD, (int)context->status);
}

static void bare_context_open(Context *context, const char *model, int device, bool tuned) {
  setenv("HWLOC_PLUGINS_BLACKLIST", "hwloc_opencl,hwloc_xml_libxml", 0);
  MPI_Init(NULL, NULL);
  *context = (Context){.ranks = ranks_create(MPI_COMM_WORLD), .unwind = abort_with_message};
  model_choose(context, model, (DeviceRequest){.device = device, .tuned = tuned});
}

static Layout bare_layout(Context *context, Box mesh, Triple wraps) {
  const Layout layout =
      layout_create(context, split_choose(mesh, 1, context->ranks.size), mesh, wraps, 1);
  transport_open(context, (TransportOptions){CARRIER_MPI, STAGING_ALWAYS, OVERLAP_ALWAYS, false},
                 &layout);
  return layout;
}

static void bare_context_close(Context *context) {
  release_since(context, NULL);
  forget_notices(context);
  ranks_destroy(&context->ranks);
  MPI_Finalize();
}

/* The density, the temperature and the source's materials all come from it. */
static inline Origins origins_in(CellSource source) {
  Origins origins = {.source = source};
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(source.materials | NEEDED_FIELDS, field))
      origins.of[field].kind = FROM_SOURCE;
  return origins;
}

#endif
