/* Decides how messages travel, for the open model and the job's nodes. */
#ifndef TEALEAF_COMMS_TRANSPORT_H
#define TEALEAF_COMMS_TRANSPORT_H

#include "comms/transfer.h"
#include "src/settings.h"

typedef enum { STAGING_AUTO, STAGING_ALWAYS, STAGING_NEVER } Staging;

/* Fails if STAGING_NEVER cannot work. */
Transport transport_choose(Context *context, Staging staging, Overlap overlap);

#endif
