/* A cell takes the values of the last state that covers it. So that it need not try them all, the
 * host first lists the states that show in each patch of about a thousand cells. */
#include "physics/painting.h"

#include "physics/brushes.h"
#include "physics/media.h"
#include "src/base/list.h"
#include "src/device/arrays.h"

/* As paint_states takes them. */
typedef struct {
  Context *context;
  Canvas canvas;
  Brush *brushes;
  Patchwork patches;
  int *starts, *lists;
  int listed;
} Palette;

static bool covers_any(const Palette *palette, const Brush *brush, Box box) {
  int nearest[AXES];
  for (int axis = 0; axis < AXES; axis++)
    nearest[axis] = max_int(box.lo[axis], min_int(brush->anchor[axis], box.hi[axis] - 1));
  return brush_covers(brush, palette->canvas, nearest[X], nearest[Y], nearest[Z]);
}

/* Every state is convex, so the corners decide. */
static bool covers_all(const Palette *palette, const Brush *brush, Box box) {
  bool covers = true;
  for (int corner = 0; corner < 8 && covers; corner++)
    covers = brush_covers(brush, palette->canvas, corner & 1 ? box.hi[X] - 1 : box.lo[X],
                          corner & 2 ? box.hi[Y] - 1 : box.lo[Y],
                          corner & 4 ? box.hi[Z] - 1 : box.lo[Z]);
  return covers;
}

static Box patches_holding(const Palette *palette, Box cells) {
  for (int axis = 0; axis < AXES; axis++) {
    cells.lo[axis] >>= palette->patches.shift[axis];
    cells.hi[axis] = ((cells.hi[axis] - 1) >> palette->patches.shift[axis]) + 1;
  }
  return cells;
}

static void give_list(Palette *palette, Box patches, const int *states, int count) {
  for (int k = patches.lo[Z]; k < patches.hi[Z]; k++)
    for (int j = patches.lo[Y]; j < patches.hi[Y]; j++)
      for (int i = patches.lo[X]; i < patches.hi[X]; i++)
        palette->starts[index_in(palette->patches.frame, i, j, k)] = palette->listed;
  for (int n = 0; n < count; n++)
    LIST_APPEND(palette->context, palette->lists, palette->listed,
                n < count - 1 ? states[n] : -1 - states[n]);
}

static int longest_axis(Box box) {
  const int axis = box_side(box, Y) > box_side(box, X) ? Y : X;
  return box_side(box, Z) > box_side(box, axis) ? Z : axis;
}

/* `candidates` go from the top down, and the last covers the box. The box is halved until one state
 * shows, or one patch is left, so the work follows the states' outlines and not their volumes. */
static void list_states(Palette *palette, Box box, const int *candidates, int count) {
  int *showing = allocate(palette->context, count, sizeof *showing), shown = 0;
  for (int n = 0; n < count; n++) {
    const Brush *brush = &palette->brushes[candidates[n]];
    if (n < count - 1 && !covers_any(palette, brush, box))
      continue;
    showing[shown++] = candidates[n];
    if (covers_all(palette, brush, box))
      break;
  }
  const Box patches = patches_holding(palette, box);
  if (shown == 1 || box_cells(patches) == 1) {
    give_list(palette, patches, showing, shown);
  } else {
    const int axis = longest_axis(patches);
    Box lower = box, upper = box;
    lower.hi[axis] = upper.lo[axis] = (patches.lo[axis] + box_side(patches, axis) / 2)
                                      << palette->patches.shift[axis];
    list_states(palette, lower, showing, shown);
    list_states(palette, upper, showing, shown);
  }
  release(showing);
}

static void paint_with_states(const Problem *problem, const Grid *grid, Paints paints) {
  static const Patchwork FLAT = {.shift = {5, 5, 0}}, DEEP = {.shift = {4, 3, 3}};
  Context *context = grid->context;
  const Mesh *mesh = &problem->mesh;
  const struct Block *mark = context->blocks;
  const int count = problem->state_count;
  Palette palette = {.context = context,
                     .canvas = canvas_of(mesh),
                     .brushes = allocate(context, count, sizeof(Brush)),
                     .patches = mesh_axes(mesh) == AXES ? DEEP : FLAT};
  const Box patches = patches_holding(&palette, grid->parameters.box);
  palette.patches.frame = frame_of(patches);
  palette.starts = allocate(context, box_cells(patches), sizeof(int));
  int *from_the_top = allocate(context, count, sizeof(int));
  for (int n = 0; n < count; n++) {
    palette.brushes[n] = brush_of(mesh, &problem->states[n]);
    from_the_top[n] = count - 1 - n;
  }
  list_states(&palette, grid->parameters.box, from_the_top, count);

  const Brush *brushes = device_copy_of(context, palette.brushes, count * sizeof(Brush));
  const int *starts = device_copy_of(context, palette.starts, box_cells(patches) * sizeof(int));
  const int *lists = device_copy_of(context, palette.lists, palette.listed * sizeof(int));
  Spacing spacing;
  const double *edges[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    const Ruler ruler = palette.canvas.along[axis];
    const size_t bytes = (mesh_cells(mesh).hi[axis] + 1) * sizeof(double);
    spacing.origin[axis] = ruler.origin;
    spacing.width[axis] = ruler.width;
    edges[axis] = ruler.edges ? device_copy_of(context, ruler.edges, bytes) : NULL;
  }
  device_launch(context,
                LAUNCH(grid, paint_states, 0, .brushes = brushes, .starts = starts, .lists = lists,
                       .density = paints.density, .temperature = paints.temperature,
                       .labels = paints.labels, .x_edges = edges[X], .y_edges = edges[Y],
                       .z_edges = edges[Z], .spacing = spacing, .patches = palette.patches));
  release_since(context, mark);
}

static void paint_on(const Problem *problem, const Grid *part, Paints paints) {
  if (problem->medium)
    medium_make(problem, part, paints.density, paints.temperature);
  else
    paint_with_states(problem, part, paints);
}

/* The kernels know only the user's axes, so they paint arrays, which are then copied. */
static void paint_swapped(const Problem *problem, const Grid *grid, Box box, Paints paints) {
  enum { PAINTS = 3 };
  Context *context = grid->context;
  const struct Block *mark = context->blocks;
  const Grid bare = {.context = context, .parameters = {.frame = frame_of(box), .box = box}};
  double *const fields[PAINTS] = {paints.density, paints.temperature, paints.labels};
  double *arrays[PAINTS];
  for (int n = 0; n < PAINTS; n++)
    arrays[n] = fields[n] ? device_allocate(context, box_cells(box) * sizeof(double)) : NULL;
  paint_on(problem, &bare, (Paints){arrays[0], arrays[1], arrays[2]});
  for (int n = 0; n < PAINTS; n++)
    if (fields[n])
      field_from_array(grid, fields[n], box, arrays[n]);
  release_since(context, mark);
}

void paint_problem(const Problem *problem, const Grid *grid, Box box, Paints paints) {
  Grid part = *grid;
  part.parameters.box = box;
  if (box_is_empty(box) || !(paints.density || paints.temperature || paints.labels))
    return;
  if (grid->swap == X)
    paint_on(problem, &part, paints);
  else
    paint_swapped(problem, grid, box, paints);
}
