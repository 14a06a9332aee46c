/* Where a run's checkpoints go. Another run in the same folder may want the same name, so a run
 * replaces only the file that it found there when it began, or wrote itself. No call is collective.
 */
#ifndef TEALEAF_IO_FIELDS_CHECKPOINT_NAME_H
#define TEALEAF_IO_FIELDS_CHECKPOINT_NAME_H

#include "io/fields/replacement.h"

typedef struct {
  Context *context;
  const char *wanted;
  char *path;    /* `wanted`, or one of its spare names */
  char *version; /* of the file at `path` that may be replaced; NULL if there is none */
} CheckpointName;

/* A run that restarts from one of the spare names keeps to it. `restart` may be NULL. */
CheckpointName checkpoint_name_create(Context *context, const char *wanted, const char *restart);

/* Commits a whole file to name->path, having moved that to a spare name if it must. */
void checkpoint_name_commit(CheckpointName *name, const Replacement *file);

#endif
