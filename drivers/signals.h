/* SIGTERM and SIGUSR1, to any rank, ask the run to stop with a checkpoint. */
#ifndef TEALEAF_DRIVERS_SIGNALS_H
#define TEALEAF_DRIVERS_SIGNALS_H

#include "src/base/context.h"

void signals_catch(void);

/* For an idle rank to call now and then. It tells rank 0 of a signal, once. */
void signals_pass_on(void);

/* Whether this rank has had a signal or, if it is rank 0, been told of one. */
bool signal_is_pending(const Context *context);

/* Collective over the working ranks. The name of a signal that any rank has had, or NULL. */
const char *signal_caught(Context *context);

#endif
