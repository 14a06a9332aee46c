/* The MPI transport: through host buffers, or straight from the device's. */
#ifndef TEALEAF_COMMS_MPI_H
#define TEALEAF_COMMS_MPI_H

#include "comms/transport.h"

typedef enum { STAGING_AUTO, STAGING_ALWAYS, STAGING_NEVER } Staging;

void mpi_open(Transport *transport, Staging staging);

/* Its sum(), which works on the host. Exact sums use it under any transport. */
void mpi_sum(Transport *transport, bool has_sums, int flags);

#endif
