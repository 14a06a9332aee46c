/* The context's open model, as the rest of the library uses it: memory, launches, and the solver's
 * scalars. A fault in the model is a fail(). */
#ifndef TEALEAF_SRC_DEVICE_DEVICE_H
#define TEALEAF_SRC_DEVICE_DEVICE_H

#include <string.h>

#include "src/base/clock.h"
#include "src/base/context.h"
#include "src/device/kernel_facts.h"
#include "src/models/model.h"

enum { TRANSIT_BYTES = 16 << 20 };

typedef struct Device {
  Backend backend;
  Buffer solver_state;
  Buffer transit;    /* for arrays on their way; NULL if kernels can use the host's memory */
  SolverState *copy; /* on the host */
  bool copy_is_current;
  double bytes_taken;      /* on the device and for staging */
  double bytes_expected;   /* in all, for the message if they cannot be had */
  struct ExactSums *exact; /* NULL unless sums are exact */
  struct Timing *timing;   /* NULL until a profile is asked for */
  struct Loan *loans;      /* of its buffers, the newest first */
  int launches_unawaited;
} Device;

/* Makes a device whose model is open the context's. */
void device_attach(Context *context, Device *device);

static inline const DeviceInfo *device_info(const Context *context) {
  return &context->device->backend.info;
}

/* The wall clock, which stands still while the model builds a kernel. */
static inline double device_seconds(const Context *context) {
  return seconds_now() - context->device->backend.seconds_building;
}

/* Call it on coming in from the caller, who may have been using another device. */
void device_enter(Context *context);

/* None is cleared, and all last as long as the context. The second returns NULL if there is no
 * room, where the others fail. */
Buffer device_allocate(Context *context, size_t bytes);
Buffer device_try_to_allocate(Context *context, size_t bytes);
void *device_allocate_staging(Context *context, size_t bytes);

/* A new buffer that holds these bytes of the host's. */
Buffer device_copy_of(Context *context, const void *from, size_t bytes);

/* Gives a buffer back sooner. NULL is allowed. */
void device_release(Context *context, Buffer buffer);
#define DEVICE_RELEASE_ALL(context, array)                                                         \
  for (size_t each = 0; each < sizeof(array) / sizeof(Buffer); each++)                             \
  device_release(context, (array)[each])

void device_upload(Context *context, Buffer to, size_t offset, const void *from, size_t bytes);
void device_download(Context *context, void *to, Buffer from, size_t offset, size_t bytes);
void device_wait(Context *context);

/* Only if the model has the function of that name. */
void device_copy_aside(Context *context, Buffer buffer, void *memory, size_t bytes, bool uploads);
void device_follow(Context *context, Stream stream);
bool device_is_idle(Context *context);
void device_read_clock(Context *context, Buffer readings, int number);

/* Whether a tuned kernel is in use for it, which for a fused kernel means that it exists. */
bool device_has_tuned(const Context *context, KernelId kernel, int variant);

/* Whether a tuned kernel that keeps its fields on the chip is in use, and has room for the box. */
bool device_holds_on_chip(Context *context, KernelId kernel, int variant, Box box);

/* The steps that a tuned cheby_steps kernel should take at once: `most`, or fewer. */
int device_fused_steps(Context *context, int variant, int most);

/* Hands a launch to the model, as it stands. Most callers want launch.h instead. */
void device_submit(Context *context, Launch *launch);

#define LAUNCH_WITH(parameters, kernel, variant, ...)                                              \
  launch_with(parameters, KERNEL_##kernel, variant,                                                \
              &(ARGUMENTS_OF(kernel##_TAKES, void)){__VA_ARGS__},                                  \
              sizeof(ARGUMENTS_OF(kernel##_TAKES, void)))

static inline Launch launch_with(Parameters parameters, KernelId kernel, int variant,
                                 const void *arguments, size_t bytes) {
  parameters.variant = variant;
  Launch launch = {
      .kernel = kernel, .parameters = parameters, .copy = kernel_copy(kernel, variant)};
  memcpy(launch.arguments, arguments, bytes);
  return launch;
}

/* They wait for the device, unless no launch can have changed the scalars. */
Scalars device_scalars(Context *context);
double device_recent_measure(Context *context, int iteration);

void device_set_scalars(Context *context, Scalars scalars);

#endif
