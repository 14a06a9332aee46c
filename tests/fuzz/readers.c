/* libFuzzer's target: every text reader gets every input. A reader may refuse it, and nothing else.
 * A deck that is accepted must paint every cell, and must survive being written and read again. */
#include <sanitizer/allocator_interface.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "io/deck.h"
#include "io/deck_writer.h"
#include "io/known_answers.h"
#include "io/reference.h"

enum { MOST_BLOCKS = 1 << 16, SIDE = 8 };

static jmp_buf refusal;
static bool may_refuse;

/* A refusal ends the real program, so readers do not tidy up after one. These hooks let the target
 * do it for them, and leave real leaks for LeakSanitizer to find. */
static _Thread_local bool is_tracking;
static const volatile void *blocks[MOST_BLOCKS];
static int block_count;

static void remember(const volatile void *block, size_t size) {
  (void)size;
  if (is_tracking && block_count < MOST_BLOCKS)
    blocks[block_count++] = block;
}

static void forget(const volatile void *block) {
  for (int n = block_count - 1; is_tracking && n >= 0; n--)
    if (blocks[n] == block) {
      blocks[n] = blocks[--block_count];
      return;
    }
}

static void require(bool holds, const char *otherwise) {
  if (!holds) {
    fprintf(stderr, "%s\n", otherwise);
    abort();
  }
}

static void return_to_target(ExitStatus status, const char *message) {
  require(may_refuse && status == STATUS_BAD_INPUT && !strchr(message, '\n'), message);
  longjmp(refusal, 1);
}

static void ignore_notice(NoticeKind kind, const char *message) { (void)kind, (void)message; }

static void check_painting(const Problem *problem) {
  const Mesh *mesh = &problem->mesh;
  Box middle = {mesh->x_cells / 2, mesh->y_cells / 2, mesh->x_cells / 2 + 1, mesh->y_cells / 2 + 1};
  Box box = box_overlap(box_grown(middle, SIDE / 2 - 1), (Box){0, 0, mesh->x_cells, mesh->y_cells});
  double density[SIDE * SIDE] = {0}, temperature[SIDE * SIDE];
  CellSource cells = problem_cells(problem);
  cells.read(cells.self, box, density, temperature);
  for (int n = 0; n < SIDE * SIDE; n++)
    require((density[n] > 0) == (n < box_cells(box)), "the wrong cells were painted");
}

static void check_rereading(char *written, const char *expected_yaml) {
  Problem again =
      deck_read((Text){"written", written, strlen(written)}, (DeckOptions){.strict = 1});
  char *yaml = deck_as_yaml(&again);
  require(strcmp(yaml, expected_yaml) == 0, "a deck changed when it was written and read again");
  free(yaml);
  problem_destroy(&again);
}

static void read_deck(Text text) {
  Problem problem = deck_read(text, (DeckOptions){0});
  may_refuse = false;
  check_painting(&problem);

  char *yaml = deck_as_yaml(&problem), *block;
  size_t size;
  FILE *stream = open_memstream(&block, &size);
  deck_print(stream, &problem);
  fclose(stream);
  check_rereading(yaml, yaml);
  check_rereading(block, yaml);
  free(block);
  free(yaml);
  problem_destroy(&problem);
}

static void read_reference(Text text) { free(reference_read(text).steps); }
static void read_answers(Text text) { free(answers_read(text).rows); }

static void attempt(void (*read)(Text text), Text text) {
  block_count = 0;
  is_tracking = may_refuse = true;
  if (setjmp(refusal) == 0) {
    read(text);
    memset(blocks, 0, (size_t)block_count * sizeof *blocks);
    block_count = 0;
  }
  is_tracking = false;
  while (block_count > 0)
    free((void *)blocks[--block_count]);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  set_failure_handler(return_to_target);
  set_notice_handler(ignore_notice);
  require(__sanitizer_install_malloc_and_free_hooks(remember, forget), "no room for the hooks");
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Text text = {"fuzzed.yaml", allocate_zeroed(size + 1, 1), size};
  memcpy(text.bytes, data, size);
  attempt(read_deck, text);
  attempt(read_reference, text);
  attempt(read_answers, text);
  free(text.bytes);
  return 0;
}
