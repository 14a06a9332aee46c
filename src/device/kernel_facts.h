/* What src/kernels/list.h says of each kernel, for the host. */
#ifndef TEALEAF_SRC_DEVICE_KERNEL_FACTS_H
#define TEALEAF_SRC_DEVICE_KERNEL_FACTS_H

#include "src/kernels/copies.h"

/* The copy that was compiled for a variant, or else the kernel's general one, or else NO_COPY. */
CopyId kernel_copy(KernelId kernel, int variant);

const char *kernel_name(KernelId kernel);
const char *copy_name(CopyId copy);
int copy_sum_count(CopyId copy);

/* What it moves to and from memory for each cell, or block, that it visits. */
double kernel_bytes(KernelId kernel, int variant);

static inline bool kernel_visits_blocks(KernelId kernel) {
  return kernel == KERNEL_jac_block || kernel == KERNEL_cheby_block_step ||
         kernel == KERNEL_block_residual_norms;
}

#endif
