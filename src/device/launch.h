/* Runs a kernel on the device, timed for the profile, and in its exact form if sums are exact. */
#ifndef TEALEAF_SRC_DEVICE_LAUNCH_H
#define TEALEAF_SRC_DEVICE_LAUNCH_H

#include "src/base/box.h"
#include "src/device/device.h"

/* Does nothing for an empty box. The box is in cells, even for a kernel that visits blocks. */
void device_launch(Context *context, Launch launch);

/* The same, on another box than the launch's own. */
void launch_over(Context *context, Launch launch, Box box);

#endif
