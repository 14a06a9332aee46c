/* Launches that all ranks make together: with a global sum, a halo exchange, or both. */
#ifndef TEALEAF_COMMS_COLLECTIVE_H
#define TEALEAF_COMMS_COLLECTIVE_H

#include "comms/transfer.h"

/* In place of FINISH_ flags: the kernel has no sums, or they are not wanted. */
enum { NO_GLOBAL_SUM = -1 };

/* Adds the kernel's sums over all ranks, and finishes them as `flags` say. On one rank the host
 * does not wait for that. */
void launch_summed(Context *context, Launch launch, int flags);

/* The kernel's sums over all ranks. */
Sums global_sums(Context *context, Launch launch);

/* launch_summed(), with an exchange of `fields` first. With overlap, cells further than `reach`
 * from another rank's are visited while the messages travel. */
void launch_overlapped(const Grid *grid, Transfer *halo, FieldPair fields, int reach, Launch launch,
                       int flags);

#endif
