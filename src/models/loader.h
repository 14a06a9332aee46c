/* Finds the programming models that were built, and opens the one that a run uses. */
#ifndef TEALEAF_SRC_MODELS_LOADER_H
#define TEALEAF_SRC_MODELS_LOADER_H

#include <stdbool.h>
#include <stdio.h>

#include "src/models/model.h"

/* Whether TeaLeaf has a model of this name, built or not. "auto" is one. */
bool model_name_is_known(const char *name);

typedef struct {
  const Model *model; /* NULL if it could not be loaded */
  const DeviceInfo *info;
  const char *refusal; /* NULL if the model is open */
  bool saw_gpu;
  bool lacks_name; /* it refused because no device has the name that was asked for */
} Opening;

/* The result lasts until the next call. */
Opening model_try(const char *name, DeviceRequest request);

/* For the model that was attached. */
void model_close(void);

/* Each model, its devices, and why any is unusable. Call it before MPI starts: it forks. */
void models_list(FILE *stream);

#endif
