/* A memcpy that several threads share, while the caller does something else. One thread is several
 * times slower than a GPU's bus. */
#ifndef TEALEAF_SRC_BASE_PARALLEL_COPY_H
#define TEALEAF_SRC_BASE_PARALLEL_COPY_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { MOST_COPIERS = 8 };

typedef struct {
  struct CopyShare {
    char *to;
    const char *from;
    size_t bytes;
    pthread_t thread;
    bool has_thread;
  } shares[MOST_COPIERS];
} ParallelCopy;

/* One for each CPU that this process may use, up to the most. */
int copier_count(void);

/* Nothing between the two may fail(), or the threads would outlive their memory. */
void parallel_copy_start(ParallelCopy *copy, void *to, const void *from, size_t bytes);
void parallel_copy_finish(ParallelCopy *copy);

#endif
