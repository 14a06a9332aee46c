#include "src/device/kernel_facts.h"

_Static_assert(sizeof(Cell) == 4 * sizeof(int) + 2 * sizeof(Index) + sizeof(Frame) + sizeof(void *),
               "a Cell must have no padding");

#define KEY(kernel, variant) ((kernel)*2 * ANY_VARIANT + (variant))
#define COPY_CASE(name, sums, TAKES, REAL, kernel, function, variant)                              \
  case KEY(KERNEL_##kernel, variant):                                                              \
    return COPY_##name;

static CopyId copy_for_exactly(KernelId kernel, int variant) {
  switch (KEY(kernel, variant)) {
    COPIES(COPY_CASE)
    TUNED_ONLY_COPIES(COPY_CASE)
  default:
    return NO_COPY;
  }
}

CopyId kernel_copy(KernelId kernel, int variant) {
  const CopyId own = copy_for_exactly(kernel, variant);
  return own != NO_COPY ? own
                        : copy_for_exactly(kernel, ANY_VARIANT | (variant & (IN_FLOATS | EXACT)));
}

#define KERNEL_NAME(F, name, ...) #name,
const char *kernel_name(KernelId kernel) {
  static const char *const NAMES[] = {ALL_KERNELS(KERNEL_NAME)};
  return NAMES[kernel];
}

#define NAME_AND_SUMS(name, sums, ...) {#name, sums},
static const struct {
  const char *name;
  int sum_count;
} FACTS[] = {COPIES(NAME_AND_SUMS) TUNED_ONLY_COPIES(NAME_AND_SUMS)};

const char *copy_name(CopyId copy) { return FACTS[copy].name; }

int copy_sum_count(CopyId copy) { return FACTS[copy].sum_count; }

/* The words in which the list counts bytes. */
#define IF(bit, bytes) (variant & (bit) ? (bytes) : 0)
#define REAL_SIZE (variant & IN_FLOATS ? 4 : 8)
#define A_SIZE (8 + IF(STORED, 16 + IF(THREE_D, 8))) /* the operator's coefficients */
#define LEVEL_SIZE ((2 + IF(THREE_D, 1) + IF(STORED, 1)) * REAL_SIZE) /* a multigrid level's */
#define X_SIZE IF(UPDATES_X, 16)
#define PARTS (4 + IF(THREE_D, 4)) /* of a coarse cell */

#define BYTES_CASE(F, name, sums, bytes, ...)                                                      \
  case KERNEL_##name:                                                                              \
    return bytes;

double kernel_bytes(KernelId kernel, int variant) {
  switch (kernel) {
    ALL_KERNELS(BYTES_CASE) /* NOLINT(bugprone-branch-clone) */
  default:
    return 0;
  }
}
