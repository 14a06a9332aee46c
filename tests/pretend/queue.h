/* The pretend GPU's stream. Nothing in it runs until the host waits or asks. */
#ifndef TEALEAF_TESTS_PRETEND_QUEUE_H
#define TEALEAF_TESTS_PRETEND_QUEUE_H

#include <stdbool.h>
#include <stddef.h>

/* What a slow path adds to a message: far more than a busy machine would. */
enum { SLOW_MICROSECONDS = 40000 };

/* Keeps a copy of the task, and calls `try` on that until it returns true. */
void queue_task(bool (*try)(void *task), const void *task, size_t bytes);

/* Runs what it can, and says whether that was all. */
bool queue_advance(void);

#endif
