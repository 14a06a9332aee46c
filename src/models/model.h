/* A programming model: memory and loops, with no knowledge of heat conduction.
 * Each is a shared object that exports one Model, named tealeaf_model. */
#ifndef TEALEAF_SRC_MODELS_MODEL_H
#define TEALEAF_SRC_MODELS_MODEL_H

#include "src/kernels/arguments.h"
#include "src/kernels/list.h"
#include "src/models/request.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Whatever the model likes: a pointer or a handle. Only the model looks inside. */
typedef void *Buffer;

typedef struct {
  KernelId kernel;
  Parameters parameters;
  Buffer fields[MOST_FIELDS]; /* NULL where unused */
  Buffer scalars;             /* holds one Scalars */
} Launch;

typedef void (*Launcher)(const Launch *launch);

/* Ends the run with the model's name and this message. It does not return. */
typedef void (*ModelFailure)(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Calls take effect in the order in which they are made. */
typedef struct {
  /* Fills `info`, all but its `model` and `tuned`, and returns NULL. Or says why there is no such
   * device. Later errors go to `fail`. */
  const char *(*open)(DeviceRequest request, DeviceInfo *info, ModelFailure fail);
  void (*close)(void);

  /* Aligned to 128 bytes where that means anything, and not cleared. NULL if there is no room. */
  Buffer (*allocate)(size_t bytes);
  void (*release)(Buffer buffer);

  /* Both return when they are done with the host's memory. */
  void (*upload)(Buffer to, size_t offset, const void *from, size_t bytes);
  void (*download)(void *to, Buffer from, size_t offset, size_t bytes);

  /* If the scalars say RUNNING: calls the kernel for each cell of the box, adds its sums up in a
   * fixed order, and, if it has any, passes them to finish(). It may return before that is done. */
  Launcher launch;
  void (*wait)(void);

  /* The rest may be NULL. */

  /* What a GPU-aware MPI is given. A model that shares host memory must have it. */
  void *(*address)(Buffer buffer);

  /* Makes host memory quick to copy to and from, or ordinary again if `bytes` is 0. */
  void (*pin)(void *memory, size_t bytes);

  /* A hand-tuned launch to use instead of launch(), or NULL if the kernel has none. */
  Launcher (*tuned)(KernelId kernel);
} Model;

extern __attribute__((visibility("default"))) const Model tealeaf_model;

#define NO_SUCH_GPU "there is no such GPU"

/* Which of `count` devices a request means, or -1 if it names one that is not there. `has_name`
 * says whether a device's name holds a text. It may be NULL. */
static inline int requested_device(DeviceRequest request, int count,
                                   bool (*has_name)(int device, const char *text)) {
  if (count < 1 || request.device >= count)
    return -1;
  if (!request.name || !has_name)
    return request.device >= 0 ? request.device : request.node_rank % count;
  int matches = 0;
  for (int device = 0; device < count; device++)
    matches += has_name(device, request.name);
  for (int device = 0, seen = 0; device < count && matches > 0; device++)
    if (has_name(device, request.name) && seen++ == request.node_rank % matches)
      return device;
  return -1;
}

#ifdef __cplusplus
}
#endif

#endif
