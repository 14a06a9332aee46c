/* Preloaded, it answers 0 to every question about an OpenCL device, as one without FP64 does when
 * it is asked for CL_DEVICE_DOUBLE_FP_CONFIG. */
#include <string.h>

int clGetDeviceInfo(void *device, unsigned property, size_t size, void *value, size_t *size_used) {
  (void)device, (void)property;
  if (value)
    memset(value, 0, size);
  if (size_used)
    *size_used = size;
  return 0;
}
