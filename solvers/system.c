#include "solvers/system.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comms/world.h"
#include "src/memory.h"
#include "src/profile.h"

/* The host holds only this many cells of the first state at a time. */
enum { BAND_CELLS = 1 << 18 };

enum { MOST_C, MINUS_LEAST_C, MOST_U, EXTREMES };

/* Unlike fmax, this is inlined. */
static double larger(double a, double b) { return a > b ? a : b; }

static void load_band(System *system, CellSource source, Conductivity conductivity, Box band,
                      double *restrict largest) {
  int64_t cells = box_cells(band);
  double *c = allocate_zeroed(2 * cells, sizeof *c), *u = c + cells;
  source.read(source.self, band, c, u);
  for (int64_t n = 0; n < cells; n++) {
    c[n] = conductivity == CONDUCTIVITY_DENSITY ? c[n] : 1 / c[n];
    largest[MOST_C] = larger(largest[MOST_C], c[n]);
    largest[MINUS_LEAST_C] = larger(largest[MINUS_LEAST_C], -c[n]);
    largest[MOST_U] = larger(largest[MOST_U], fabs(u[n]));
  }
  field_write(&system->grid, system->c, band, c);
  field_write(&system->grid, system->u, band, u);
  free(c);
}

static void close_boundary(const System *system, int depth) {
  Box mesh = system->grid.mesh;
  const struct {
    Box outside;
    int di, dj;
  } sides[] = {{{-1, 0, 0, mesh.y1}, 1, 0},
               {{mesh.x1, 0, mesh.x1 + 1, mesh.y1}, -1, 0},
               {{0, -1, mesh.x1, 0}, 0, 1},
               {{0, mesh.y1, mesh.x1, mesh.y1 + 1}, 0, -1}};
  Launch launch = LAUNCH_ON(&system->grid, KERNEL_close_boundary, system->c);
  for (int n = 0; n < 4; n++) {
    launch.parameters.di = sides[n].di;
    launch.parameters.dj = sides[n].dj;
    launch_over(launch, box_overlap(sides[n].outside, box_grown(system->grid.tile, depth)));
  }
}

void system_load(System *system, CellSource source, Conductivity conductivity, int depth) {
  Box tile = system->grid.tile;
  int rows = (int)fmax(1, BAND_CELLS / (double)system->grid.parameters.frame.pitch);
  double largest[EXTREMES] = {[MINUS_LEAST_C] = -HUGE_VAL};
  for (int y = tile.y0; y < tile.y1; y += rows)
    load_band(system, source, conductivity, (Box){tile.x0, y, tile.x1, min_int(y + rows, tile.y1)},
              largest);
  world_max(largest, EXTREMES);
  if (!isfinite(largest[MOST_C]) || !isfinite(largest[MOST_U]))
    fail(STATUS_BAD_INPUT, "%s is too large for double precision",
         isfinite(largest[MOST_C]) ? "a temperature (density * energy)"
                                   : "a conductivity (1 / density)");
  if (largest[MOST_U] > 0 && !isnormal(largest[MOST_U]))
    fail(STATUS_BAD_INPUT, "the largest temperature, %g, is too small for double precision",
         largest[MOST_U]);
  system->least_c = -largest[MINUS_LEAST_C];
  system->most_c = largest[MOST_C];
  system->unit = isnormal(largest[MOST_U]) ? ldexp(1, ilogb(largest[MOST_U])) : 1;

  Launch rescale = LAUNCH_ON(&system->grid, KERNEL_rescale, system->u);
  rescale.parameters.a[0] = 1 / system->unit;
  device_launch(rescale);
  halo_exchange(halo_create(system->layout, &system->grid, depth, WITH_CORNERS),
                (Cargo){DOUBLES, system->c, NULL});
  close_boundary(system, depth);
}

static double residual_by(System *system, KernelId kernel) {
  Launch launch =
      LAUNCH_ON(&system->grid, kernel, system->c, system->u, system->u0, system->work[0]);
  launch_overlapped(&system->grid, system->halo, (Cargo){DOUBLES, system->u, NULL}, 1, launch, 0);
  work_done.operator_applications += 1;
  return device_scalars().sums.of[0];
}

double system_start_step(System *system) { return residual_by(system, KERNEL_start_step); }

double system_residual(System *system) { return residual_by(system, KERNEL_true_residual); }

/* By Gershgorin's theorem. */
double system_condition(const System *system) {
  const Grid *grid = &system->grid;
  return 1 + 8 * system->most_c *
                 ((grid->mesh.x1 > 1 ? grid->parameters.kx : 0) +
                  (grid->mesh.y1 > 1 ? grid->parameters.ky : 0));
}

/* Both preconditioners keep A's diagonal and some of its faces. */
Spectrum system_certain_spectrum(const System *system) {
  double condition = system_condition(system);
  return system->settings.preconditioner == PRECONDITIONER_NONE
             ? (Spectrum){1, condition}
             : (Spectrum){2 / (1 + condition), 2};
}

void system_require_memory(double bytes) {
  static const unsigned char UNKNOWN[sizeof device_info()->identity];
  const DeviceInfo *info = device_info();
  bool is_own = info->is_gpu;
  /* Device numbers say nothing: each rank may see only its own GPU, as number 0. */
  double needed = world_node_sum_alike(bytes, is_own ? info->identity : UNKNOWN, sizeof UNKNOWN);
  if (is_own && memcmp(info->identity, UNKNOWN, sizeof UNKNOWN) == 0)
    needed = bytes;
  double room = is_own ? (double)info->free_bytes
                       : (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  if (room > 0 && needed > room)
    fail(STATUS_RUN_FAILED,
         "the mesh is too large: it needs %.4g GB of memory on %s, which has %.4g GB. Use more %s, "
         "or fewer cells",
         1e-9 * needed, is_own ? info->name : "one node", 1e-9 * room, is_own ? "GPUs" : "nodes");
  memory_expect(bytes);
}
