/* Finds the programming models that were built, and opens them. */
#ifndef TEALEAF_SRC_DEVICE_LOADER_H
#define TEALEAF_SRC_DEVICE_LOADER_H

#include "src/device/device.h"

/* NULL after the last. */
const char *model_name(int number);

typedef struct {
  Device *device; /* closed when it is released; NULL if the model refused */
  char refusal[2048];
  bool was_loaded, saw_gpu;
  bool is_from_another_build;
  bool lacks_name; /* it refused because no device has the name that was asked for */
} Opening;

/* `name` must outlive the device. */
Opening model_try(Context *context, const char *name, DeviceRequest request);

#endif
