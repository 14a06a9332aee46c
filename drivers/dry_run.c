#include "drivers/dry_run.h"

#include "comms/ranks.h"
#include "io/log/report.h"
#include "io/log/tea_out.h"

static Footprint footprint_of(Context *context, RankRecord rank) {
  const double bytes = rank.own.field_bytes, memory = rank.own.memory_bytes;
  double most[] = {bytes, rank.cells, -memory}, total = bytes;
  ranks_max(context, most, 3);
  ranks_sum(context, &total, 1);
  return (Footprint){total, most[0], most[1], -most[2],
                     .fits = !ranks_any(context, memory > 0 && bytes > memory)};
}

void dry_run_tell(Job *job, const Options *options, Platform platform, RankRecord rank) {
  Log *output = &job->log;
  const Footprint footprint = footprint_of(&job->context, rank);
  tea_out_version(output);
  log_line(output, TO_SCREEN, " Model: %s, on %s", platform.info->model, platform.info->device);
  tea_out_mesh(output, platform);
  log_line(output, TO_SCREEN, " Cells on a rank: up to %.0f", footprint.most_cells);
  log_line(output, TO_SCREEN, " Memory for a rank: up to %.4g GB; %.4g GB in all",
           1e-9 * footprint.most_bytes, 1e-9 * footprint.bytes);
  if (footprint.least_memory > 0)
    log_line(output, TO_SCREEN, " A rank's share of its %s: %.4g GB",
             platform.info->is_gpu ? "GPU" : "node", 1e-9 * footprint.least_memory);
  log_line(output, TO_SCREEN, " This was a dry run: nothing was solved");
  log_flush(output);
  if (!footprint.fits)
    warn(&job->context, "the mesh is too large for the memory. Use more %s, or fewer cells",
         platform.info->is_gpu ? "GPUs" : "nodes");
  if (writes_report(job, options))
    report_dry_run(&job->context, options->report, platform, footprint);
}
