#include "io/fields/growing_file.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "io/fields/replacement.h"
#include "src/base/text.h"

typedef struct {
  char path[PATH_MAX + NAME_MAX]; /* empty until it is needed */
  int items;
  long ending_at;
} Copy;

struct GrowingFile {
  Context *context;
  Copy copies[2];
  int turn;
};

static void remove_copies(void *block) {
  const GrowingFile *file = block;
  for (int n = 0; n < 2; n++)
    unlink(file->copies[n].path);
}

GrowingFile *growing_file_create(Context *context) {
  GrowingFile *file = allocate(context, 1, sizeof *file);
  file->context = context;
  on_release(file, remove_copies);
  return file;
}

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
  Replacement replacement = replacement_of(file->context, path, this_author());
  file->turn = !file->turn;
  Copy *copy = &file->copies[file->turn];
  if (!*copy->path) {
    char *purpose = text_format(file->context, "%s/%d", replacement.target, file->turn);
    char *partial = partial_path(file->context, replacement.folder, this_author(), purpose);
    snprintf(copy->path, sizeof copy->path, "%s", partial);
    release(partial);
    release(purpose);
  }
  /* Where there are no hard links the copy itself goes, and the next one starts afresh. */
  if (!catch_up(copy, form, content, items) || (link(copy->path, replacement.partial) != 0 &&
                                                rename(copy->path, replacement.partial) != 0)) {
    const char *reason = strerror(errno);
    remove_copies(file);
    replacement_fail(&replacement, reason);
  }
  replacement_commit(&replacement);
  replacement_destroy(&replacement);
}
