/* Finds the programming models that were built, and opens the one that a run uses. */
#ifndef TEALEAF_SRC_MODELS_LOADER_H
#define TEALEAF_SRC_MODELS_LOADER_H

#include <stdbool.h>
#include <stdio.h>

#include "src/models/request.h"

/* Whether TeaLeaf has a model of this name, built or not. "auto" is one. */
bool model_name_is_known(const char *name);

/* Opens the named model for this process, or fails the run saying why it cannot. */
const DeviceInfo *model_open(const char *name, DeviceRequest request);
void model_close(void);

/* Each model, its devices, and why any is unusable. Call it before MPI starts: it forks. */
void models_list(FILE *stream);

#endif
