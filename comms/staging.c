#include "comms/staging.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "src/device.h"
#include "src/error.h"

typedef enum { NO, YES, UNKNOWN } Answer;

/* Only these models' memory is known to be of a kind that MPI can be asked about. */
static Answer mpi_reads_device_memory(void) {
  const char *model = device_info()->model;
  if (strcmp(model, "cuda") != 0 && strcmp(model, "hip") != 0)
    return UNKNOWN;
  const char *cray = getenv("MPICH_GPU_SUPPORT_ENABLED");
  if (cray && strcmp(cray, "1") == 0)
    return YES;
#if defined(OPEN_MPI) && defined(MPIX_CUDA_AWARE_SUPPORT)
  if (strcmp(model, "cuda") == 0)
    return MPIX_Query_cuda_support() ? YES : NO;
#endif
#if defined(OPEN_MPI) && defined(MPIX_ROCM_AWARE_SUPPORT)
  if (MPIX_Query_rocm_support())
    return YES;
#endif
  return UNKNOWN;
}

bool staging_is_needed(Staging wish) {
  const DeviceInfo *info = device_info();
  if (wish == STAGING_ALWAYS || info->shares_host_memory)
    return wish == STAGING_ALWAYS;
  if (wish == STAGING_AUTO)
    return mpi_reads_device_memory() != YES;
  if (!device_model()->address)
    fail(STATUS_BAD_INPUT, "--staging-buffer false: the %s model has no addresses to give to MPI",
         info->model);
  if (mpi_reads_device_memory() == NO)
    fail(STATUS_BAD_INPUT, "--staging-buffer false: this MPI says that it is not CUDA-aware");
  return false;
}
