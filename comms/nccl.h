/* The NCCL transport. Its calls are queued among the launches, so halos, sums and the stopping test
 * stay on the device. */
#ifndef TEALEAF_COMMS_NCCL_H
#define TEALEAF_COMMS_NCCL_H

#include "comms/transport.h"

/* Collective. Returns NULL, or on every rank why it cannot be used. */
const char *nccl_open(Transport *transport, bool *is_installed);

#endif
