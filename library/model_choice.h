/* Opens a programming model on every rank. */
#ifndef TEALEAF_LIBRARY_MODEL_CHOICE_H
#define TEALEAF_LIBRARY_MODEL_CHOICE_H

#include "src/base/context.h"
#include "src/models/request.h"

/* Collective. Gives the context its device. "auto" is the first model that every rank can use, GPUs
 * first. The request's place on the node and its threads are filled in here. */
void model_choose(Context *context, const char *name, DeviceRequest request);

#endif
