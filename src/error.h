/* The one path that every error takes, and notes that do not end the run. */
#ifndef TEALEAF_SRC_ERROR_H
#define TEALEAF_SRC_ERROR_H

#include <stddef.h>

typedef enum {
  STATUS_DONE = 0,
  STATUS_NOT_VERIFIED = 1,
  STATUS_BAD_INPUT = 2,
  STATUS_RUN_FAILED = 3
} ExitStatus;

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* Ends the whole job with one message, whether one rank calls it, several or all. */
_Noreturn void fail(ExitStatus status, const char *format, ...) PRINTF_LIKE(2, 3);

/* The handler must not return. Without one, fail() prints its message and exits. */
typedef void (*FailureHandler)(ExitStatus status, const char *message);
void set_failure_handler(FailureHandler handler);

/* Writes the line that users see for an error. */
void print_failure(const char *message);

/* Every rank makes the same call; the handler decides who prints, and where. */
void note(const char *format, ...) PRINTF_LIKE(1, 2);
void warn(const char *format, ...) PRINTF_LIKE(1, 2);

typedef enum { NOTICE_NOTE, NOTICE_WARNING } NoticeKind;
typedef void (*NoticeHandler)(NoticeKind kind, const char *message);
void set_notice_handler(NoticeHandler handler);

/* calloc that fails the run, and so never returns NULL. */
void *allocate_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));

#endif
