#include "src/base/memory.h"

#include <stdlib.h>

typedef struct Block {
  struct Block *older, **link; /* `link` points to what points here */
  void (*destructor)(void *block);
  const void *owner;
  max_align_t content[];
} Block;

static Block *header_of(void *block) { return (Block *)((char *)block - offsetof(Block, content)); }

void *allocate(Context *context, size_t count, size_t size) {
  double bytes = (double)count * (double)size;
  Block *block = bytes < (double)PTRDIFF_MAX ? calloc(1, sizeof *block + count * size) : NULL;
  if (!block)
    fail(context, TEALEAF_FAILED, "out of host memory: %.3g GB more were needed", 1e-9 * bytes);
  block->owner = context->owner;
  block->older = context->blocks;
  block->link = &context->blocks;
  if (block->older)
    block->older->link = &block->older;
  context->blocks = block;
  return block->content;
}

void on_release(void *block, void (*destructor)(void *block)) {
  header_of(block)->destructor = destructor;
}

void release(void *block) {
  if (!block)
    return;
  Block *header = header_of(block);
  *header->link = header->older;
  if (header->older)
    header->older->link = header->link;
  if (header->destructor)
    header->destructor(block);
  free(header);
}

void release_since(Context *context, const Block *mark) {
  while (context->blocks != mark) {
    Block *newest = context->blocks;
    context->blocks = newest->older;
    release(newest->content);
  }
}

const void *allocate_for(Context *context, const void *owner) {
  const void *before = context->owner;
  context->owner = owner;
  return before;
}

void release_all_of(Context *context, const void *owner) {
  for (Block *block = context->blocks, *older; block; block = older) {
    older = block->older;
    if (block->owner == owner)
      release(block->content);
  }
}
