#include "drivers/shared_failure.h"

#include <stdio.h>

#include "comms/world.h"
#include "io/replacement.h"

void fail_if_rank_0_objects(ExitStatus status, const char *message) {
  struct {
    ExitStatus status;
    char message[4096];
  } failure = {status, ""};
  if (message)
    snprintf(failure.message, sizeof failure.message, "%s", message);
  MPI_Bcast(&failure, sizeof failure, MPI_BYTE, 0, world_comm());
  if (*failure.message)
    fail(failure.status, "%s", failure.message);
}

void require_replaceable(const char *path, double bytes) {
  Objection objection = world_rank() == 0 ? replacement_objection(path, bytes) : (Objection){0};
  fail_if_rank_0_objects(objection.status, objection.message);
}
