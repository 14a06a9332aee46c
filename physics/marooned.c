#include "physics/marooned.h"

#include <stdlib.h>

#include "comms/ranks.h"
#include "physics/parts.h"
#include "src/base/bands.h"
#include "src/base/list.h"
#include "src/device/arrays.h"

/* The means are found on the host. Their sums are exact, so the ranks make no difference. */

typedef struct {
  double name;
  ExactSum heat, capacity;
} Part;

typedef struct {
  Part *of;
  int count;
} Parts;

static int by_name(const void *first, const void *second) {
  const Part *a = first, *b = second;
  return (a->name > b->name) - (a->name < b->name);
}

static void add_to_parts(Context *context, Parts *parts, Part more) {
  Part *last = parts->count ? &parts->of[parts->count - 1] : NULL;
  if (last && last->name == more.name)
    *last = (Part){more.name, exact_added(last->heat, more.heat),
                   exact_added(last->capacity, more.capacity)};
  else
    LIST_APPEND(context, parts->of, parts->count, more);
}

/* In order, with each name once. It releases the list that it is given. */
static Parts merged(Context *context, Parts parts) {
  Parts once = {0};
  if (parts.of)
    qsort(parts.of, parts.count, sizeof(Part), by_name);
  for (int n = 0; n < parts.count; n++)
    add_to_parts(context, &once, parts.of[n]);
  release(parts.of);
  return once;
}

static Parts of_all_ranks(Context *context, Parts own) {
  Parts all = {0};
  for (int rank = 0; rank < context->ranks.size; rank++) {
    int count = own.count;
    ranks_broadcast(context, &count, sizeof count, rank);
    Part *theirs = allocate(context, count + 1, sizeof *theirs);
    if (rank == context->ranks.rank && own.of)
      memcpy(theirs, own.of, count * sizeof *theirs);
    ranks_broadcast(context, theirs, count * sizeof *theirs, rank);
    for (int n = 0; n < count; n++)
      add_to_parts(context, &all, theirs[n]);
    release(theirs);
  }
  return merged(context, all);
}

static ExactSum exact_of(double term) { return exact_from(tally_added(empty_tally(), term)); }

static void settle_at_means(const Grid *grid, const double *names, const double *weights,
                            double *u) {
  Context *context = grid->context;
  const struct Block *mark = context->blocks;
  const Box tile = grid_users_tile(grid);
  const int64_t room = box_cells(band_of(tile, 0)) + 1;
  double *name = allocate(context, 3 * room, sizeof *name), *weight = name + room,
         *value = weight + room;
  Parts parts = {0};
  for (int is_settling = false; is_settling <= true; is_settling++) {
    for (int number = 0; number < band_count(tile); number++) {
      const Box band = band_of(tile, number);
      field_download(grid, names, band, name);
      field_download(grid, weights, band, weight);
      field_download(grid, u, band, value);
      for (int64_t n = 0, cells = box_cells(band); n < cells; n++) {
        if (name[n] < 0)
          continue;
        const Part cell = {name[n], exact_of(weight[n] * value[n]), exact_of(weight[n])};
        const Part *part = is_settling && parts.of
                               ? bsearch(&cell, parts.of, parts.count, sizeof cell, by_name)
                               : NULL;
        if (part)
          value[n] = exact_rounded(part->heat) / exact_rounded(part->capacity);
        else
          add_to_parts(context, &parts, cell);
      }
      if (is_settling)
        field_upload(grid, u, band, value);
    }
    if (!is_settling)
      parts = of_all_ranks(context, merged(context, parts));
  }
  release_since(context, mark);
}

/* A drop gives each part as much heat as it takes from it. */
static void find_heating(Conduction *heat, double *b) {
  for (int n = 0; n < heat->surfaces.count; n++)
    if (heat->surfaces.of[n].law.is_joined)
      heat->surfaces.of[n].law.temperature = 0;
  conduction_right_hand_side(heat, heat->u, heat->a->grid.tile, b);
  surfaces_follow_time(&heat->surfaces);
}

Marooning maroon_unreached_parts(Conduction *heat) {
  const Operator *a = heat->a;
  const Grid *grid = &a->grid;
  Body *body = &heat->body;
  double *names = heat->system->work[0], *scratch = heat->previous;
  if (!body->labels)
    body_load_labels(body, NULL, &heat->extremes, scratch);
  const bool joins_surfaces = name_parts(heat, names, scratch);

  find_heating(heat, scratch);
  transfer_now(a->halo, (FieldPair){DOUBLES, heat->u, NULL});
  const Sums found = global_sums(
      grid->context, LAUNCH(grid, maroon_cells, a->variant, OPERATOR_OF(a), .names = names,
                            .b = scratch, .u = heat->u, .labels = body->labels,
                            .pins = mesh_has_drop(heat->mesh), .mesh = frame_of(grid->mesh)));
  if (found.of[1] > 0)
    fail(grid->context, TEALEAF_BAD_INPUT,
         "a source or a flux heats a part of the body that no temperature reaches, so there is no "
         "steady state. Give that part a path to a side that has a temperature, or leave out "
         "tl_steady");
  if (found.of[2] > 0) {
    field_clear(grid, DOUBLES, scratch);
    body_add(body, QUANTITY_WEIGHT, 1, grid, grid->tile, DOUBLES, scratch);
    settle_at_means(grid, names, scratch, heat->u);
  }
  field_clear(grid, DOUBLES, names);
  field_clear(grid, DOUBLES, scratch);
  body_share(body, a->halo);
  return (Marooning){found.of[0] > 0, joins_surfaces};
}
