#include "io/fields/frames.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/list.h"

void frames_add(Context *context, Frames *frames, SeriesFrame frame) {
  frames->context = context;
  if (!frames->index)
    frames->index = growing_file_create(context);
  LIST_APPEND(context, frames->at, frames->count, frame);
}

bool read_number_after(const char **text, const char *prefix, int *number) {
  const size_t length = strlen(prefix);
  if (strncmp(*text, prefix, length) != 0 || !isdigit((unsigned char)(*text)[length]))
    return false;
  char *end;
  const long value = strtol(*text + length, &end, 10);
  *number = value < INT_MAX ? (int)value : INT_MAX;
  *text = end;
  return true;
}
