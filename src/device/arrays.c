/* An array crosses to the device as it lies, a piece at a time, and a kernel there sets its rows
 * apart. Where the host is itself the device, the kernel works on the array. */
#include "src/device/arrays.h"

#include "src/base/bands.h"
#include "src/base/memory.h"
#include "src/base/parallel_copy.h"

enum { TRANSIT_CELLS = TRANSIT_BYTES / sizeof(double) };

/* With fewer, pinning takes longer than it saves. */
enum { LEAST_PINNED_PIECES = 4 };

typedef struct {
  const Grid *grid;
  double *field;
  Box box;
  double *array;
  bool uploads;
  double *pinned[2]; /* NULL if the bus uses the array itself */
} Crossing;

/* Empty before the first, and after the last. */
static Box piece_at(const Crossing *crossing, int number) {
  const bool exists = number >= 0 && number < piece_count(crossing->box, TRANSIT_CELLS);
  return exists ? piece_of(crossing->box, TRANSIT_CELLS, number) : (Box){{0}, {0}};
}

static double *part_of_array(const Crossing *crossing, Box piece) {
  return crossing->array + index_in(frame_of(crossing->box), piece.lo[X], piece.lo[Y], piece.lo[Z]);
}

static size_t bytes_of(Box piece) { return box_cells(piece) * sizeof(double); }

/* Between the field and memory of the device's that holds just the piece. */
static void reframe_piece(const Crossing *crossing, Box piece, double *packed) {
  const bool uploads = crossing->uploads;
  const int swap = crossing->grid->swap;
  const Frame field = crossing->grid->parameters.frame, from = uploads ? frame_of(piece) : field;
  const Parameters parameters = {.frame = uploads ? field : frame_of(piece),
                                 .box = uploads ? box_swapped(piece, swap) : piece};
  const Frame swapped = {from.origin, stride_along(from, axis_swapped(Y, swap)),
                         stride_along(from, axis_swapped(Z, swap))};
  device_launch(crossing->grid->context,
                LAUNCH_WITH(parameters, reframe, 0, .from = uploads ? packed : crossing->field,
                            .from_frame = swapped, .from_step = stride_along(from, swap),
                            .to = uploads ? crossing->field : packed));
}

/* The bus reaches its speed only from pinned memory, of which there are two blocks. While one is on
 * the bus, threads put the next piece in the other, or take the one before out of it. */
static void start_beside(const Crossing *crossing, int number, ParallelCopy *copy) {
  const Box piece = piece_at(crossing, crossing->uploads ? number + 1 : number - 1);
  if (box_is_empty(piece))
    return;
  double *part = part_of_array(crossing, piece), *block = crossing->pinned[(number + 1) % 2];
  parallel_copy_start(copy, crossing->uploads ? block : part, crossing->uploads ? part : block,
                      bytes_of(piece));
}

/* The model's own calls only record a fault, which the next launch or wait reports. */
static void use_bus(const Crossing *crossing, int number) {
  Device *device = crossing->grid->context->device;
  Backend *backend = &device->backend;
  const Box piece = piece_at(crossing, number);
  if (box_is_empty(piece))
    return;
  double *memory =
      *crossing->pinned ? crossing->pinned[number % 2] : part_of_array(crossing, piece);
  if (crossing->uploads)
    backend->model->upload(backend, device->transit, 0, memory, bytes_of(piece));
  else
    backend->model->download(backend, memory, device->transit, 0, bytes_of(piece));
}

static void move_piece(const Crossing *crossing, int number) {
  double *transit = crossing->grid->context->device->transit;
  if (!crossing->uploads)
    reframe_piece(crossing, piece_at(crossing, number), transit);
  device_wait(crossing->grid->context);
  ParallelCopy copy = {0};
  if (*crossing->pinned)
    start_beside(crossing, number, &copy);
  use_bus(crossing, number);
  parallel_copy_finish(&copy);
  if (crossing->uploads)
    reframe_piece(crossing, piece_at(crossing, number), transit);
}

static void move_array(Crossing *crossing) {
  Context *context = crossing->grid->context;
  const Device *device = context->device;
  const struct Block *mark = context->blocks;
  const int count = piece_count(crossing->box, TRANSIT_CELLS);
  const bool pins = device->transit && device->backend.model->pin && count >= LEAST_PINNED_PIECES &&
                    copier_count() > 1;
  for (int n = 0; pins && n < 2; n++)
    crossing->pinned[n] = device_allocate_staging(context, TRANSIT_BYTES);
  if (!device->transit)
    reframe_piece(crossing, crossing->box, crossing->array);
  else
    for (int number = -pins; number < count + pins; number++)
      move_piece(crossing, number);
  device_wait(context);
  release_since(context, mark);
}

void field_upload(const Grid *grid, double *field, Box box, const double *values) {
  move_array(&(Crossing){grid, field, box, (double *)values, .uploads = true});
}

void field_download(const Grid *grid, const double *field, Box box, double *values) {
  move_array(&(Crossing){grid, (double *)field, box, values, .uploads = false});
}

void field_from_array(const Grid *grid, double *field, Box box, double *on_device) {
  reframe_piece(&(Crossing){grid, field, .uploads = true}, box, on_device);
}

_Static_assert((int)TEALEAF_BYTES == OF_BYTES && (int)TEALEAF_INT64 == OF_INT64,
               "kernels number types as the header does");

/* It crosses to the device in its own type, which is usually smaller. */
void field_convert(const Grid *grid, double *field, Box box, const TealeafArray *array) {
  static const size_t SIZES[] = {sizeof(double), sizeof(float), 1, sizeof(int32_t),
                                 sizeof(int64_t)};
  Context *context = grid->context;
  if (box_is_empty(box) || (array->type == TEALEAF_DOUBLES && !array->is_on_gpu)) {
    field_upload(grid, field, box, array->values);
    return;
  }
  const Frame packed = frame_of(box);
  Index strides[AXES], origin = 0;
  for (int axis = 0; axis < AXES; axis++) {
    strides[axis] = array->is_on_gpu ? array->strides[axis] : stride_along(packed, axis);
    origin -= box.lo[axis] * strides[axis];
  }
  Buffer copy = context->device->transit && !array->is_on_gpu
                    ? device_copy_of(context, array->values, box_cells(box) * SIZES[array->type])
                    : NULL;
  const Frame from = {origin, strides[axis_swapped(Y, grid->swap)],
                      strides[axis_swapped(Z, grid->swap)]};
  launch_over(context,
              LAUNCH(grid, convert_array, 0, .from = copy ? copy : array->values,
                     .type = array->type, .from_frame = from, .from_step = strides[grid->swap],
                     .to = field),
              box_swapped(box, grid->swap));
  device_wait(context);
  device_release(context, copy);
}
