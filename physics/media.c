#include "physics/media.h"

/* Cells are made in runs along x of at most this many. */
enum { RUN_CELLS = 512 };

typedef struct {
  int seed, axes;
  int first, count, j, k;
} Run;

typedef enum { FOR_CONDUCTIVITY, FOR_TEMPERATURE } Purpose;

/* One step of SplitMix64. */
static uint64_t mixed(uint64_t bits, int with) {
  bits += 0x9e3779b97f4a7c15U * ((uint64_t)with + 1);
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31;
}

/* Mixed with a column, it gives that point's random bits. */
static uint64_t row_key(const Run *run, Purpose purpose, int j, int k) {
  return mixed(mixed(mixed(mixed(0, run->seed), (int)purpose), k), j);
}

static double uniform(uint64_t key, int i) { return (double)(mixed(key, i) >> 11) * 0x1p-53; }

/* Nearly: four uniform numbers, added up and scaled. */
static double normal(uint64_t key, int i) {
  const uint64_t bits = mixed(key, i);
  const int total =
      (uint16_t)bits + (uint16_t)(bits >> 16) + (uint16_t)(bits >> 32) + (int)(bits >> 48);
  return (total - 2 * 0xffff) * (sqrt(3) / 0x10000);
}

/* Smooth noise is a Gaussian bump of random height on each point of a lattice, whose spacing is the
 * bumps' width. That differs from filtered white noise by less than 1e-4 of its variance. */
enum { TAPS = 8, MOST_WIDTH = 24 };

static int first_tap(int cell, int width) { return cell / width - TAPS / 2 + 1; }

static double bump(int cell, int width, int tap) {
  const double distance = (double)(cell % width) / width + 0.5 * TAPS - 1 - tap;
  return exp(-distance * distance / 2) / sqrt(sqrt(M_PI));
}

/* Its mean is 0 and its variance 1. */
static void smooth_noise(const Run *run, int width, double *noise) {
  const int first = first_tap(run->first, width);
  const int points = first_tap(run->first + run->count - 1, width) + TAPS - first;
  double heights[RUN_CELLS + TAPS] = {0}, bumps[MOST_WIDTH][TAPS];
  for (int z = 0; z < (run->axes == AXES ? TAPS : 1); z++)
    for (int y = 0; y < TAPS; y++) {
      const double weight =
          bump(run->j, width, y) * (run->axes == AXES ? bump(run->k, width, z) : 1);
      const uint64_t key = row_key(run, FOR_CONDUCTIVITY, first_tap(run->j, width) + y,
                                   first_tap(run->k, width) + z);
      for (int n = 0; n < points; n++)
        heights[n] += weight * normal(key, first + n);
    }
  for (int n = 0; n < run->count; n++) {
    const int i = run->first + n;
    noise[n] = 0;
    for (int x = 0; x < TAPS; x++) {
      if (n < width)
        bumps[i % width][x] = bump(i, width, x);
      noise[n] += bumps[i % width][x] * heights[first_tap(i, width) + x - first];
    }
  }
}

/* 1 in balls of radius 4, whose volumes add up to 15% of the mesh's, and 0 between them. */
static void balls(const Run *run, double *inside) {
  enum { RADIUS = 4, DISC_CELLS = 49, BALL_CELLS = 257 };
  const int depth = run->axes == AXES ? RADIUS : 0;
  const double chance = 0.15 / (depth ? BALL_CELLS : DISC_CELLS);
  memset(inside, 0, run->count * sizeof *inside);
  for (int z = -depth; z <= depth; z++)
    for (int y = -RADIUS; y <= RADIUS; y++) {
      const int room = RADIUS * RADIUS - y * y - z * z;
      if (room < 0)
        continue;
      const int half = (int)sqrt(room);
      const uint64_t key = row_key(run, FOR_CONDUCTIVITY, run->j + y, run->k + z);
      for (int centre = -half; centre < run->count + half; centre++)
        if (uniform(key, run->first + centre) < chance)
          for (int n = max_int(centre - half, 0); n <= centre + half && n < run->count; n++)
            inside[n] = 1;
    }
}

static void find_conductivities(Medium medium, const Run *run, double *c) {
  enum { CHECKER = 5, SHEET = 3, SHEET_SPACING = 11 };
  if (medium == MEDIUM_ISLANDS || medium == MEDIUM_HOLES)
    balls(run, c);
  else if (medium == MEDIUM_LOGNORMAL || medium == MEDIUM_POROUS || medium == MEDIUM_LAYERS)
    smooth_noise(run, medium == MEDIUM_LAYERS ? MOST_WIDTH : medium == MEDIUM_POROUS ? 3 : 4, c);
  const uint64_t checkers = row_key(run, FOR_CONDUCTIVITY, run->j / CHECKER, run->k / CHECKER);
  for (int n = 0, i = run->first; n < run->count; n++, i++)
    switch (medium) {
    case MEDIUM_ISLANDS:
    case MEDIUM_HOLES:
      c[n] = (c[n] > 0) == (medium == MEDIUM_ISLANDS) ? 1e4 : 1;
      break;
    case MEDIUM_LOGNORMAL:
      c[n] = pow(10, 3 + fmax(-3, fmin(c[n], 3)));
      break;
    case MEDIUM_POROUS:
      c[n] = c[n] > 0.5 ? 1e5 : 1;
      break;
    case MEDIUM_CHECKERS:
      c[n] = pow(10, 6 * uniform(checkers, i / CHECKER));
      break;
    case MEDIUM_LAYERS: {
      const double height = (run->axes == AXES ? run->k : run->j) + 0.3 * i + 6 * c[n];
      c[n] = height - SHEET_SPACING * floor(height / SHEET_SPACING) < SHEET ? 1e4 : 1;
      break;
    }
    default:
      c[n] = 1;
    }
}

static void fill_run(const Problem *problem, const Run *run, Index at, double *const *fields) {
  const Mesh *mesh = &problem->mesh;
  const uint64_t key = row_key(run, FOR_TEMPERATURE, run->j, run->k);
  double c[RUN_CELLS];
  find_conductivities(problem->medium, run, c);
  for (int n = 0, i = run->first; n < run->count; n++, i++) {
    const double values[CELL_FIELDS] = {
        [TEALEAF_DENSITY] = mesh->conductivity == CONDUCTIVITY_DENSITY ? c[n] : 1 / c[n],
        [TEALEAF_TEMPERATURE] = 1 + uniform(key, i) + 8.0 * i / max_int(mesh->x_cells - 1, 1),
        [TEALEAF_CONDUCTIVITY] = c[n],
        [TEALEAF_CAPACITY] = 1};
    for (int field = 0; field < CELL_FIELDS; field++)
      if (fields[field])
        fields[field][at + n] = values[field];
  }
}

static void fill_box(void *self, Box box, double *const *fields) {
  const Problem *problem = self;
  for (int k = box.lo[Z]; k < box.hi[Z]; k++)
    for (int j = box.lo[Y]; j < box.hi[Y]; j++)
      for (int i = box.lo[X]; i < box.hi[X]; i += RUN_CELLS) {
        const Run run = {problem->medium_seed,
                         mesh_axes(&problem->mesh),
                         i,
                         min_int(RUN_CELLS, box.hi[X] - i),
                         j,
                         k};
        fill_run(problem, &run, index_in(frame_of(box), i, j, k), fields);
      }
}

CellSource medium_cells(const Problem *problem) {
  return (CellSource){fill_box, (void *)problem, 0};
}
