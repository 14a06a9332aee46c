/* Whether a kernel works on a tile's interior while its halo is on the way. */
#ifndef TEALEAF_COMMS_OVERLAP_H
#define TEALEAF_COMMS_OVERLAP_H

typedef enum { OVERLAP_AUTO, OVERLAP_ALWAYS, OVERLAP_NEVER } Overlap;

#endif
