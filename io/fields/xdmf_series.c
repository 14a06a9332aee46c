#include "io/fields/xdmf_series.h"

#include <stdlib.h>
#include <string.h>

#include "comms/ranks.h"
#include "io/fields/field_writer.h"
#include "io/fields/replacement.h"
#include "io/fields/shape.h"
#include "src/base/text.h"

#define STEP_MARK "      <Grid Name=\"step "
#define TIME_MARK "        <Time Value=\""

/* Takes the next character of UTF-8 from a text, or returns -1 if that is malformed. iconv() would
 * need a library of its own wherever GNU libiconv's header comes first, as it does under conda. */
static int take_character(const unsigned char **text) {
  static const int LEAST_OF_LENGTH[] = {0, 0, 0x80, 0x800, 0x10000};
  const int first = *(*text)++;
  if (first < 0x80)
    return first;
  const int length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
  int code = first & (0x7f >> length);
  for (int n = 1; n < length; n++) {
    if ((**text & 0xc0) != 0x80)
      return -1;
    code = code << 6 | (*(*text)++ & 0x3f);
  }
  return first >= 0xc0 && first < 0xf8 && code >= LEAST_OF_LENGTH[length] ? code : -1;
}

static bool xml_can_hold(int code) {
  return (code >= ' ' && code < 0xd800) || (code >= 0xe000 && code < 0xfffe) ||
         (code >= 0x10000 && code < 0x110000);
}

/* XDMF readers split a reference at its first colon, and trim spaces from it. */
static bool can_be_referred_to(const char *name) {
  for (const unsigned char *rest = (const unsigned char *)name; *rest;)
    if (!xml_can_hold(take_character(&rest)))
      return false;
  return !strchr(name, ':') && name[0] != ' ';
}

XdmfSeries xdmf_series_create(Context *context, const char *name, const FieldHeader *header) {
  XdmfSeries series = {.context = context,
                       .shape = shape_of(&header->mesh),
                       .fields = header->fields,
                       .has_outside = header->with_outside != NULL};
  series.stem = text_format(context, "%.*s", hdf5_stem_length(name), name);
  series.index = text_format(context, "%s.xmf", series.stem);
  if (!can_be_referred_to(basename(series.stem)))
    fail(context, TEALEAF_BAD_INPUT,
         "cannot name a series after '%s': XDMF allows no colon, control character or leading "
         "space in a file's name, which must be UTF-8 text",
         name);
  return series;
}

static char *frame_path(const XdmfSeries *series, int step) {
  return text_format(series->context, "%s.%05d.h5", series->stem, step);
}

int xdmf_series_step_of(const XdmfSeries *series, const char *path) {
  char *resolved = path_resolved(series->context, path),
       *prefix = text_format(series->context, "%s.", basename(series->stem));
  const char *name = basename(resolved);
  int step = -1;
  char *frame = read_number_after(&name, prefix, &step) ? frame_path(series, step) : NULL;
  const bool collides = frame && paths_collide(series->context, frame, path);
  release(frame);
  release(prefix);
  release(resolved);
  return collides ? step : -1;
}

static char *topology_line(const XdmfSeries *series) {
  const int axes = shape_axes(series->shape);
  Triple edges = series->shape;
  for (int axis = 0; axis < axes; axis++)
    edges.along[axis] += 1;
  return text_format(series->context,
                     "        <Topology TopologyType=\"%dDRectMesh\" Dimensions=\"%s\"/>\n", axes,
                     slowest_first(edges, axes, " ").text);
}

bool xdmf_series_resume(XdmfSeries *series, int step) {
  Context *context = series->context;
  FILE *index = fopen(series->index, "r");
  if (!index)
    return false;
  char *topology = topology_line(series);
  SeriesFrame frame = {0};
  for (char line[256]; fgets(line, sizeof line, index);) {
    const char *rest = line;
    read_number_after(&rest, STEP_MARK, &frame.step);
    if (strncmp(line, TIME_MARK, strlen(TIME_MARK)) == 0)
      frame.time = strtod(line + strlen(TIME_MARK), NULL);
    if (strcmp(line, topology) == 0 && frame.step <= step)
      frames_add(context, &series->frames, frame);
  }
  release(topology);
  fclose(index);
  return series->frames.count > 0;
}

static void print_escaped(FILE *stream, const char *text) {
  for (; *text; text++)
    if (strchr("<>&", *text))
      fprintf(stream, "&#%d;", *text);
    else
      fputc(*text, stream);
}

static void print_reference(FILE *stream, const char *path, const char *dataset,
                            const char *shape) {
  const bool is_bytes = strcmp(dataset, OUTSIDE_DATASET) == 0;
  fprintf(
      stream,
      "          <DataItem Dimensions=\"%s\" NumberType=\"%s\" Precision=\"%d\" Format=\"HDF\">",
      shape, is_bytes ? "UChar" : "Float", is_bytes ? 1 : 8);
  print_escaped(stream, basename(path));
  fprintf(stream, ":/%s</DataItem>\n", dataset);
}

static void print_attribute(FILE *stream, const XdmfSeries *series, const char *path,
                            const char *name, const char *dataset) {
  fprintf(stream, "        <Attribute Name=\"%s\" AttributeType=\"Scalar\" Center=\"Cell\">\n",
          name);
  print_reference(stream, path, dataset,
                  slowest_first(series->shape, shape_axes(series->shape), " ").text);
  fputs("        </Attribute>\n", stream);
}

/* The edges are listed, since ParaView puts a 2D mesh given by its spacing in the y-z plane. */
static void print_frame(FILE *stream, const XdmfSeries *series, SeriesFrame frame) {
  const int axes = shape_axes(series->shape);
  char *path = frame_path(series, frame.step), *topology = topology_line(series);
  fprintf(stream, STEP_MARK "%d\" GridType=\"Uniform\">\n" TIME_MARK "%.17g\"/>\n%s", frame.step,
          frame.time, topology);

  fprintf(stream, "        <Geometry GeometryType=\"%s\">\n", axes == 3 ? "VXVYVZ" : "VXVY");
  for (int axis = 0; axis < axes; axis++) {
    char edges[16];
    snprintf(edges, sizeof edges, "%d", series->shape.along[axis] + 1);
    print_reference(stream, path, edges_name(axis), edges);
  }
  fputs("        </Geometry>\n", stream);

  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(series->fields, field))
      print_attribute(stream, series, path, dataset_name(field), dataset_name(field));
  if (series->has_outside)
    print_attribute(stream, series, path, "vtkGhostType", OUTSIDE_DATASET);
  fputs("      </Grid>\n", stream);
  release(topology);
  release(path);
}

static void print_entry(FILE *stream, const void *content, int number) {
  const XdmfSeries *series = content;
  if (number == 0)
    fputs("<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n  <Domain>\n"
          "    <Grid Name=\"tealeaf\" GridType=\"Collection\" CollectionType=\"Temporal\">\n",
          stream);
  print_frame(stream, series, series->frames.at[number]);
}

static const GrowingForm INDEX_FORM = {print_entry, "    </Grid>\n  </Domain>\n</Xdmf>\n"};

void xdmf_series_add(XdmfSeries *series, Snapshot snapshot) {
  Context *context = snapshot.context;
  char *path = frame_path(series, snapshot.header.state.step);
  field_file_write(path, snapshot);
  release(path);
  if (context->ranks.rank == 0) {
    frames_add(context, &series->frames,
               (SeriesFrame){snapshot.header.state.step, snapshot.header.state.time});
    growing_file_publish(series->frames.index, series->index, INDEX_FORM, series,
                         series->frames.count);
  }
}
