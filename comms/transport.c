#include "comms/transport.h"

/* Outgrown buffers are not freed, so each new one is at least twice as large, to bound the waste.
 */
void transport_prepare(Transport *transport, Exchange exchange) {
  const Index cells =
      exchange.out.cells > exchange.in.cells ? exchange.out.cells : exchange.in.cells;
  const size_t bytes = cells * exchange.cell_bytes;
  if (bytes > transport->room) {
    transport->room = bytes > 2 * transport->room ? bytes : 2 * transport->room;
    transport->out = device_allocate(transport->context, transport->room);
    transport->in = device_allocate(transport->context, transport->room);
  }
  transport->carrier->prepare(transport, exchange);
}

bool transport_hides_messages(const Transport *transport) {
  return transport->is_asynchronous_gpu && transport->overlaps &&
         has_other_ranks(transport->context);
}

double transport_cells_per_exchange(const Transport *transport) {
  if (!transport->is_gpu)
    return 2e3;
  return transport->carrier->is_queued || !has_other_ranks(transport->context) ? 1.6e5 : 6e4;
}

bool sums_stay_on_device(const Context *context) {
  return !has_other_ranks(context) ||
         (context->transport->carrier->is_queued && !context->device->exact);
}

void finish_on_host(Context *context, int flags, Sums sums) {
  Scalars scalars = device_scalars(context);
  finish(flags, &scalars, sums);
  device_set_scalars(context, scalars);
}
