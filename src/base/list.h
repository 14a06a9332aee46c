/* Arrays that grow one item at a time. */
#ifndef TEALEAF_SRC_BASE_LIST_H
#define TEALEAF_SRC_BASE_LIST_H

#include <string.h>

#include "src/base/memory.h"

/* The capacity is implied: it is the least power of two that holds `count`. */
static inline void *list_with_room(Context *context, void *(*get)(Context *, size_t, size_t),
                                   void *items, int count, size_t item_size) {
  if (items && (count & (count - 1)) != 0)
    return items;
  void *larger = get(context, count ? 2 * (size_t)count : 1, item_size);
  if (larger && items) {
    memcpy(larger, items, (size_t)count * item_size);
    release(items);
  }
  return larger;
}

#define LIST_APPEND_BY(context, get, items, count, item)                                           \
  do {                                                                                             \
    void *roomy = list_with_room(context, get, items, count, sizeof *(items));                     \
    if (roomy) {                                                                                   \
      (items) = roomy;                                                                             \
      (items)[(count)++] = (item);                                                                 \
    }                                                                                              \
  } while (0)

/* `items` starts as NULL and `count` as 0. */
#define LIST_APPEND(context, ...) LIST_APPEND_BY(context, allocate, __VA_ARGS__)
#define LIST_APPEND_OR_FAIL_SOON(context, ...)                                                     \
  LIST_APPEND_BY(context, allocate_or_fail_soon, __VA_ARGS__)

#endif
