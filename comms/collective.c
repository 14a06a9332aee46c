#include "comms/collective.h"

#include "comms/ranks.h"
#include "src/profile.h"

/* Side strips are at least this wide, because narrow ones waste cache lines and vector lanes. */
enum { LEAST_STRIP_COLUMNS = 8 };

void finish_on_host(Context *context, int flags, Sums sums) {
  Scalars scalars = device_scalars(context);
  finish(flags, &scalars, sums);
  device_set_scalars(context, scalars);
}

/* Launches one of the parts of a box. `has_sums` says whether an earlier one has left any. */
static void launch_part(Context *context, Launch launch, Box part, bool *has_sums) {
  launch.parameters.finish = *has_sums ? FINISH_ADD : 0;
  launch_over(context, launch, part);
  *has_sums |= !box_is_empty(part);
}

static void count_sum(Profile *profile, double seconds) {
  profile->work.global_sums += 1;
  profile_add(profile, ACTIVITY_GLOBAL_SUM, 1, 0, seconds);
}

static void sum_over_ranks(Context *context, int flags, bool has_sums) {
  Sums sums = has_sums ? device_scalars(context).sums : no_sums();
  double start = seconds_now();
  ranks_sum(context, sums.of, MOST_SUMS);
  count_sum(context->profile, seconds_now() - start);
  finish_on_host(context, flags & ~FINISH_ADD, sums);
}

void launch_summed(Context *context, Launch launch, int flags) {
  if (flags == NO_GLOBAL_SUM) {
    device_launch(context, launch);
  } else if (context->ranks.size == 1) {
    launch.parameters.finish = flags;
    device_launch(context, launch);
    count_sum(context->profile, 0);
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

/* Its rows keep jac_block's blocks whole. */
static Box interior_of(const Grid *grid, int reach) {
  const int margins[AXES] = {max_int(reach, LEAST_STRIP_COLUMNS), round_up(reach, BLOCK_ROWS),
                             reach};
  Box inside = grid->tile;
  for (int axis = 0; axis < AXES; axis++) {
    inside.lo[axis] += inside.lo[axis] > grid->mesh.lo[axis] ? margins[axis] : 0;
    inside.hi[axis] -= inside.hi[axis] < grid->mesh.hi[axis] ? margins[axis] : 0;
  }
  return inside;
}

void launch_overlapped(const Grid *grid, Transfer *halo, Cargo cargo, int reach, Launch launch,
                       int flags) {
  Context *context = grid->context;
  Box rest = launch.parameters.box, inside = interior_of(grid, reach);
  if (!transfer_overlaps(halo) || context->ranks.size == 1 || box_is_empty(inside)) {
    halo_exchange(halo, cargo);
    launch_summed(context, launch, flags);
    return;
  }
  bool has_sums = flags != NO_GLOBAL_SUM && (flags & FINISH_ADD);
  transfer_start(halo, cargo);
  launch_part(context, launch, inside, &has_sums);
  transfer_finish(halo, cargo);
  for (int axis = AXES - 1; axis >= 0; axis--) {
    Box below = rest, above = rest;
    below.hi[axis] = rest.lo[axis] = inside.lo[axis];
    above.lo[axis] = rest.hi[axis] = inside.hi[axis];
    launch_part(context, launch, below, &has_sums);
    launch_part(context, launch, above, &has_sums);
  }
  if (flags != NO_GLOBAL_SUM)
    sum_over_ranks(context, flags, has_sums);
}
