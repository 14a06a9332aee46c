#include "src/device/loader.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/build_info.h"
#include "src/base/memory.h"

static const char MODEL_NAMES[][16] = {"serial", "omp",        "cuda",        "hip",
                                       "opencl", "omp-target", "openacc",     "kokkos",
                                       "raja",   "sycl",       "gpu-emulator"};

const char *model_name(int number) {
  return (size_t)number < sizeof MODEL_NAMES / sizeof *MODEL_NAMES ? MODEL_NAMES[number] : NULL;
}

static bool library_is_in(const char *folder, const char *below, const char *name,
                          char path[PATH_MAX]) {
  return folder && *folder &&
         snprintf(path, PATH_MAX, "%s%s/%s.so", folder, below, name) < PATH_MAX &&
         access(path, F_OK) == 0;
}

static bool library_is_near(const char *file, const char *below, const char *name,
                            char path[PATH_MAX]) {
  char resolved[PATH_MAX];
  return realpath(file, resolved) && library_is_in(dirname(resolved), below, name, path);
}

static bool find_library(const char *name, char path[PATH_MAX]) {
  Dl_info ours;
  return library_is_in(getenv("TEALEAF_MODEL_PATH"), "", name, path) ||
         (dladdr(MODEL_NAMES, &ours) && library_is_near(ours.dli_fname, "/tealeaf", name, path)) ||
         library_is_near("/proc/self/exe", "/../lib/tealeaf", name, path) ||
         library_is_in(BUILD_MODEL_FOLDER, "", name, path);
}

#define REFUSE(opening, ...) snprintf((opening)->refusal, sizeof(opening)->refusal, __VA_ARGS__)

/* NULL if it is refused. A library is never unloaded: several runtimes do not survive that. */
static const Model *load(const char *name, Opening *opening) {
  if (strcmp(name, "serial") == 0)
    return &tealeaf_model;
  char path[PATH_MAX];
  if (!find_library(name, path)) {
    REFUSE(opening, "it was not built (`make info` says why)");
    return NULL;
  }
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    REFUSE(opening, "%s", dlerror());
    return NULL;
  }
  const Model *model = dlsym(library, BUILD_MODEL_SYMBOL);
  opening->is_from_another_build = !model;
  if (!model)
    REFUSE(
        opening,
        "%.1900s is from another build of TeaLeaf; build it and the program from the same source",
        path);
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
