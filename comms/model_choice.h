/* Opens a programming model on every rank. */
#ifndef TEALEAF_COMMS_MODEL_CHOICE_H
#define TEALEAF_COMMS_MODEL_CHOICE_H

#include "src/models/request.h"

/* Collective. "auto" is the first model that every rank can use, GPUs first. Fails the run, saying
 * why, if there is none. */
const DeviceInfo *model_choose(const char *name, DeviceRequest request);

#endif
