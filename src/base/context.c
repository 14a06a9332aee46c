#include "src/base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/clock.h"

#define FORMAT_MESSAGE(message, format)                                                            \
  char message[MESSAGE_BYTES];                                                                     \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  vsnprintf(message, sizeof message, format, arguments);                                           \
  va_end(arguments)

void fail(Context *context, TealeafStatus status, const char *format, ...) {
  FORMAT_MESSAGE(message, format);
  if (context->status == TEALEAF_OK) {
    context->status = status;
    snprintf(context->message, sizeof context->message, "%s", message);
  }
  context->unwind(context);
  __builtin_unreachable();
}

static const double SECONDS_BETWEEN_ASKING = 0.1;

void allow_interruption(Context *context) {
  if (context->interruption.should_stop)
    context->interruption.next_time = seconds_now() + SECONDS_BETWEEN_ASKING;
}

void forbid_interruption(Context *context) { context->interruption.next_time = 0; }

bool wants_interruption(Context *context) {
  const Interruption *asking = &context->interruption;
  if (asking->next_time == 0 || seconds_now() < asking->next_time)
    return false;
  allow_interruption(context);
  return asking->should_stop(asking->user);
}

static void add_notice(Context *context, bool is_warning, char *message) {
  if (context->is_muted)
    return;
  if (context->on_notice)
    context->on_notice(context, (Notice){is_warning, message});
  if (context->notice_count == MOST_NOTICES)
    return;
  const Notice kept = {is_warning, strdup(message)};
  if (!kept.message)
    fail(context, TEALEAF_FAILED, "out of host memory");
  context->notices[context->notice_count++] = kept;
}

void forget_notices(Context *context) {
  for (; context->notice_count > 0; context->notice_count--)
    free(context->notices[context->notice_count - 1].message);
}

void note(Context *context, const char *format, ...) {
  FORMAT_MESSAGE(message, format);
  add_notice(context, false, message);
}

void warn(Context *context, const char *format, ...) {
  FORMAT_MESSAGE(message, format);
  add_notice(context, true, message);
}
