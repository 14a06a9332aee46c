#include "comms/transport.h"

#include <stdlib.h>
#include <string.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

typedef enum { NO, YES, UNKNOWN } Answer;

/* Only these models' memory is known to be of a kind that MPI can be asked about. */
static Answer mpi_reads_device_memory(const Context *context) {
  const char *model = device_info(context)->model;
  if (context->ranks.comm == MPI_COMM_NULL)
    return UNKNOWN;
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

static bool needs_staging(Context *context, Staging wish) {
  const DeviceInfo *info = device_info(context);
  if (wish == STAGING_ALWAYS || info->shares_host_memory)
    return wish == STAGING_ALWAYS;
  if (wish == STAGING_AUTO)
    return mpi_reads_device_memory(context) != YES;
  if (info->buffers_are_handles)
    fail(context, TEALEAF_BAD_INPUT,
         "--staging-buffer false: the %s model has no addresses to give to MPI", info->model);
  if (mpi_reads_device_memory(context) == NO)
    fail(context, TEALEAF_BAD_INPUT,
         "--staging-buffer false: this MPI says that it is not CUDA-aware");
  return false;
}

/* Within a node the cores copy the messages themselves, so there is no wait for work to fill, and
 * the strips around the interior would only add to it. */
Transport transport_choose(Context *context, Staging staging, Overlap overlap) {
  bool can_gain = device_info(context)->is_gpu || context->ranks.node_size < context->ranks.size;
  return (Transport){needs_staging(context, staging),
                     overlap == OVERLAP_AUTO ? can_gain : overlap == OVERLAP_ALWAYS};
}
