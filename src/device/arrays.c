/* An array crosses to the device as it lies, and a kernel there sets its rows apart. So the host
 * makes no copy, and where it is itself the device, all its threads move the cells. */
#include "src/device/arrays.h"

#include "src/base/bands.h"

enum { TRANSIT_CELLS = TRANSIT_BYTES / sizeof(double) };

static void copy_box(Context *context, Box box, double *to, Frame to_frame, const double *from,
                     Frame from_frame) {
  const Parameters parameters = {.frame = to_frame, .box = box};
  device_launch(context, LAUNCH_WITH(parameters, reframe, 0, .from = from, .from_frame = from_frame,
                                     .to = to));
}

static Index offset_of(Box piece, Box box) {
  return index_in(frame_of(box), piece.lo[X], piece.lo[Y], piece.lo[Z]);
}

void field_upload(const Grid *grid, double *field, Box box, const double *values) {
  Context *context = grid->context;
  double *transit = context->device->transit;
  if (!transit) {
    copy_box(context, box, field, grid->parameters.frame, values, frame_of(box));
    device_wait(context);
    return;
  }
  for (int number = 0; number < piece_count(box, TRANSIT_CELLS); number++) {
    const Box piece = piece_of(box, TRANSIT_CELLS, number);
    device_upload(context, transit, 0, values + offset_of(piece, box),
                  box_cells(piece) * sizeof *values);
    copy_box(context, piece, field, grid->parameters.frame, transit, frame_of(piece));
  }
}

void field_download(const Grid *grid, const double *field, Box box, double *values) {
  Context *context = grid->context;
  double *transit = context->device->transit;
  if (!transit) {
    copy_box(context, box, values, frame_of(box), field, grid->parameters.frame);
    device_wait(context);
    return;
  }
  for (int number = 0; number < piece_count(box, TRANSIT_CELLS); number++) {
    const Box piece = piece_of(box, TRANSIT_CELLS, number);
    copy_box(context, piece, transit, frame_of(piece), field, grid->parameters.frame);
    device_download(context, values + offset_of(piece, box), transit, 0,
                    box_cells(piece) * sizeof *values);
  }
}
