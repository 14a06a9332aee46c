/* Loads a programming model, and opens a device with it. */
#ifndef TEALEAF_SRC_DEVICE_LOADER_H
#define TEALEAF_SRC_DEVICE_LOADER_H

#include "src/device/device.h"

/* The one that is linked in, and so is always there. */
#define BUILT_IN_MODEL "serial"

typedef struct {
  Device *device; /* closed when it is released; NULL if the model refused */
  char refusal[2048];
  bool was_loaded, saw_gpu;
  bool lacks_name; /* it refused because no device has the name that was asked for */
} Opening;

/* `name` must outlive the device. */
Opening model_try(Context *context, const char *name, DeviceRequest request);

#endif
