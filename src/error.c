#include "src/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_BYTES = 8192 };

static void print_notice(NoticeKind kind, const char *message) {
  fprintf(stderr, "%s: %s\n", kind == NOTICE_WARNING ? "Warning" : "Note", message);
}

static FailureHandler failure_handler;
static NoticeHandler notice_handler = print_notice;

void set_failure_handler(FailureHandler handler) { failure_handler = handler; }

void set_notice_handler(NoticeHandler handler) { notice_handler = handler; }

void print_failure(const char *message) { fprintf(stderr, "tealeaf: error: %s\n", message); }

#define FORMAT_MESSAGE(message, format)                                                            \
  char message[MESSAGE_BYTES];                                                                     \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  vsnprintf(message, sizeof message, format, arguments);                                           \
  va_end(arguments)

void fail(ExitStatus status, const char *format, ...) {
  FORMAT_MESSAGE(message, format);
  fflush(NULL);
  if (failure_handler)
    failure_handler(status, message);
  print_failure(message);
  exit((int)status);
}

void note(const char *format, ...) {
  FORMAT_MESSAGE(message, format);
  notice_handler(NOTICE_NOTE, message);
}

void warn(const char *format, ...) {
  FORMAT_MESSAGE(message, format);
  notice_handler(NOTICE_WARNING, message);
}

void *allocate_zeroed(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory)
    fail(STATUS_RUN_FAILED, "out of host memory: %.3g GB more were needed",
         1e-9 * (double)count * (double)size);
  return memory;
}
