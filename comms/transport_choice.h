/* Chooses between MPI and NCCL, and whether to overlap halos with work. */
#ifndef TEALEAF_COMMS_TRANSPORT_CHOICE_H
#define TEALEAF_COMMS_TRANSPORT_CHOICE_H

#include "comms/layout.h"
#include "comms/mpi.h"
#include "comms/overlap.h"

typedef enum { CARRIER_AUTO, CARRIER_MPI, CARRIER_NCCL } CarrierChoice;

typedef struct {
  CarrierChoice carrier;
  Staging staging;
  Overlap overlap;
  bool loops_back;
} TransportOptions;

/* Collective. Gives the context its transport, or fails if what was asked for cannot work. */
void transport_open(Context *context, TransportOptions wanted, const Layout *layout);

#endif
