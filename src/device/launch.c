#include "src/device/launch.h"

#include "src/base/regions.h"
#include "src/device/exact_sums.h"
#include "src/device/timing.h"

void device_launch(Context *context, Launch launch) {
  Parameters *parameters = &launch.parameters;
  if (box_is_empty(parameters->box))
    return;
  if (launch.copy == NO_COPY)
    fail(context, TEALEAF_FAILED,
         "src/kernels/list.h gives the kernel %s no copy for variant %d, and no general one",
         kernel_name(launch.kernel), parameters->variant);
  parameters->end_row = parameters->box.hi[Y];
  if (kernel_visits_blocks(launch.kernel))
    parameters->box = box_coarsened(parameters->box, (Triple){{0, BLOCK_SHIFT, 0}});
  launch.cells = box_cells(parameters->box);

  REGION_BEGINS(context, LAUNCH_REGION, "%s", copy_name(launch.copy));
  timing_starts(context, (int)launch.copy,
                kernel_bytes(launch.kernel, parameters->variant) * (double)launch.cells);
  if (context->device->exact && copy_sum_count(launch.copy) > 0)
    exact_sums_launch(context, launch);
  else
    device_submit(context, &launch);
  timing_ends(context);
  REGION_ENDS(context);
}

void launch_over(Context *context, Launch launch, Box box) {
  launch.parameters.box = box;
  device_launch(context, launch);
}
