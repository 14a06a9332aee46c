#include "io/fields/start_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "comms/ranks.h"
#include "io/fields/field_arrays.h"
#include "io/fields/tile_reader.h"
#include "physics/schedule.h"
#include "src/base/bands.h"
#include "src/base/context.h"
#include "src/base/text.h"

struct StartFile {
  Context *context;
  const char *path;
  Box tile;
  TealeafField heat; /* the energy or the temperature */
  unsigned materials;
  unsigned
      implied; /* fields that it lacks, and need not have: a density of 1, a temperature of 0 */
  FieldReader *reader;
  Survey survey; /* its checksums are those of all ranks */
};

static void read_cells(void *self, Box box, double *const *fields) {
  const StartFile *file = self;
  double *places[CELL_FIELDS], *own_density = NULL;
  memcpy(places, fields, sizeof places);
  if (fields[TEALEAF_TEMPERATURE] && file->heat == TEALEAF_ENERGY && !fields[TEALEAF_DENSITY])
    places[TEALEAF_DENSITY] = own_density = allocate(file->context, box_cells(box), sizeof(double));
  tile_read(file->context, file->reader, file->heat, box, places);
  release(own_density);
}

/* It comes early, so that a bad file is refused before any output is touched. */
static void take_survey(StartFile *file) {
  file->survey = tile_survey(file->context, file->reader, file->tile);
  if (start_file_header(file))
    checksums_finish(&file->survey.checksums, file->context, start_file_header(file));
}

/* ---- Values that are not allowed ---- */

static _Noreturn void refuse_cell(const StartFile *file, TealeafField field, Box box, int64_t cell,
                                  double value, const char *rule) {
  const int axes = shape_axes(field_reader_shape(file->reader));
  fail(file->context, TEALEAF_BAD_INPUT, "%s: %s[%s] is %g; %s", file->path, dataset_name(field),
       slowest_first(place_in_box(box, cell), axes, ", ").text, value, rule);
}

static void check_field(const StartFile *file, TealeafField field, Box box, double *values) {
  field_reader_read(file->reader, field, box, values);
  for (int64_t cell = 0, cells = box_cells(box); cell < cells; cell++)
    if (!values_are_allowed(field, values + cell, 1))
      refuse_cell(file, field, box, cell, values[cell],
                  text_format(file->context, "it must be %s", allowed_in(field).words));
}

static void check_product(const StartFile *file, Box box, const double *density,
                          const double *energy) {
  for (int64_t cell = 0, cells = box_cells(box); cell < cells; cell++)
    if (!isfinite(density[cell] * energy[cell]))
      refuse_cell(file, TEALEAF_ENERGY, box, cell, energy[cell],
                  "density times energy must be finite");
}

/* The survey shows whether a cell is wrong. Only then is the tile read again, to name the first. */
static void check_values(const StartFile *file, unsigned fields, bool needs_product) {
  fields &= ~file->implied;
  const unsigned sound = field_reader_fields(file->reader) & ~file->survey.wrong;
  if (!(fields & ~sound) && !(needs_product && file->survey.product_overflows))
    return;
  FieldArrays band = field_arrays_create(file->context, fields, box_cells(band_of(file->tile, 0)));
  for (int number = 0; number < band_count(file->tile); number++) {
    const Box box = band_of(file->tile, number);
    for (int field = 0; field < CELL_FIELDS; field++)
      if (band.of[field])
        check_field(file, field, box, band.of[field]);
    if (needs_product && band.of[TEALEAF_DENSITY] && band.of[TEALEAF_ENERGY])
      check_product(file, box, band.of[TEALEAF_DENSITY], band.of[TEALEAF_ENERGY]);
  }
  field_arrays_destroy(&band);
}

static void check_used_values(const StartFile *file) {
  const unsigned heat = has_field(file->implied, TEALEAF_TEMPERATURE) ? 0 : 1U << file->heat;
  check_values(file, 1U << TEALEAF_DENSITY | heat | file->materials, file->heat == TEALEAF_ENERGY);
}

/* ---- Edits ---- */

static bool matches(const StartFile *file, ChecksumKind kind) {
  const uint64_t *expected = field_reader_checksum(file->reader, kind);
  return expected && *expected == file->survey.checksums.of[kind];
}

static bool contradicts(const StartFile *file, ChecksumKind kind) {
  return field_reader_checksum(file->reader, kind) && !matches(file, kind);
}

bool start_file_is_intact(const StartFile *file) { return matches(file, OF_CELLS); }

/* Whether the temperature is the density times the energy, as nearly as their digits allow. */
static bool heat_fields_agree(const StartFile *file) {
  check_values(file, BASIC_FIELDS, false);
  const Survey *survey = &file->survey;
  return !ranks_any(file->context, survey->differs_as_doubles && survey->differs_as_singles);
}

/* A file may have both an energy and a temperature. If just one was edited, that one is meant.
 * Returns false if they disagree, and nothing shows which is. */
static bool choose_heat_field(StartFile *file, TealeafField usual) {
  const bool has_energy = field_reader_has(file->reader, TEALEAF_ENERGY);
  const bool has_temperature = field_reader_has(file->reader, TEALEAF_TEMPERATURE);
  const bool kept_energy = matches(file, OF_ENERGY),
             kept_temperature = matches(file, OF_TEMPERATURE);
  if (has_energy != has_temperature)
    file->heat = has_energy ? TEALEAF_ENERGY : TEALEAF_TEMPERATURE;
  else if (kept_energy != kept_temperature)
    file->heat = kept_energy ? TEALEAF_TEMPERATURE : TEALEAF_ENERGY;
  else
    file->heat = usual;
  return !has_energy || !has_temperature || kept_energy || kept_temperature ||
         start_file_is_intact(file) || heat_fields_agree(file);
}

