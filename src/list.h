/* Arrays that grow one item at a time. */
#ifndef TEALEAF_SRC_LIST_H
#define TEALEAF_SRC_LIST_H

#include <stdlib.h>
#include <string.h>

#include "src/error.h"

/* The capacity is implied: it is the least power of two that holds `count`. */
static inline void *list_with_room(void *items, int count, size_t item_size) {
  if (items && (count & (count - 1)) != 0)
    return items;
  void *larger = allocate_zeroed(count ? 2 * (size_t)count : 1, item_size);
  if (items)
    memcpy(larger, items, (size_t)count * item_size);
  free(items);
  return larger;
}

/* `items` starts as NULL and `count` as 0. The owner frees `items`. */
#define LIST_APPEND(items, count, item)                                                            \
  ((items) = list_with_room(items, count, sizeof *(items)), (items)[(count)++] = (item))

#endif
