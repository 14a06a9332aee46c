#include "src/memory.h"

#include <stdlib.h>

#include "src/device.h"
#include "src/error.h"

typedef enum { ON_DEVICE, ON_HOST, PINNED } Place;

typedef struct Allocation {
  struct Allocation *earlier;
  Place place;
  void *memory;
} Allocation;

static Allocation *latest;
static double taken, expected;

static void *kept(Place place, void *memory) {
  Allocation *allocation = allocate_zeroed(1, sizeof *allocation);
  *allocation = (Allocation){latest, place, memory};
  latest = allocation;
  return memory;
}

Buffer memory_on_device(size_t bytes) {
  Buffer buffer = device_model()->allocate(bytes ? bytes : 1);
  if (!buffer)
    fail(STATUS_RUN_FAILED,
         "out of memory on %s: a rank needs %.3g GB, and had %.3g GB when the memory ran out",
         device_info()->name, 1e-9 * fmax(expected, taken + (double)bytes), 1e-9 * taken);
  taken += (double)bytes;
  return kept(ON_DEVICE, buffer);
}

void *memory_for_staging(size_t bytes) {
  /* Whole pages, because two pinned ranges may not share one. */
  enum { PAGE_BYTES = 1 << 16 };
  bytes = (bytes / PAGE_BYTES + 1) * PAGE_BYTES;
  void *memory = aligned_alloc(PAGE_BYTES, bytes);
  if (!memory)
    fail(STATUS_RUN_FAILED, "out of host memory: %.3g GB more were needed", 1e-9 * (double)bytes);
  taken += (double)bytes;
  if (!device_model()->pin)
    return kept(ON_HOST, memory);
  device_model()->pin(memory, bytes);
  return kept(PINNED, memory);
}

void *memory_on_host(size_t count, size_t size) {
  return kept(ON_HOST, allocate_zeroed(count, size));
}

void memory_release_all(void) {
  device_model()->wait();
  while (latest) {
    Allocation allocation = *latest;
    if (allocation.place == PINNED)
      device_model()->pin(allocation.memory, 0);
    if (allocation.place == ON_DEVICE)
      device_model()->release(allocation.memory);
    else
      free(allocation.memory);
    free(latest);
    latest = allocation.earlier;
  }
  taken = expected = 0;
}

double memory_taken(void) { return taken; }

void memory_expect(double bytes) { expected = bytes; }
