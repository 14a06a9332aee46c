/* Times a carrier, so that the faster of two can be chosen. */
#ifndef TEALEAF_COMMS_TRIAL_H
#define TEALEAF_COMMS_TRIAL_H

#include "comms/transport.h"

/* Collective, and the same on every rank: the seconds that the transport's present carrier takes
 * over the messages of one iteration, which are a halo and a global sum. */
double trial_seconds(Transport *transport, const Layout *layout);

#endif
