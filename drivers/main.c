#include <fenv.h>
#include <math.h>

#include "drivers/benchmark.h"
#include "drivers/compare.h"
#include "drivers/run.h"
#include "src/base/clock.h"

/* SimGrid loads the program as a library, and looks this up. */
__attribute__((visibility("default"))) int main(int argc, char **argv) {
  fesetenv(FE_DFL_ENV); /* linking with -Ofast turns subnormal numbers off */
  double began = seconds_now();
  if (options_answer_query(argc, argv))
    return TEALEAF_OK;

  Job job;
  job_start(&job, &argc, &argv);
  const Options options = options_parse(&job.context, argc, argv);
  job.log.quiet = options.quiet;
  job.log.screen = options.reports_to_stdout ? stderr : stdout;

  bool is_verified = true;
  if (options.compared[0])
    is_verified =
        compare_files(&job.context, options.compared[0], options.compared[1],
                      isnan(options.tolerance) ? COMPARE_DEFAULT_TOLERANCE : options.tolerance);
  else if (options.benchmark)
    is_verified = benchmark_run(&job, &options);
  else if (options.bandwidth)
    report_on_bandwidth(&job, &options);
  else
    is_verified = run_deck(&job, &options, began) != VERDICT_FAILED;
  job_exit(&job, is_verified ? TEALEAF_OK : STATUS_NOT_VERIFIED);
}
