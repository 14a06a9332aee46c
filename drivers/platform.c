#include "drivers/platform.h"

#include "comms/ranks.h"
#include "drivers/output_checks.h"
#include "drivers/rank_table.h"
#include "src/base/memory.h"

void platform_create(Job *job, const Options *options) {
  tealeaf_destroy(job->run);
  job->run = tealeaf_create(job->context.ranks.comm);
  job_check(job, tealeaf_set(job->run, "flags", "true"));
  job_check(job, tealeaf_set(job->run, "dry_run", options->dry_run ? "true" : "false"));
  for (int n = 0; n < options->choice_count; n++)
    job_check(job, tealeaf_set(job->run, options->choices[n].option, options->choices[n].value));
}

/* Each warning names the first rank that has earned it. */
static void warn_of_crowding(Context *context, RankTable table) {
  const RankRecord *crowded = NULL, *sharing = NULL;
  for (int n = table.count - 1; n >= 0; n--) {
    const RankRecord *rank = &table.of[n];
    crowded = !rank->is_gpu && rank->threads > rank->cores ? rank : crowded;
    sharing = rank->is_gpu && rank->own.sharers > 1 ? rank : sharing;
  }
  if (crowded)
    warn(context,
         "rank %d on %s has %d threads, and is bound to %d core%s, so they take turns. Give each "
         "rank more cores, or lower OMP_NUM_THREADS",
         crowded->rank, crowded->host, crowded->threads, crowded->cores,
         crowded->cores == 1 ? "" : "s");
  if (sharing)
    warn(context,
         "%d ranks share %s on %s, so they take turns; the first is rank %d. Run one rank for each "
         "GPU",
         sharing->own.sharers, sharing->device, sharing->host, sharing->rank);
}

Platform platform_open(Job *job, const Options *options, int idle_ranks) {
  Context *context = &job->context;
  if (options->report)
    require_replaceable(context, options->report, A_REPORT, 0);
  job_check(job, tealeaf_open(job->run));
  const RankTable table = rank_table_gather(context, rank_record(job));
  warn_of_crowding(context, table);
  release(table.of);
  double nodes = context->ranks.node_rank == 0;
  ranks_sum(context, &nodes, 1);
  return (Platform){options->command, tealeaf_info(job->run), context->ranks.size, idle_ranks,
                    (int)nodes};
}
