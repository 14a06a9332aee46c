#include "comms/collective.h"

#include "comms/mpi.h"
#include "src/base/regions.h"
#include "src/device/profile.h"

/* Side strips are at least this wide, because narrow ones waste cache lines and vector lanes. */
enum { LEAST_STRIP_COLUMNS = 8 };

/* Launches one of the parts of a box. `has_sums` says whether an earlier one has left any. */
static void launch_part(Context *context, Launch launch, Box part, bool *has_sums) {
  launch.parameters.finish = *has_sums ? FINISH_ADD : 0;
  launch_over(context, launch, part);
  *has_sums |= !box_is_empty(part);
}

static void sum_over_ranks(Context *context, int flags, bool has_sums) {
  Transport *transport = context->transport;
  context->profile->work.global_sums += 1;
  REGION_BEGINS(context, INNER_REGION, "global_sum");
  (context->device->exact ? mpi_sum : transport->carrier->sum)(transport, has_sums,
                                                               flags & ~FINISH_ADD);
  REGION_ENDS(context);
}

void launch_summed(Context *context, Launch launch, int flags) {
  if (flags == NO_GLOBAL_SUM) {
    device_launch(context, launch);
  } else if (!has_other_ranks(context)) {
    launch.parameters.finish = flags;
    device_launch(context, launch);
    context->profile->work.global_sums += 1;
    profile_add(context->profile, ACTIVITY_GLOBAL_SUM, 1, 0, 0);
  } else {
    bool has_sums = flags & FINISH_ADD;
    launch_part(context, launch, launch.parameters.box, &has_sums);
    sum_over_ranks(context, flags, has_sums);
  }
}

Sums global_sums(Context *context, Launch launch) {
  launch_summed(context, launch, 0);
  return device_scalars(context).sums;
}

/* The cells that can be visited before the halo arrives. Its rows keep jac_block's blocks whole. */
static Box interior_of(const Grid *grid, int reach) {
  const int margins[AXES] = {max_int(reach, LEAST_STRIP_COLUMNS), round_up(reach, BLOCK_ROWS),
                             reach};
  const Box cells = box_with_images(grid->mesh, grid->wraps);
  Box inside = grid->tile;
  for (int axis = 0; axis < AXES; axis++) {
    inside.lo[axis] += inside.lo[axis] > cells.lo[axis] ? margins[axis] : 0;
    inside.hi[axis] -= inside.hi[axis] < cells.hi[axis] ? margins[axis] : 0;
  }
  if (inside.hi[Y] < cells.hi[Y])
    inside.hi[Y] -= box_height(inside) % BLOCK_ROWS;
  return inside;
}

/* MPI cannot answer a long message's rendezvous request while the host runs a kernel. So it is
 * polled after a quarter of the rows. */
static void launch_interior(Context *context, Launch launch, Box inside, bool *has_sums) {
  Transport *transport = context->transport;
  if (transport->carrier->progress && !device_info(context)->is_asynchronous) {
    Box first = inside;
    inside.lo[Y] = first.hi[Y] = first.lo[Y] + round_down(box_height(first) / 4, BLOCK_ROWS);
    launch_part(context, launch, first, has_sums);
    transport->carrier->progress(transport);
  }
  launch_part(context, launch, inside, has_sums);
}

void launch_overlapped(const Grid *grid, Transfer *halo, FieldPair fields, int reach, Launch launch,
                       int flags) {
  Context *context = grid->context;
  const Box inside = interior_of(grid, reach);
  if (!context->transport->overlaps || !transfer_has_messages(halo) || box_is_empty(inside)) {
    transfer_now(halo, fields);
    launch_summed(context, launch, flags);
    return;
  }
  bool has_sums = flags != NO_GLOBAL_SUM && (flags & FINISH_ADD);
  transfer_start(halo, fields);
  launch_interior(context, launch, inside, &has_sums);
  transfer_finish(halo, fields);
  for (int n = 0; n < SLABS; n++)
    launch_part(context, launch, slab_around(launch.parameters.box, inside, n), &has_sums);
  if (flags != NO_GLOBAL_SUM)
    sum_over_ranks(context, flags, has_sums);
}
