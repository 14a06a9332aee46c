/* The cells that the caller gives, and those that it leaves to the deck. */
#ifndef TEALEAF_LIBRARY_CELLS_H
#define TEALEAF_LIBRARY_CELLS_H

#include "library/run.h"

/* Collective, once the device is open. The second leaves the rest to the deck. */
Origins origins_given(Tealeaf *run);
Origins origins_at_start(Tealeaf *run);

/* So that an update has only what is given after this. */
void forget_given(Tealeaf *run);

#endif