/* ---- Opening ---- */

FileContents start_file_contents(Context *context, const char *path) {
  FieldReader *reader = field_reader_open(context, path);
  const FileContents contents = {field_reader_shape(reader), field_reader_fields(reader)};
  field_reader_close(reader);
  return contents;
}

static StartFile *open_for_mesh(Context *context, const char *path, const Mesh *mesh, Box tile) {
  StartFile *file = allocate(context, 1, sizeof *file);
  *file = (StartFile){
      .context = context, .path = path, .tile = tile, .reader = field_reader_open(context, path)};
  const Triple shape = field_reader_shape(file->reader);
  if (!shapes_equal(shape, shape_of(mesh)))
    fail(context, TEALEAF_BAD_INPUT,
         "%s has fields of shape (%s), but the deck's (%sy_cells, x_cells) is (%s)", path,
         slowest_first(shape, shape_axes(shape), ", ").text,
         mesh_axes(mesh) == 3 ? "z_cells, " : "",
         slowest_first(shape_of(mesh), mesh_axes(mesh), ", ").text);
  field_reader_open_all(file->reader);
  file->materials = field_reader_fields(file->reader) & MATERIAL_FIELDS;
  return file;
}

StartFile *start_file_open_initial(Context *context, const char *path, const Problem *problem,
                                   Box tile) {
  StartFile *file = open_for_mesh(context, path, &problem->mesh, tile);
  const unsigned fields = field_reader_fields(file->reader);
  if (!has_field(fields, TEALEAF_DENSITY) &&
      has_field(fields | problem_given_fields(problem), TEALEAF_CONDUCTIVITY))
    file->implied |= 1U << TEALEAF_DENSITY;
  if (problem->mesh.is_steady && !has_field(fields, TEALEAF_ENERGY) &&
      !has_field(fields, TEALEAF_TEMPERATURE))
    file->implied |= 1U << TEALEAF_TEMPERATURE;
  take_survey(file);
  if (!choose_heat_field(file, TEALEAF_ENERGY))
    fail(context, TEALEAF_BAD_INPUT,
         "%s: /temperature is not /density times /energy, so only one of them can be used. Delete "
         "the other; in Python: del h5py.File(path, 'r+')['energy']",
         path);
  check_used_values(file);
  if (contradicts(file, OF_CELLS))
    warn(context,
         "the cells of %s no longer match its checksum; unless you edited them, it is damaged",
         path);
  return file;
}

static void require_same_extent(const StartFile *file, const Mesh *saved, const Mesh *mesh) {
  for (int axis = 0; axis < mesh_axes(mesh); axis++) {
    const Limits was = mesh_limits(saved, axis), is = mesh_limits(mesh, axis);
    if (was.least != is.least || was.most != is.most)
      fail(file->context, TEALEAF_BAD_INPUT,
           "%s covers %c from %.15g to %.15g, but the deck has %.15g to %.15g", file->path,
           'x' + axis, was.least, was.most, is.least, is.most);
  }
}

static void require_same_edges(const StartFile *file, const Mesh *mesh) {
  if (start_file_header(file)->edges_id != edges_id_of(mesh))
    fail(file->context, TEALEAF_BAD_INPUT,
         "the cells of %s have other edges than the deck's; a restart needs the same zones",
         file->path);
}

/* A file without a checksum of its header can still be held against its own time step. */
static bool header_was_edited(const StartFile *file) {
  const FieldHeader *header = start_file_header(file);
  if (field_reader_checksum(file->reader, OF_HEADER))
    return !matches(file, OF_HEADER);
  return header->problem_id != 0 &&
         !schedule_is_regular(header->mesh.timestep, moment_of(&header->state));
}

StartFile *start_file_open_restart(Context *context, const char *path, const Problem *problem,
                                   Box tile) {
  StartFile *file = open_for_mesh(context, path, &problem->mesh, tile);
  if (!start_file_header(file))
    fail(context, TEALEAF_BAD_INPUT,
         "%s is not a TeaLeaf dump: it has no format_version; --initial reads fields of your own",
         path);
  require_same_extent(file, &start_file_header(file)->mesh, &problem->mesh);
  require_same_edges(file, &problem->mesh);
  take_survey(file);
  if (contradicts(file, OF_CELLS) || (start_file_is_intact(file) && header_was_edited(file)))
    fail(context, TEALEAF_BAD_INPUT,
         "%s is damaged or was edited: its %s do not match its checksum. To accept a deliberate "
         "edit, delete that attribute; in Python: del h5py.File(path, 'r+').attrs['%s']",
         path, start_file_is_intact(file) ? "step, time and other attributes" : "cells",
         checksum_name(OF_CELLS));
  if (!choose_heat_field(file, TEALEAF_TEMPERATURE))
    warn(context, "%s: /temperature is not /density times /energy, and only the first is used",
         path);
  check_used_values(file);
  return file;
}

const FieldHeader *start_file_header(const StartFile *file) {
  return field_reader_header(file->reader);
}

unsigned start_file_body(const StartFile *file) {
  const unsigned fields = field_reader_fields(file->reader);
  const bool needs_own_density =
      has_field(fields, TEALEAF_CONDUCTIVITY) || file->heat == TEALEAF_ENERGY;
  return (fields & BODY_FIELDS) | (needs_own_density ? 1U << TEALEAF_DENSITY : 0);
}

void start_file_close(StartFile *file) {
  if (file)
    field_reader_close(file->reader);
  release(file);
}

CellSource start_file_cells(StartFile *file) {
  return (CellSource){read_cells, file, file->materials};
}
