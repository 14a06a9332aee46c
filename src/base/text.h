/* Strings built at run time. */
#ifndef TEALEAF_SRC_BASE_TEXT_H
#define TEALEAF_SRC_BASE_TEXT_H

#include <stdint.h>

#include "src/base/memory.h"

/* sprintf into new memory, which the caller may release. */
char *text_format(Context *context, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((returns_nonnull));

/* The FNV-1a hash of a string. Pass TEXT_HASH_START, or the hash of the text that came before. */
#define TEXT_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t text_hash(uint64_t hash, const char *text);

#endif
