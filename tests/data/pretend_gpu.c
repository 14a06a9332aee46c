/* The omp model in the guise of a GPU's. A rank finds its GPU in PRETEND_GPUS, one letter for each
 * rank. Any letter names one of a megabyte, `!` is one that cannot be used, `-` is none, and `*` is
 * one that stops answering after some launches. */
#include <dlfcn.h>
#include <stdlib.h>

#define tealeaf_model declared_as_constant
#include "src/models/model.h"
#undef tealeaf_model

Model tealeaf_model;
static const Model *host;
static int launches_left = -1;

static const char *open_gpu(Backend *backend, DeviceRequest request) {
  DeviceInfo *info = &backend->info;
  const char *gpus = getenv("PRETEND_GPUS"), *launches = getenv("PRETEND_LAUNCHES");
  if (!gpus)
    return "PRETEND_GPUS is not set";
  const char gpu = gpus[request.node_rank];
  info->is_gpu = gpu != '-';
  if (gpu == '-' || gpu == '!')
    return gpu == '!' ? "it has fallen off the bus" : "there is no GPU";
  const char *refusal = host->open(backend, request);
  snprintf(info->name, sizeof info->name, "Pretend GPU %c", gpu);
  info->identity[0] = gpu;
  info->free_bytes = 1000000;
  launches_left = gpu == '*' && launches ? atoi(launches) : -1;
  return refusal;
}

static void launch(Backend *backend, const Launch *given) {
  if (launches_left-- == 0)
    REPORT_FAULT(backend, "it has stopped answering");
  else
    host->launch(backend, given);
}

__attribute__((constructor)) static void borrow_the_host_model(void) {
  host = dlsym(dlopen(getenv("PRETEND_WITH"), RTLD_NOW), "tealeaf_model");
  tealeaf_model = *host;
  tealeaf_model.open = open_gpu;
  tealeaf_model.launch = launch;
}
