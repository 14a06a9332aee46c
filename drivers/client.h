/* The program's hold on the library. */
#ifndef TEALEAF_DRIVERS_CLIENT_H
#define TEALEAF_DRIVERS_CLIENT_H

#include "drivers/options.h"

/* Released with the job's memory, or sooner. */
typedef struct {
  Context *context;
  Tealeaf *run;
} Client;

/* Collective. A Tealeaf on the working ranks, with the command line's choices and the problem's
 * settings, if there is one. */
Client *client_create(Context *context, const Options *options, const Problem *problem);

/* Makes the library's notices the program's, and likewise its failure. */
void client_check(const Client *client, TealeafStatus status);

/* The problem with the settings that the library runs with. */
Problem client_settings(const Client *client, const Problem *problem);

#endif
