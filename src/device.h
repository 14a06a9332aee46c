/* The open model, as the rest of the program uses it: launches, and the solver's scalars. */
#ifndef TEALEAF_SRC_DEVICE_H
#define TEALEAF_SRC_DEVICE_H

#include "src/models/model.h"

/* The loader calls these two. */
void device_attach(const Model *model, const DeviceInfo *info);
void device_detach(void);

const Model *device_model(void);
const DeviceInfo *device_info(void);

/* Whether a tuned kernel is in use for it, which for a fused kernel means that it exists. */
bool device_has_tuned(KernelId kernel);

/* Does nothing for an empty box. The box is in cells, even for a kernel that visits blocks. */
void device_launch(Launch launch);

/* Waits for the device, unless no launch can have changed them. */
Scalars device_scalars(void);
void device_set_scalars(Scalars scalars);

#endif
