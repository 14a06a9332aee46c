#include "io/growing_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/replacement.h"
#include "src/text.h"

typedef struct GrowingCopy Copy;

static bool catch_up(Copy *copy, GrowingForm form, const void *content, int items) {
  FILE *stream = copy->items > 0 ? fopen(copy->path, "r+") : NULL;
  if (!stream) {
    copy->items = 0;
    copy->ending_at = 0;
    unlink(copy->path);
    if (!(stream = fopen(copy->path, "wx")))
      return false;
  }
  bool is_written = fseek(stream, copy->ending_at, SEEK_SET) == 0;
  for (; copy->items < items; copy->items++)
    form.print_item(stream, content, copy->items);
  copy->ending_at = ftell(stream);
  fputs(form.ending, stream);
  is_written = is_written && !ferror(stream);
  return fclose(stream) == 0 && is_written;
}

void growing_file_publish(GrowingFile *file, const char *path, GrowingForm form,
                          const void *content, int items) {
  Replacement replacement = replacement_of(path, this_author());
  file->turn = !file->turn;
  Copy *copy = &file->copies[file->turn];
  if (!copy->path) {
    char *purpose = text_format("%s/%d", replacement.target, file->turn);
    copy->path = partial_path(replacement.folder, this_author(), purpose);
    free(purpose);
  }
  /* Where there are no hard links the copy itself goes, and the next one starts afresh. */
  if (!catch_up(copy, form, content, items) || (link(copy->path, replacement.partial) != 0 &&
                                                rename(copy->path, replacement.partial) != 0)) {
    const char *reason = strerror(errno);
    growing_file_destroy(file);
    replacement_fail(&replacement, reason);
  }
  replacement_commit(&replacement);
  replacement_destroy(&replacement);
}

void growing_file_destroy(GrowingFile *file) {
  for (int n = 0; n < 2; n++) {
    if (file->copies[n].path)
      unlink(file->copies[n].path);
    free(file->copies[n].path);
  }
  *file = (GrowingFile){0};
}
