#include "drivers/rank_table.h"

#include "comms/ranks.h"
#include "src/base/memory.h"
#include "src/base/sort.h"

RankRecord rank_record(Job *job) {
  const TealeafRank *own = NULL;
  job_check(job, tealeaf_rank(job->run, &own));
  const TealeafInfo *info = tealeaf_info(job->run);
  RankRecord record = {.rank = job->context.ranks.rank,
                       .device_number = info->device_number,
                       .is_gpu = info->is_gpu,
                       .cores = job->cores,
                       .threads = info->threads,
                       .cells = (double)box_cells(box_from(info->tile)),
                       .own = *own};
  int length;
  MPI_Get_processor_name(record.host, &length);
  snprintf(record.device, sizeof record.device, "%s", info->device);
  return record;
}

/* The seconds for a cell or, after a measure of bandwidth, for a byte. */
static double pace_of(const RankRecord *rank) {
  if (rank->own.bytes_per_second > 0)
    return 1 / rank->own.bytes_per_second;
  return rank->cells > 0 ? rank->own.kernel_seconds / rank->cells : 0;
}

static double median_pace(Context *context, RankTable table) {
  double *paces = allocate(context, table.count, sizeof *paces);
  for (int n = 0; n < table.count; n++)
    paces[n] = pace_of(&table.of[n]);
  sort_doubles(paces, table.count);
  const double median = (paces[(table.count - 1) / 2] + paces[table.count / 2]) / 2;
  release(paces);
  return median;
}

RankTable rank_table_gather(Context *context, RankRecord own) {
  RankRecord *all = ranks_gather(context, &own, sizeof own);
  if (!all)
    return (RankTable){NULL, 0};
  const RankTable table = {all, context->ranks.size};
  const double median = median_pace(context, table);
  for (int n = 0; n < table.count; n++)
    all[n].slowness = median > 0 ? pace_of(&all[n]) / median : 1;
  return table;
}
