/* What OpenMP has no call for, asked of NVIDIA's driver if the runtime has loaded it. */
#ifndef TEALEAF_SRC_MODELS_OMP_TARGET_NVIDIA_H
#define TEALEAF_SRC_MODELS_OMP_TARGET_NVIDIA_H

#include <dlfcn.h>

#include "src/models/request.h"

/* Fills in the name and free memory of the GPU that holds `memory`. It also restores the driver's
 * usual way of waiting: clang's runtime asks it to sleep, and waking costs as much as a kernel. */
static void consult_nvidia_driver(void *memory, DeviceInfo *info) {
  enum { POINTER_DEVICE_ORDINAL = 9, SCHEDULE_AUTOMATICALLY = 0 };
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!driver)
    return;
  int (*get_attribute)(void *, int, void *) = dlsym(driver, "cuPointerGetAttribute");
  int (*get_device)(int *, int) = dlsym(driver, "cuDeviceGet");
  int (*get_name)(char *, int, int) = dlsym(driver, "cuDeviceGetName");
  int (*get_memory)(size_t *, size_t *) = dlsym(driver, "cuMemGetInfo_v2");
  int (*set_flags)(int, unsigned) = dlsym(driver, "cuDevicePrimaryCtxSetFlags_v2");
  int ordinal, gpu;
  size_t total_bytes;
  if (get_attribute && get_device && get_name && get_memory && set_flags &&
      get_attribute(&ordinal, POINTER_DEVICE_ORDINAL, memory) == 0 &&
      get_device(&gpu, ordinal) == 0) {
    get_name(info->name, sizeof info->name, gpu);
    get_memory(&info->free_bytes, &total_bytes);
    set_flags(gpu, SCHEDULE_AUTOMATICALLY);
  }
  dlclose(driver);
}

#endif
