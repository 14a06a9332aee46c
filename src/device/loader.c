#include "src/device/loader.h"

#include <dlfcn.h>
#include <string.h>

#include "src/base/build_info.h"
#include "src/base/memory.h"
#include "src/device/model_files.h"

#define REFUSE(opening, ...) snprintf((opening)->refusal, sizeof(opening)->refusal, __VA_ARGS__)

/* NULL if it is refused. A library is never unloaded: several runtimes do not survive that. */
static const Model *load(const char *name, Opening *opening) {
  if (strcmp(name, BUILT_IN_MODEL) == 0)
    return &tealeaf_model;
  const ModelFile file = model_file(name);
  if (!*file.path) {
    REFUSE(opening, "it was not built (`make info` says why)");
    return NULL;
  }
  if (file.is_from_another_build) {
    REFUSE(opening,
           "%.1800s is from another build of TeaLeaf, whose kernels or interface differ; build it "
           "again for this one, %.20s (%.40s)",
           file.path, BUILD_VERSION, BUILD_COMMIT);
    return NULL;
  }
  void *library = dlopen(file.path, RTLD_NOW | RTLD_LOCAL);
  const Model *model = library ? dlsym(library, BUILD_MODEL_SYMBOL) : NULL;
  if (!library)
    REFUSE(opening, "%s", dlerror());
  else if (!model)
    REFUSE(opening, "%.1900s is not a model: it exports no tealeaf_model", file.path);
  return model;
}

static void close_device(void *block) {
  Backend *backend = &((Device *)block)->backend;
  if (backend->model->enter && *backend->info.name)
    backend->model->enter(backend);
  backend->model->close(backend);
}

static const char *open_device(Context *context, const Model *model, const char *name,
                               DeviceRequest request, Opening *opening) {
  Device *device = opening->device = allocate(context, 1, sizeof *device + model->state_bytes);
  Backend *backend = &device->backend;
  *backend = (Backend){.model = model, .state = device + 1};
  on_release(device, close_device);
  const char *refusal = model->open(backend, request);
  refusal = refusal || !*backend->fault ? refusal : backend->fault;
  backend->info.model = name;
  backend->info.tuned = request.tuned && model->tuned;
  opening->saw_gpu = backend->info.is_gpu;
  /* A model that cannot choose by name gives the device that it would have given anyway. */
  opening->lacks_name = request.name && (refusal ? strcmp(refusal, NO_SUCH_GPU) == 0
                                                 : !strcasestr(backend->info.name, request.name));
  return opening->lacks_name ? NO_SUCH_GPU : refusal;
}

Opening model_try(Context *context, const char *name, DeviceRequest request) {
  Opening opening = {0};
  const Model *model = load(name, &opening);
  opening.was_loaded = model;
  const char *refusal = model ? open_device(context, model, name, request, &opening) : NULL;
  if (refusal) {
    REFUSE(&opening, "%s", refusal);
    release(opening.device);
    opening.device = NULL;
  }
  return opening;
}
