/* Arrays that grow one item at a time. */
#ifndef TEALEAF_SRC_BASE_LIST_H
#define TEALEAF_SRC_BASE_LIST_H

#include <string.h>

#include "src/base/memory.h"

/* The capacity is implied: it is the least power of two that holds `count`. */
static inline void *list_with_room(Context *context, void *items, int count, size_t item_size) {
  if (items && (count & (count - 1)) != 0)
    return items;
  void *larger = allocate(context, count ? 2 * (size_t)count : 1, item_size);
  if (items)
    memcpy(larger, items, (size_t)count * item_size);
  release(items);
  return larger;
}

/* `items` starts as NULL and `count` as 0. */
#define LIST_APPEND(context, items, count, item)                                                   \
  do {                                                                                             \
    (items) = list_with_room(context, items, count, sizeof *(items));                              \
    (items)[(count)++] = (item);                                                                   \
  } while (0)

#endif
