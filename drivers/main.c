#include <fenv.h>
#include <math.h>

#include "comms/world.h"
#include "drivers/compare.h"
#include "drivers/run.h"
#include "io/log.h"

int main(int argc, char **argv) {
  fesetenv(FE_DFL_ENV); /* linking with -Ofast turns subnormal numbers off */
  double began = seconds_now();
  if (options_answer_query(argc, argv))
    return STATUS_DONE;

  world_start(&argc, &argv);
  Options options = options_parse(argc, argv);
  log_start(world_rank() == 0, options.quiet);

  ExitStatus status;
  if (options.compared[0])
    status =
        compare_files(options.compared[0], options.compared[1],
                      isnan(options.tolerance) ? COMPARE_DEFAULT_TOLERANCE : options.tolerance);
  else if (options.bandwidth)
    status = run_bandwidth(&options);
  else
    status = run_deck(&options, began);
  options_destroy(&options);
  world_exit(status);
}
