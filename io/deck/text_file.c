#include "io/deck/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "comms/ranks.h"
#include "src/base/text.h"

/* Returns NULL, or why it could not. */
static char *read_file(Text *text, TextKind kind) {
  /* A pipe has no size to ask for. Pages that are never touched cost nothing. */
  size_t most_bytes = kind.most_mebibytes << 20;
  text->bytes = allocate(text->context, most_bytes + 2, 1);
  FILE *file = fopen(text->name, "rb");
  text->size = file ? fread(text->bytes, 1, most_bytes + 1, file) : 0;
  const int error = !file || ferror(file) ? errno : 0;
  if (file)
    fclose(file);
  if (error)
    return text_format(text->context, "cannot read %s %s: %s", kind.role, text->name,
                       strerror(error));
  if (text->size > most_bytes && !kind.may_be_cut)
    return text_format(text->context, "%s %s is larger than the limit of %zu MiB", kind.role,
                       text->name, kind.most_mebibytes);
  return NULL;
}

Text text_file_load(Context *context, const char *path, TextKind kind) {
  Text text = {context, path, NULL, 0};
  fail_if_rank_0_objects(context, TEALEAF_BAD_INPUT,
                         context->ranks.rank == 0 ? read_file(&text, kind) : NULL);
  ranks_broadcast(context, &text.size, sizeof text.size, 0);
  if (!text.bytes)
    text.bytes = allocate(context, text.size + 1, 1);
  ranks_broadcast(context, text.bytes, text.size, 0);
  return text;
}
