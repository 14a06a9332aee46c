/* A simulation's memory, on the device and beside it. It is all released together. */
#ifndef TEALEAF_SRC_MEMORY_H
#define TEALEAF_SRC_MEMORY_H

#include "src/models/model.h"

/* Each fails the run if there is no room. Only the first two are not cleared. */
Buffer memory_on_device(size_t bytes);
void *memory_for_staging(size_t bytes);
void *memory_on_host(size_t count, size_t size);

void memory_release_all(void);

/* Bytes now held on the device and for staging. */
double memory_taken(void);

/* What the run is expected to take in all, for the message if it cannot. */
void memory_expect(double bytes);

#endif
