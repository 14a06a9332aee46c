#include "io/log/log.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "comms/ranks.h"
#include "src/base/text.h"

static bool is_writer(const Log *output) { return output->context->ranks.rank == 0; }

static void print_notice(FILE *stream, Notice notice) {
  fprintf(stream, "%s: %s\n", notice.is_warning ? "Warning" : "Note", notice.message);
}

void log_notice(Log *output, Notice notice) {
  if (!is_writer(output))
    return;
  fflush(stdout);
  print_notice(stderr, notice);
  if (output->file && output->notices_are_released)
    print_notice(output->file, notice);
}

void log_release_notices(Log *output) {
  for (int n = 0; output->file && n < output->context->notice_count; n++)
    print_notice(output->file, output->context->notices[n]);
  output->notices_are_released = true;
}

void log_open_file(Log *output, const char *path) {
  output->path = path;
  const int error = !is_writer(output) || (output->file = fopen(path, "w")) ? 0 : errno;
  fail_if_rank_0_objects(
      output->context, error == ENOSPC || error == EDQUOT ? TEALEAF_FAILED : TEALEAF_BAD_INPUT,
      error ? text_format(output->context, "cannot write %s: %s", path, strerror(error)) : NULL);
}

void log_line(Log *output, int streams, const char *format, ...) {
  bool speaks = is_writer(output) && !output->quiet;
  FILE *targets[] = {streams & TO_FILE ? output->file : NULL,
                     speaks && streams & TO_SCREEN ? output->screen : NULL,
                     speaks && streams & TO_STDERR ? stderr : NULL};
  for (int n = 0; n < 3; n++)
    if (targets[n]) {
      va_list values;
      va_start(values, format);
      vfprintf(targets[n], format, values);
      va_end(values);
      fputc('\n', targets[n]);
    }
}

static void require_written(const Log *output, bool succeeded) {
  if (!succeeded)
    fail(output->context, TEALEAF_FAILED, "cannot write %s: %s", output->path, strerror(errno));
}

void log_flush(Log *output) {
  fflush(stdout);
  if (output->file)
    require_written(output, fflush(output->file) == 0 && !ferror(output->file));
}

void log_close_file(Log *output) {
  log_flush(output);
  FILE *file = output->file;
  output->file = NULL;
  if (file)
    require_written(output, fclose(file) == 0);
}
