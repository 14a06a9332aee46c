/* Buffers for any model that runs on the host. */
#ifndef TEALEAF_SRC_MODELS_COMMON_HOST_MEMORY_H
#define TEALEAF_SRC_MODELS_COMMON_HOST_MEMORY_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HOST_PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20, STAGGER_BYTES = 5 * 128 };

/* Each buffer starts at another place in its page, or the same cell of every field would compete
 * for one cache set. `stagger` is the last one's place, which the model keeps. */
static inline void *allocate_on_host(size_t *stagger, size_t bytes) {
  const int is_large = bytes >= HUGE_PAGE_BYTES;
  void *memory = NULL;
  *stagger = (*stagger + STAGGER_BYTES) % HOST_PAGE_BYTES;
  if (posix_memalign(&memory, is_large ? HUGE_PAGE_BYTES : HOST_PAGE_BYTES, *stagger + bytes) != 0)
    return NULL;
  if (is_large)
    madvise(memory, *stagger + bytes, MADV_HUGEPAGE);
  return (char *)memory + *stagger;
}

static inline void release_on_host(void *buffer) {
  free((char *)buffer - (uintptr_t)buffer % HOST_PAGE_BYTES);
}

#endif
