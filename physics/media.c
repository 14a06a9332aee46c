#include "physics/media.h"

#include "src/base/bands.h"
#include "src/base/memory.h"

/* Noise is made in pieces of at most this many cells, so that it needs little room. */
enum { PIECE_CELLS = 1 << 20 };

enum { MOST_SPACING = 24 };

typedef enum { FOR_CONDUCTIVITY, FOR_TEMPERATURE } Purpose;

static Bits key_for(const Problem *problem, Purpose purpose) {
  return split_mix(split_mix(0, problem->medium_seed), (int)purpose);
}

static int variant_of(const Problem *problem) {
  return mesh_axes(&problem->mesh) == AXES ? THREE_D : 0;
}

/* They come from the host, so that every model has the same. */
static double *bumps_on_device(Context *context, int spacing) {
  double bumps[MOST_SPACING][TAPS];
  for (int cell = 0; cell < spacing; cell++)
    for (int tap = 0; tap < TAPS; tap++) {
      const double distance = (double)cell / spacing + 0.5 * TAPS - 1 - tap;
      bumps[cell][tap] = exp(-distance * distance / 2) / sqrt(sqrt(M_PI));
    }
  return device_copy_of(context, bumps, spacing * sizeof *bumps);
}

/* The points of the lattice that a box feels, along the first `axes`. */
static Box points_near(Box box, int axes, int spacing) {
  for (int axis = 0; axis < axes; axis++) {
    box.lo[axis] = first_tap(box.lo[axis], spacing);
    box.hi[axis] = first_tap(box.hi[axis] - 1, spacing) + TAPS;
  }
  return box;
}

/* For those of any box as large as this one, wherever it lies. */
static double *room_for_points(Context *context, Box box, int axes, int spacing) {
  const Box points = points_near(box, axes, spacing);
  return device_allocate(context, box_cells(box_grown_along(points, axes, 1)) * sizeof(double));
}

static Parameters on_array(Box box) { return (Parameters){.frame = frame_of(box), .box = box}; }

static void make_noise(const Problem *problem, const Grid *grid, int spacing, double *noise) {
  Context *context = grid->context;
  const struct Block *mark = context->blocks;
  const int axes = mesh_axes(&problem->mesh);
  const Box cells = grid->parameters.box, largest = piece_of(cells, PIECE_CELLS, 0);
  const double *bumps = bumps_on_device(context, spacing);
  double *heights = room_for_points(context, largest, axes, spacing);
  double *blurred = room_for_points(context, largest, 1, spacing);
  for (int number = 0; number < piece_count(cells, PIECE_CELLS); number++) {
    const Box piece = piece_of(cells, PIECE_CELLS, number), rows = points_near(piece, 1, spacing);
    Box lattice = points_near(piece, AXES, spacing);
    lattice.hi[Z] = axes == AXES ? lattice.hi[Z] : lattice.lo[Z] + 1;
    device_launch(context, LAUNCH_WITH(on_array(lattice), draw_heights, 0, .heights = heights,
                                       .key = key_for(problem, FOR_CONDUCTIVITY)));
    device_launch(context, LAUNCH_WITH(on_array(rows), blur_across, variant_of(problem),
                                       .heights = heights, .bumps = bumps, .blurred = blurred,
                                       .lattice = frame_of(lattice), .spacing = spacing));
    launch_over(context,
                LAUNCH(grid, blur_along, 0, .blurred = blurred, .bumps = bumps, .noise = noise,
                       .rows = frame_of(rows), .spacing = spacing),
                piece);
  }
  release_since(context, mark);
}

static void make_balls(const Problem *problem, const Grid *grid, double *inside) {
  const Box cells = grid->parameters.box;
  device_launch(grid->context, LAUNCH(grid, clear, DOUBLES, .v = inside));
  launch_over(grid->context,
              LAUNCH(grid, scatter_balls, variant_of(problem), .inside = inside, .cells = cells,
                     .key = key_for(problem, FOR_CONDUCTIVITY)),
              box_grown_along(cells, mesh_axes(&problem->mesh), BALL_RADIUS));
}

static void make_density(const Problem *problem, const Grid *grid, double *density) {
  const Medium medium = problem->medium;
  const bool is_reciprocal = problem->mesh.conductivity == CONDUCTIVITY_RECIPROCAL_DENSITY;
  if (medium == MEDIUM_ISLANDS || medium == MEDIUM_HOLES)
    make_balls(problem, grid, density);
  else if (medium == MEDIUM_LAYERS)
    make_noise(problem, grid, MOST_SPACING, density);
  else if (medium == MEDIUM_LOGNORMAL || medium == MEDIUM_POROUS)
    make_noise(problem, grid, medium == MEDIUM_POROUS ? 3 : 4, density);
  device_launch(grid->context,
                LAUNCH(grid, medium_density, variant_of(problem) | (is_reciprocal ? RECIPROCAL : 0),
                       .v = density, .key = key_for(problem, FOR_CONDUCTIVITY), .medium = medium));
}

void medium_make(const Problem *problem, const Grid *grid, double *density, double *temperature) {
  if (density)
    make_density(problem, grid, density);
  if (temperature)
    device_launch(grid->context, LAUNCH(grid, medium_temperature, 0, .u = temperature,
                                        .key = key_for(problem, FOR_TEMPERATURE),
                                        .length = max_int(problem->mesh.x_cells - 1, 1)));
}
