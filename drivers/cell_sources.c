#include "drivers/cell_sources.h"

#include <unistd.h>

#include "comms/ranks.h"

enum { DENSITY = 1 << TEALEAF_DENSITY, TEMPERATURE = 1 << TEALEAF_TEMPERATURE };

static void note_each(Context *context, unsigned fields, const char *what, const char *path) {
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(fields, field))
      note(context, "the %s in %s %s", dataset_name(field), path, what);
}

/* The deck paints its materials, and a density, wherever the file gives none. */
static void fill_in_from_deck(Context *context, CellSources *sources, unsigned in_file,
                              const char *path) {
  const unsigned materials = problem_materials(sources->problem);
  sources->imported = in_file;
  sources->painted = (materials | DENSITY) & ~in_file;
  note_each(context, materials & in_file, "is used, and not the deck's", path);
}

/* An unedited dump's materials came from an earlier deck, so this deck's replace them. */
static void start_from_initial(Context *context, CellSources *sources, Box tile) {
  const Problem *problem = sources->problem;
  const char *path = problem->initial_file;
  StartFile *file = start_file_open_initial(context, path, problem, tile);
  unsigned in_file = start_file_body(file);
  if (start_file_is_intact(file) && problem_materials(problem)) {
    const unsigned outdated = in_file & MATERIAL_FIELDS & ~start_file_header(file)->imported;
    note_each(context, outdated, "gives way to the deck's states", path);
    in_file &= ~outdated;
  }
  sources->initial = (FilePart){file, in_file | TEMPERATURE};
  fill_in_from_deck(context, sources, in_file, path);
}

static bool can_be_read(Context *context, const char *path) {
  return !ranks_any(context, !path || access(path, R_OK) != 0);
}

/* The density and materials are read again from their first source, so that edits to it apply. */
static void start_from_checkpoint(Context *context, CellSources *sources, Box tile,
                                  bool follows_deck) {
  const Problem *problem = sources->problem;
  FilePart *checkpoint = &sources->checkpoint;
  const FieldHeader *header = start_file_header(checkpoint->file);
  const unsigned body = start_file_body(checkpoint->file);
  const bool is_intact = start_file_is_intact(checkpoint->file);
  checkpoint->fields = TEMPERATURE;
  if (is_intact && header->imported && can_be_read(context, problem->initial_file)) {
    start_from_initial(context, sources, tile);
    sources->initial.fields &= ~TEMPERATURE;
  } else if (follows_deck || !problem_has_cells(problem)) {
    checkpoint->fields |= body;
    sources->imported = header->imported;
  } else {
    /* Fields that no deck accounts for may have been edited or added by hand. */
    const unsigned kept = is_intact || header->problem_id != 0 ? body & header->imported : body;
    checkpoint->fields |= kept;
    fill_in_from_deck(context, sources, kept, problem->restart_file);
  }
}

CellSources cell_sources_open(Context *context, const Problem *problem, Box tile,
                              StartFile *checkpoint, bool follows_deck) {
  CellSources sources = {.problem = problem, .tile = tile, .checkpoint.file = checkpoint};
  if (checkpoint)
    start_from_checkpoint(context, &sources, tile, follows_deck);
  else if (problem->initial_file)
    start_from_initial(context, &sources, tile);
  else
    sources.painted = DENSITY | TEMPERATURE | problem_materials(problem);
  return sources;
}

static unsigned read_fields(const CellSources *sources) {
  return sources->initial.fields | sources->checkpoint.fields;
}

unsigned cell_sources_materials(const CellSources *sources) {
  return (sources->painted | read_fields(sources)) & MATERIAL_FIELDS;
}

static bool only_reciprocal_is_kept(const CellSources *sources) {
  return read_fields(sources) & DENSITY && !cell_sources_materials(sources) &&
         sources->problem->mesh.conductivity == CONDUCTIVITY_RECIPROCAL_DENSITY;
}

static void read_files(void *self, TealeafBox band, double *const *fields) {
  const CellSources *sources = self;
  const FilePart *parts[] = {&sources->initial, &sources->checkpoint};
  for (int n = 0; n < 2; n++)
    if (parts[n]->file)
      cells_read_some(start_file_cells(parts[n]->file), parts[n]->fields, box_from(band), fields);
  if (sources->density)
    exact_density_record(sources->density, box_from(band), fields[TEALEAF_DENSITY]);
}

void cell_sources_start(CellSources *sources, Job *job) {
  if (only_reciprocal_is_kept(sources))
    sources->density = exact_density_create(&job->context, sources->tile);
  if (read_fields(sources))
    tealeaf_give_some_by(job->run, read_files, sources, read_fields(sources));
  job_check(job, tealeaf_start(job->run));
  start_file_close(sources->initial.file);
  start_file_close(sources->checkpoint.file);
}

void cell_sources_read(const CellSources *sources, Job *job, TealeafField field, Box box,
                       double *values) {
  job_check(job, tealeaf_read(job->run, field, box_for_caller(box), values));
  if (field == TEALEAF_DENSITY && sources->density)
    exact_density_restore(sources->density, box, values);
}
