#include "comms/trial.h"

#include "comms/collective.h"
#include "comms/ranks.h"
#include "src/device/grid.h"

/* The quickest batch counts, since the first has connections to make, and any may be disturbed. */
enum { BATCHES = 4, ROUNDS_PER_BATCH = 8 };
/* Beyond this a message's time is in proportion to its size, so more would only take memory. */
static const double MOST_CELLS = 1 << 17;

/* The launch stands in for a solver's kernel, which MPI must wait for and NCCL need not. */
static void run_round(Transport *transport, Exchange exchange) {
  Context *context = transport->context;
  const Grid cell = {.parameters = {.box = rectangle(0, 0, 1, 1)}};
  transport->carrier->start(transport, exchange);
  transport->carrier->finish(transport, exchange);
  launch_summed(context, LAUNCH(&cell, take_sums, 0, .totals = transport->in), 0);
}

/* Each rank sends zeros to the next, as many as a tile's halo has cells. */
double trial_seconds(Transport *transport, const Layout *layout) {
  Context *context = transport->context;
  const int rank = context->ranks.rank, size = context->ranks.size;
  const Index cells = (Index)fmax(MOST_SUMS, fmin(layout_halo_cells(layout, 1), MOST_CELLS));
  Message next = {(rank + 1) % size, cells}, previous = {(rank + size - 1) % size, cells};
  const Exchange exchange = {{&next, 1, cells}, {&previous, 1, cells}, sizeof(double), false};
  transport_prepare(transport, exchange);
  const Box row = rectangle(0, 0, (int)cells, 1);
  const Grid zeros = {.parameters = {.frame = frame_of(row), .box = row}};
  device_launch(context, LAUNCH(&zeros, clear, DOUBLES, .v = transport->out));

  double seconds[BATCHES], least = INFINITY;
  for (int batch = 0; batch < BATCHES; batch++) {
    const double began = device_seconds(transport->context);
    for (int round = 0; round < ROUNDS_PER_BATCH; round++)
      run_round(transport, exchange);
    device_wait(context);
    seconds[batch] = (device_seconds(transport->context) - began) / ROUNDS_PER_BATCH;
  }
  ranks_max(context, seconds, BATCHES);
  for (int batch = 0; batch < BATCHES; batch++)
    least = fmin(least, seconds[batch]);
  return least;
}
