#include "io/log.h"

#include <errno.h>
#include <stdarg.h>

#include "src/list.h"
#include "src/text.h"

enum { MOST_NOTICES_KEPT = 1000 };

static struct {
  bool is_writer, quiet, notices_are_released;
  const char *path;
  FILE *file;
  Notice *notices;
  int notice_count;
} state;

static void print_notice(FILE *stream, NoticeKind kind, const char *message) {
  fprintf(stream, "%s: %s\n", kind == NOTICE_WARNING ? "Warning" : "Note", message);
}

static void take_notice(NoticeKind kind, const char *message) {
  if (!state.is_writer)
    return;
  fflush(stdout);
  print_notice(stderr, kind, message);
  if (state.file && state.notices_are_released)
    print_notice(state.file, kind, message);
  if (state.notice_count < MOST_NOTICES_KEPT) {
    Notice kept = {kind, text_format("%s", message)};
    LIST_APPEND(state.notices, state.notice_count, kept);
  }
}

void log_start(bool is_writer, bool quiet) {
  state.is_writer = is_writer;
  state.quiet = quiet;
  set_notice_handler(take_notice);
}

bool log_open_file(const char *path) {
  state.path = path;
  return !state.is_writer || (state.file = fopen(path, "w"));
}

FILE *log_file(void) { return state.file; }

void log_line(int streams, const char *format, ...) {
  bool speaks = state.is_writer && !state.quiet;
  FILE *targets[] = {streams & TO_FILE ? state.file : NULL,
                     speaks && streams & TO_SCREEN ? stdout : NULL,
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

void log_release_notices(void) {
  for (int n = 0; n < state.notice_count; n++)
    print_notice(state.file, state.notices[n].kind, state.notices[n].message);
  state.notices_are_released = true;
}

const Notice *log_notices(int *count) {
  *count = state.notice_count;
  return state.notices;
}

static void require_written(bool succeeded) {
  if (!succeeded)
    fail(STATUS_RUN_FAILED, "cannot write %s: %s", state.path, strerror(errno));
}

void log_flush(void) {
  fflush(stdout);
  if (state.file)
    require_written(fflush(state.file) == 0 && !ferror(state.file));
}

void log_close_file(void) {
  log_flush();
  FILE *file = state.file;
  state.file = NULL;
  if (file)
    require_written(fclose(file) == 0);
}
