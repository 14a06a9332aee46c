/* Where a run's checkpoints go. It uses a spare name if the usual one holds a later checkpoint or
 * another problem's, or if another run in the same folder takes it. No call is collective.
 */
#ifndef TEALEAF_IO_FIELDS_CHECKPOINT_NAME_H
#define TEALEAF_IO_FIELDS_CHECKPOINT_NAME_H

#include "io/fields/field_format.h"
#include "io/fields/replacement.h"

typedef struct {
  char *path;
  char *version; /* of the file there that may be replaced; NULL if there is none */
} Claim;

typedef struct {
  Context *context;
  const char *wanted;
  Claim first, spare;
  double first_step; /* from which `first` may be replaced; infinite if it never may */
  const char *path;  /* of the last checkpoint, or else of the first claim */
} CheckpointName;

/* A run may replace the file that it restarts from, or a checkpoint of its own problem that it has
 * caught up with. One that restarts from a spare name keeps to it. `restart` may be NULL. */
CheckpointName checkpoint_name_create(Context *context, const char *wanted, const char *restart,
                                      const FieldHeader *own);

/* Commits a whole file, and sets name->path to where it went. */
void checkpoint_name_commit(CheckpointName *name, const Replacement *file, int step);

#endif
