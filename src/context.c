#include "src/context.h"

#include <stdarg.h>
#include <stdio.h>

#include "src/list.h"

#define FORMAT_MESSAGE(message, format)                                                            \
  char message[MESSAGE_BYTES];                                                                     \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  vsnprintf(message, sizeof message, format, arguments);                                           \
  va_end(arguments)

static void keep_first_failure(Context *context, TealeafStatus status, const char *message) {
  if (context->status != TEALEAF_OK)
    return;
  context->status = status;
  snprintf(context->message, sizeof context->message, "%s", message);
}

void fail(Context *context, TealeafStatus status, const char *format, ...) {
  FORMAT_MESSAGE(message, format);
  keep_first_failure(context, status, message);
  context->unwind(context);
  __builtin_unreachable();
}

void fail_soon(Context *context, const char *format, ...) {
  FORMAT_MESSAGE(message, format);
  keep_first_failure(context, TEALEAF_FAILED, message);
  if (context->ranks.size == 1)
    context->unwind(context);
}

static void add_notice(Context *context, bool is_warning, char *message) {
  if (context->is_muted)
    return;
  if (context->on_notice)
    context->on_notice(context, (Notice){is_warning, message});
  if (context->notice_count == MOST_NOTICES)
    return;
  Notice kept = {is_warning, allocate_or_fail_soon(context, strlen(message) + 1, 1)};
  if (!kept.message)
    return;
  memcpy(kept.message, message, strlen(message));
  LIST_APPEND_OR_FAIL_SOON(context, context->notices, context->notice_count, kept);
}

void note(Context *context, const char *format, ...) {
  FORMAT_MESSAGE(message, format);
  add_notice(context, false, message);
}

void warn(Context *context, const char *format, ...) {
  FORMAT_MESSAGE(message, format);
  add_notice(context, true, message);
}
