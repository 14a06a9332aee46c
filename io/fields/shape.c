#include "io/fields/shape.h"

#include <stdio.h>

Triple place_in_box(Box box, int64_t number) {
  Triple place;
  for (int axis = 0; axis < AXES; axis++) {
    place.along[axis] = box.lo[axis] + (int)(number % box_side(box, axis));
    number /= box_side(box, axis);
  }
  return place;
}

static AxesText joined(Triple numbers, int first_axis, int last_axis, const char *separator) {
  AxesText list;
  const int direction = first_axis < last_axis ? 1 : -1;
  for (int axis = first_axis, length = 0; axis != last_axis + direction; axis += direction)
    length += snprintf(list.text + length, sizeof list.text - length, "%s%d",
                       length ? separator : "", numbers.along[axis]);
  return list;
}

AxesText slowest_first(Triple numbers, int axes, const char *separator) {
  return joined(numbers, axes == 3 ? Z : Y, X, separator);
}

AxesText shape_in_words(Triple shape) {
  return joined(shape, X, shape_axes(shape) == 3 ? Z : Y, " x ");
}
