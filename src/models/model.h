/* A programming model: memory and loops, with no knowledge of heat conduction.
 * Each is a shared object that exports one Model, named tealeaf_model. The build adds a checksum of
 * the headers to that name. */
#ifndef TEALEAF_SRC_MODELS_MODEL_H
#define TEALEAF_SRC_MODELS_MODEL_H

#include <stdio.h>

#include "src/kernels/copies.h"
#include "src/models/request.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An address on the device or, if the model says so, a handle. Only the model looks behind it. */
typedef void *Buffer;

typedef struct {
  KernelId kernel;
  Parameters parameters;
  CopyId copy;                          /* of the kernel, for the variant in the parameters */
  int sum_count;                        /* that the copy returns */
  Index cells;                          /* that it works on: the box's, or more */
  Buffer solver_state;                  /* holds one SolverState */
  char arguments[sizeof(AnyArguments)]; /* the kernel's own structure, such as jacobi_arguments */
} Launch;

/* One opening of a model. A process may have several, so a model keeps nothing elsewhere. */
typedef struct {
  const struct Model *model;
  DeviceInfo info;
  void *state;             /* the model's own: state_bytes, cleared */
  void *side_queue, *mark; /* for copy_aside() and the streams */
  Buffer partial_sums;     /* for common/plan.h */
  size_t partial_sums_bytes;
  double seconds_building; /* of kernels, at run time, which no solve is charged for */
  char fault[2048]; /* once this is set, nothing is called but wait, pin, release and close */
} Backend;

typedef void (*Launcher)(Backend *backend, const Launch *launch);

/* The streams of CUDA or HIP, on which NCCL queues its calls among the launches. */
typedef enum { LAUNCH_STREAM, SIDE_STREAM } Stream;

typedef struct {
  const char *nccl_library;
  void *(*handle)(Backend *backend, Stream stream);
  /* What is queued on `stream` from now on waits for all that the other has now. */
  void (*follow)(Backend *backend, Stream stream);
  bool (*is_idle)(Backend *backend);
} Streams;

/* Calls take effect in the order in which they are made. None ends the process. */
typedef struct Model {
  size_t state_bytes;

  /* Fills the info, all but its `model` and `tuned`, and returns NULL. Or says why there is no such
   * device. close() follows either way. */
  const char *(*open)(Backend *backend, DeviceRequest request);
  void (*close)(Backend *backend);

  /* Aligned to 128 bytes where that means anything, and not cleared. NULL if there is no room. */
  Buffer (*allocate)(Backend *backend, size_t bytes);
  void (*release)(Backend *backend, Buffer buffer); /* after a wait() */

  /* Both return when they are done with the host's memory. */
  void (*upload)(Backend *backend, Buffer to, size_t offset, const void *from, size_t bytes);
  void (*download)(Backend *backend, void *to, Buffer from, size_t offset, size_t bytes);

  /* If the scalars say RUNNING: calls the copy for each cell of the box, adds its sums up in a
   * fixed order, and, if it has any, passes them to finish_if_running(). It may return before that
   * is done. */
  Launcher launch;
  void (*wait)(Backend *backend);

  /* The rest may be NULL. */

  /* Makes the device the calling thread's, for a runtime that has such a notion. */
  void (*enter)(Backend *backend);

  /* Makes host memory quick to copy to and from, or ordinary again if `bytes` is 0. */
  void (*pin)(Backend *backend, void *memory, size_t bytes);

  /* A hand-tuned launch to use instead of launch(), or NULL if that copy has none. */
  Launcher (*tuned)(CopyId copy);

  /* An upload or a download that does not wait for the launches, and runs beside them. With
   * streams, it is on the side one. */
  void (*copy_aside)(Backend *backend, Buffer buffer, void *memory, size_t bytes, bool uploads);

  const Streams *streams;

  /* Queues a reading of the device's clock, in nanoseconds, into a buffer of uint64_t. */
  void (*read_clock)(Backend *backend, Buffer readings, int number);

  /* Whether a kernel that keeps its fields on the chip has room for a box. */
  bool (*holds_on_chip)(Backend *backend, KernelId kernel, Box box);

  /* How many steps a launch of a cheby_steps kernel should take at most. By default, all it can. */
  int (*most_fused_steps)(Backend *backend, CopyId copy);
} Model;

/* `--model auto` considers a model only if it exports one of these too, as tealeaf_auto_offer. It
 * is read from the file before the model is loaded, so it holds no pointer. */
typedef struct {
  int preference;     /* the greatest is tried first; see below */
  bool starts_slowly; /* so try it only where one of the gpu_files exists */
  char gpu_files[64]; /* a pattern for the device files of its GPUs; empty if it runs on the host */
} AutoOffer;

enum { PREFER_HOST_THREADS = 100, PREFER_ANY_GPU = 200, PREFER_OWN_GPU = 300 };
#define NVIDIA_GPU_FILES "/dev/nvidia[0-9]*"
#define AMD_GPU_FILES "/dev/kfd"
#define ANY_GPU_FILES "/dev/{nvidiactl,kfd,dri/renderD*}"

#ifdef TEALEAF_BUILT_IN
#define MODEL_EXPORT
#else
#define MODEL_EXPORT __attribute__((visibility("default")))
#endif
MODEL_EXPORT extern const Model tealeaf_model;
MODEL_EXPORT extern const AutoOffer tealeaf_auto_offer;

/* Keeps the first. */
#define REPORT_FAULT(backend, ...)                                                                 \
  (void)(*(backend)->fault || snprintf((backend)->fault, sizeof(backend)->fault, __VA_ARGS__))

/* Declares `arguments` for a launch of the copy `name`. */
#define ARGUMENTS_FROM(launch, name)                                                               \
  name##_arguments arguments;                                                                      \
  __builtin_memcpy(&arguments, (launch)->arguments, sizeof arguments)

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
