#include "src/base/text.h"

#include <stdarg.h>
#include <stdio.h>

char *text_format(Context *context, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = allocate(context, bytes, 1);
  va_start(arguments, format);
  vsnprintf(text, bytes, format, arguments);
  va_end(arguments);
  return text;
}

uint64_t text_hash(uint64_t hash, const char *text) {
  for (; *text; text++)
    hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
  return hash;
}
