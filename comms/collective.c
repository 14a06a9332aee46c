#include "comms/collective.h"

#include "comms/world.h"
#include "src/kernels/operator.h"
#include "src/profile.h"

/* Side strips are at least this wide, because narrow ones waste cache lines and vector lanes. */
enum { LEAST_STRIP_COLUMNS = 8 };

static Overlap overlap = OVERLAP_ALWAYS;

/* Within a node the cores copy the messages themselves, so there is no wait for work to fill, and
 * the strips around the interior would only add to it. */
Overlap overlap_choose(Overlap wish) {
  bool can_gain = device_info()->is_gpu || !world_is_one_node();
  overlap = wish != OVERLAP_AUTO ? wish : can_gain ? OVERLAP_ALWAYS : OVERLAP_NEVER;
  return overlap;
}

void finish_on_host(int flags, Sums sums) {
  Scalars scalars = device_scalars();
  finish(flags, &scalars, sums);
  device_set_scalars(scalars);
}

/* Launches one of the parts of a box. `has_sums` says whether an earlier one has left any. */
static void launch_part(Launch launch, Box part, bool *has_sums) {
  launch.parameters.finish = *has_sums ? FINISH_ADD : 0;
  launch_over(launch, part);
  *has_sums |= !box_is_empty(part);
}

static void sum_over_ranks(int flags, bool has_sums) {
  Sums sums = has_sums ? device_scalars().sums : no_sums();
  double start = seconds_now();
  world_sum(sums.of, MOST_SUMS);
  work_done.global_sums += 1;
  profile_add(ACTIVITY_GLOBAL_SUM, 1, 0, seconds_now() - start);
  finish_on_host(flags & ~FINISH_ADD, sums);
}

void launch_summed(Launch launch, int flags) {
  if (flags == NO_GLOBAL_SUM) {
    device_launch(launch);
  } else if (world_size() == 1) {
    launch.parameters.finish = flags;
    device_launch(launch);
    work_done.global_sums += 1;
    profile_add(ACTIVITY_GLOBAL_SUM, 1, 0, 0);
  } else {
    bool has_sums = flags & FINISH_ADD;
    launch_part(launch, launch.parameters.box, &has_sums);
    sum_over_ranks(flags, has_sums);
  }
}

Sums global_sums(Launch launch) {
  launch_summed(launch, 0);
  return device_scalars().sums;
}

/* Its rows keep jac_block's blocks whole. */
static Box interior_of(const Grid *grid, int reach) {
  int columns = max_int(reach, LEAST_STRIP_COLUMNS), rows = round_up(reach, BLOCK_ROWS);
  Box tile = grid->tile, mesh = grid->mesh;
  return (Box){tile.x0 > mesh.x0 ? tile.x0 + columns : tile.x0,
               tile.y0 > mesh.y0 ? tile.y0 + rows : tile.y0,
               tile.x1 < mesh.x1 ? tile.x1 - columns : tile.x1,
               tile.y1 < mesh.y1 ? tile.y1 - rows : tile.y1};
}

void launch_overlapped(const Grid *grid, Transfer *halo, Cargo cargo, int reach, Launch launch,
                       int flags) {
  Box all = launch.parameters.box, inside = interior_of(grid, reach);
  if (overlap == OVERLAP_NEVER || world_size() == 1 || box_is_empty(inside)) {
    halo_exchange(halo, cargo);
    launch_summed(launch, flags);
    return;
  }
  bool has_sums = flags != NO_GLOBAL_SUM && (flags & FINISH_ADD);
  transfer_start(halo, cargo);
  launch_part(launch, inside, &has_sums);
  transfer_finish(halo, cargo);
  launch_part(launch, (Box){all.x0, all.y0, all.x1, inside.y0}, &has_sums);
  launch_part(launch, (Box){all.x0, inside.y1, all.x1, all.y1}, &has_sums);
  launch_part(launch, (Box){all.x0, inside.y0, inside.x0, inside.y1}, &has_sums);
  launch_part(launch, (Box){inside.x1, inside.y0, all.x1, inside.y1}, &has_sums);
  if (flags != NO_GLOBAL_SUM)
    sum_over_ranks(flags, has_sums);
}
