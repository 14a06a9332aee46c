#include "src/models/loader.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/build_info.h"
#include "src/device.h"
#include "src/error.h"

static const char *const MODEL_NAMES[] = {"serial",     "omp",     "cuda",   "hip",  "opencl",
                                          "omp-target", "openacc", "kokkos", "raja", "sycl"};
enum { MODEL_COUNT = sizeof MODEL_NAMES / sizeof *MODEL_NAMES };

static const char NOT_BUILT[] = "it was not built (`make info` says why)";

static DeviceInfo info;

bool model_name_is_known(const char *name) {
  for (int n = 0; n < MODEL_COUNT; n++)
    if (strcmp(name, MODEL_NAMES[n]) == 0)
      return true;
  return strcmp(name, "auto") == 0;
}

PRINTF_LIKE(1, 2) static void fail_in_model(const char *format, ...) {
  char message[4096];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fail(STATUS_RUN_FAILED, "the %s model failed: %s", info.model, message);
}

static bool library_is_in(const char *folder, const char *below, const char *name,
                          char path[PATH_MAX]) {
  return folder && snprintf(path, PATH_MAX, "%s%s/%s.so", folder, below, name) < PATH_MAX &&
         access(path, F_OK) == 0;
}

static bool find_library(const char *name, char path[PATH_MAX]) {
  char executable[PATH_MAX];
  const char *folder = realpath("/proc/self/exe", executable) ? dirname(executable) : NULL;
  return library_is_in(getenv("TEALEAF_MODEL_PATH"), "", name, path) ||
         library_is_in(folder, "/../lib/tealeaf", name, path) ||
         library_is_in(BUILD_MODEL_FOLDER, "", name, path);
}

/* Returns NULL and sets `model` and `info`, or says why not. A library is never unloaded: several
 * runtimes do not survive that. */
static const char *try_model(const char *name, DeviceRequest request, const Model **model) {
  *model = &tealeaf_model;
  if (strcmp(name, "serial") != 0) {
    char path[PATH_MAX];
    *model = NULL;
    if (!find_library(name, path))
      return NOT_BUILT;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library || !(*model = dlsym(library, "tealeaf_model")))
      return dlerror();
  }
  info = (DeviceInfo){.model = name};
  const char *reason = (*model)->open(request, &info, fail_in_model);
  info.model = name;
  info.tuned = request.tuned && (*model)->tuned;
  return reason;
}

Opening model_try(const char *name, DeviceRequest request) {
  Opening opening = {.info = &info};
  info = (DeviceInfo){0};
  opening.refusal = try_model(name, request, &opening.model);
  opening.saw_gpu = info.is_gpu;
  /* A model that cannot choose by name gives the device that it would have given anyway. */
  opening.lacks_name = request.name && (opening.refusal ? strcmp(opening.refusal, NO_SUCH_GPU) == 0
                                                        : !strcasestr(info.name, request.name));
  if (opening.lacks_name && !opening.refusal) {
    opening.model->close();
    opening.refusal = NO_SUCH_GPU;
  }
  return opening;
}

void model_close(void) {
  device_detach();
  device_model()->close();
}

/* Prints a line about one device, from a process of its own: runtimes must not meet, and some
 * crash. Returns how many devices the model has, or 0 if this one is unusable. */
static int list_device(FILE *stream, const char *name, int device) {
  fflush(NULL);
  pid_t child = fork();
  if (child == 0) {
    const Model *model;
    const char *reason = try_model(name, (DeviceRequest){device, 0, 1, true, NULL}, &model);
    char number[16] = "cpu";
    if (device != DEVICE_CPU)
      snprintf(number, sizeof number, "%d", device);
    if (!reason)
      fprintf(stream, "%-11s device %s: %s\n", name, number, info.name);
    else if (reason == NOT_BUILT)
      fprintf(stream, "%-11s not built\n", name);
    else if (device != DEVICE_CPU)
      fprintf(stream, "%-11s device %s is unusable: %s\n", name, number, reason);
    fflush(stream);
    /* The top bit tells our exit status from that of a runtime which gives up. */
    _exit(reason ? 0
                 : SCHAR_MAX + 1 + (info.device_count < SCHAR_MAX ? info.device_count : SCHAR_MAX));
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status) ||
      (WEXITSTATUS(status) != 0 && WEXITSTATUS(status) <= SCHAR_MAX)) {
    if (device != DEVICE_CPU)
      fprintf(stream, "%-11s device %d is unusable: its runtime failed to start\n", name, device);
    return 0;
  }
  return WEXITSTATUS(status) & SCHAR_MAX;
}

void models_list(FILE *stream) {
  enum { HOST_MODELS = 2 };
  for (int n = 0; n < MODEL_COUNT; n++) {
    char path[PATH_MAX];
    int devices = list_device(stream, MODEL_NAMES[n], 0);
    for (int device = 1; device < devices; device++)
      list_device(stream, MODEL_NAMES[n], device);
    if (n >= HOST_MODELS && find_library(MODEL_NAMES[n], path))
      list_device(stream, MODEL_NAMES[n], DEVICE_CPU);
  }
}
