/* The omp model in the guise of a GPU's. A rank finds its GPU in PRETEND_GPUS, one letter for each
 * rank: any letter names one of a megabyte, `!` is one that cannot be used, and `-` is none. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define tealeaf_model declared_as_constant
#include "src/models/model.h"
#undef tealeaf_model

Model tealeaf_model;
static const Model *host;

static const char *open_gpu(DeviceRequest request, DeviceInfo *info, ModelFailure fail) {
  const char gpu = getenv("PRETEND_GPUS")[request.node_rank];
  info->is_gpu = gpu != '-';
  if (gpu == '-' || gpu == '!')
    return gpu == '!' ? "it has fallen off the bus" : "there is no GPU";
  const char *refusal = host->open(request, info, fail);
  snprintf(info->name, sizeof info->name, "Pretend GPU %c", gpu);
  info->identity[0] = gpu;
  info->free_bytes = 1000000;
  return refusal;
}

__attribute__((constructor)) static void borrow_the_host_model(void) {
  host = dlsym(dlopen(getenv("PRETEND_WITH"), RTLD_NOW), "tealeaf_model");
  tealeaf_model = *host;
  tealeaf_model.open = open_gpu;
}
