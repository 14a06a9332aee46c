#include "comms/node.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comms/ranks.h"
#include "src/base/memory.h"
#include "src/device/device.h"

/* What each rank on this node passed. The caller releases it. */
static void *gathered(Context *context, const void *mine, int bytes) {
  void *all = memcpy(allocate(context, context->ranks.node_size, bytes), mine, bytes);
  ranks_agree(context);
  if (context->ranks.node_size > 1)
    MPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, context->ranks.node);
  return all;
}

static int share_of_cores(Context *context) {
  cpu_set_t mine, common;
  CPU_ZERO(&mine);
  sched_getaffinity(0, sizeof mine, &mine);
  cpu_set_t *all = gathered(context, &mine, sizeof mine);
  int sharers = 0;
  for (int other = 0; other < context->ranks.node_size; other++) {
    CPU_AND(&common, &mine, &all[other]);
    sharers += CPU_COUNT(&common) > 0;
  }
  release(all);
  return sharers > 0 && CPU_COUNT(&mine) > sharers ? CPU_COUNT(&mine) / sharers : 1;
}

int node_threads(Context *context) {
  const int share = share_of_cores(context);
  const char *text = getenv("OMP_NUM_THREADS");
  long wanted = text ? strtol(text, NULL, 10) : 0;
  return wanted < 1 ? share : wanted < MOST_THREADS ? (int)wanted : MOST_THREADS;
}

/* Device numbers say nothing: each rank may see only its own GPU, as number 0. A GPU of unknown
 * identity is taken to be the rank's own, so that no mesh that fits is refused. */
static double needed_by_sharers(Context *context, double bytes) {
  const DeviceInfo *info = device_info(context);
  struct {
    double bytes;
    unsigned char identity[sizeof info->identity];
  } host = {0}, mine = {bytes, {0}}, *all;
  memcpy(mine.identity, info->identity, sizeof mine.identity);
  if (info->is_gpu && memcmp(mine.identity, host.identity, sizeof host.identity) == 0)
    snprintf((char *)mine.identity, sizeof mine.identity, "rank%d", context->ranks.node_rank);
  all = gathered(context, &mine, sizeof mine);
  double needed = 0;
  for (int n = 0; n < context->ranks.node_size; n++)
    needed += memcmp(all[n].identity, mine.identity, sizeof mine.identity) == 0 ? all[n].bytes : 0;
  release(all);
  return needed;
}

int node_sharers(Context *context) { return (int)needed_by_sharers(context, 1); }

double node_memory(const Context *context) {
  const DeviceInfo *info = device_info(context);
  return info->is_gpu ? (double)info->free_bytes
                      : (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

void node_require_memory(Context *context, double bytes) {
  const DeviceInfo *info = device_info(context);
  const double needed = needed_by_sharers(context, bytes), room = node_memory(context);
  context->device->bytes_expected = bytes;
  if (context->is_dry_run)
    fail(context, TEALEAF_INTERRUPTED, "a dry run makes no fields");
  if (room > 0 && needed > room)
    fail(context, TEALEAF_FAILED,
         "the mesh is too large: it needs %.4g GB of memory on %s, which has %.4g GB. Use more %s, "
         "or fewer cells",
         1e-9 * needed, info->is_gpu ? info->name : "one node", 1e-9 * room,
         info->is_gpu ? "GPUs" : "nodes");
  ranks_agree(context);
}
