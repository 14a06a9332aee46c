/* Whether halos pass through host buffers, or MPI is handed the device's own. */
#ifndef TEALEAF_COMMS_STAGING_H
#define TEALEAF_COMMS_STAGING_H

#include <stdbool.h>

typedef enum { STAGING_AUTO, STAGING_ALWAYS, STAGING_NEVER } Staging;

/* Decides for the open model. Fails the run if STAGING_NEVER cannot work. */
bool staging_is_needed(Staging wish);

#endif
