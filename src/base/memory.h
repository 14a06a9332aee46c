/* A context's memory on the host. It keeps a list of its blocks, so a failure leaks nothing. */
#ifndef TEALEAF_SRC_BASE_MEMORY_H
#define TEALEAF_SRC_BASE_MEMORY_H

#include <stddef.h>

#include "src/base/context.h"

/* The memory is zeroed. It fails if there is no room. */
void *allocate(Context *context, size_t count, size_t size) __attribute__((returns_nonnull));

/* Gives a block a destructor, so that it can own a file or a device's buffer. */
void on_release(void *block, void (*destructor)(void *block));

/* NULL is allowed. */
void release(void *block);

/* Releases the blocks that are newer than `mark`, which was the context's `blocks`, newest first.
 */
void release_since(Context *context, const struct Block *mark);

/* Blocks that are made from now on belong to `owner`, or to the context alone if that is NULL.
 * Returns the owner before. The second releases all of an owner's, newest first. */
const void *allocate_for(Context *context, const void *owner);
void release_all_of(Context *context, const void *owner);

#endif
