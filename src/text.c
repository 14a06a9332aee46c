#include "src/text.h"

#include <stdarg.h>
#include <stdio.h>

char *text_format(const char *format, ...) {
  char *text;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0)
    fail(STATUS_RUN_FAILED, "out of host memory");
  return text;
}

uint64_t text_hash(uint64_t hash, const char *text) {
  for (; *text; text++)
    hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
  return hash;
}
