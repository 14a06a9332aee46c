#include "src/base/parallel_copy.h"

#include <sched.h>
#include <string.h>

#include "src/base/box.h"

int copier_count(void) {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? min_int(CPU_COUNT(&cpus), MOST_COPIERS)
                                                       : 1;
}

static void *copy_share(void *given) {
  const struct CopyShare *share = given;
  return memcpy(share->to, share->from, share->bytes);
}

void parallel_copy_start(ParallelCopy *copy, void *to, const void *from, size_t bytes) {
  const int count = copier_count();
  *copy = (ParallelCopy){0};
  for (int n = 0; n < count; n++) {
    struct CopyShare *share = &copy->shares[n];
    const size_t first = bytes * n / count, end = bytes * (n + 1) / count;
    *share = (struct CopyShare){
        .to = (char *)to + first, .from = (const char *)from + first, .bytes = end - first};
    share->has_thread = pthread_create(&share->thread, NULL, copy_share, share) == 0;
    if (!share->has_thread)
      copy_share(share);
  }
}

void parallel_copy_finish(ParallelCopy *copy) {
  for (int n = 0; n < MOST_COPIERS; n++)
    if (copy->shares[n].has_thread)
      pthread_join(copy->shares[n].thread, NULL);
}
