/* The emulated GPU's memory. A buffer starts full of NaNs, and lies between forbidden pages: hard
 * against those after it or, when the order is reversed, those before it. */
#include <hip/hip_runtime.h>
#include <map>
#include <sys/mman.h>

namespace {

constexpr size_t TOTAL_BYTES = 8UL << 30, GUARD_BYTES = 4 << 20, PAGE_BYTES = 4096;
constexpr size_t ALIGNMENT = alignof(double2);

struct Mapping {
  void *start;
  size_t bytes;
};

std::map<void *, Mapping> mappings; /* by the buffer that each holds */

size_t rounded_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

} // namespace

hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  *free_bytes = *total_bytes = TOTAL_BYTES;
  return hipSuccess;
}

hipError_t hipMalloc(void **memory, size_t bytes) {
  const size_t used = rounded_up(bytes, ALIGNMENT), open = rounded_up(bytes, PAGE_BYTES);
  const size_t all = open + 2 * GUARD_BYTES;
  void *start = mmap(nullptr, all, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return "out of memory";
  char *pages = (char *)start + GUARD_BYTES;
  if (mprotect(pages, open, PROT_READ | PROT_WRITE) != 0) {
    munmap(start, all);
    return "out of memory";
  }
  memset(pages, 0xff, open);
  *memory = emulator::settings().is_reversed ? pages : pages + open - used;
  mappings[*memory] = {start, all};
  return hipSuccess;
}

hipError_t hipFree(void *memory) {
  const auto found = mappings.extract(memory);
  if (found)
    munmap(found.mapped().start, found.mapped().bytes);
  return found || !memory ? hipSuccess : "what is freed was not allocated";
}

hipError_t hipMemset(void *to, int byte, size_t bytes) {
  memset(to, byte, bytes);
  return hipSuccess;
}

hipError_t hipMemcpy(void *to, const void *from, size_t bytes, int) {
  memcpy(to, from, bytes);
  return hipSuccess;
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, int direction, hipStream_t) {
  return hipMemcpy(to, from, bytes, direction);
}
