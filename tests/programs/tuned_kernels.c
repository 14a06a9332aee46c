/* Prints the names of the kernels that a model has tuned, for built_models.py.
 *
 *   tuned_kernels MODEL */
#include "src/base/memory.h"
#include "src/device/loader.h"
#include "src/device/profile.h"

int main(int argc, char **argv) {
  if (argc != 2)
    return TEALEAF_BAD_INPUT;
  const DeviceRequest request = {.device = DEVICE_BY_RANK, .threads = 1, .tuned = true};
  Context context = {0};
  context.device = model_try(&context, argv[1], request).device;
  if (!context.device)
    return TEALEAF_FAILED;
  const Model *model = context.device->backend.model;
  for (int copy = 0; model->tuned && copy < COPY_COUNT; copy++)
    if (model->tuned(copy))
      puts(activity_name(copy));
  release_since(&context, NULL);
  return 0;
}
