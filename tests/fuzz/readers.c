/* libFuzzer's target: every text reader gets every input. A reader may refuse it, and nothing else.
 * A deck that is accepted must paint every cell, and must survive being written and read again. */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "io/deck/deck.h"
#include "io/log/deck_writer.h"
#include "io/log/known_answers.h"
#include "io/log/reference.h"
#include "physics/brushes.h"
#include "src/base/memory.h"

/* In place of text_file.c, which needs MPI and files: any table's file holds the input itself. */
static Text input;

Text text_file_load(Context *context, const char *path, TextKind kind) {
  (void)kind;
  return (Text){context, path,
                memcpy(allocate(context, input.size + 1, 1), input.bytes, input.size), input.size};
}

static jmp_buf refusal;
static bool may_refuse;

static void require(bool holds, const char *otherwise) {
  if (!holds) {
    fprintf(stderr, "%s\n", otherwise);
    abort();
  }
}

static void return_to_target(Context *context) {
  require(may_refuse && context->status == TEALEAF_BAD_INPUT && !strchr(context->message, '\n'),
          context->message);
  longjmp(refusal, 1);
}

static void check_painting(const Problem *problem) {
  const Box mesh = mesh_cells(&problem->mesh);
  for (int n = 0; n < problem->state_count; n++) {
    const Brush brush = brush_of(&problem->mesh, &problem->states[n]);
    const Box painted = n == 0 ? mesh : box_overlap(brush.cells, mesh);
    require(memcmp(&brush.cells, &painted, sizeof painted) == 0, "the wrong cells are painted");
    require(brush.density > 0, "a state is not a material");
  }
}

static void check_rereading(Context *context, char *written, const char *expected_yaml) {
  Problem again = deck_read((Text){context, "written.yaml", written, strlen(written)},
                            (DeckOptions){.strict = 1});
  require(strcmp(deck_as_yaml(context, &again), expected_yaml) == 0,
          "a deck changed when it was written and read again");
}

static void read_deck(Text text) {
  input = text;
  Problem problem = deck_read(text, (DeckOptions){0});
  may_refuse = false;
  check_painting(&problem);

  char *yaml = deck_as_yaml(text.context, &problem), *block;
  size_t size;
  FILE *stream = open_memstream(&block, &size);
  deck_print(stream, &problem);
  fclose(stream);
  check_rereading(text.context, yaml, yaml);
  check_rereading(text.context, block, yaml);
  free(block);
}

static void read_reference(Text text) { reference_read(text); }
static void read_answers(Text text) { answers_read(text); }

/* What a reader holds outside its context when it refuses is left for LeakSanitizer to find. */
static void attempt(void (*read)(Text text), const uint8_t *data, size_t size) {
  static Context context;
  context = (Context){.ranks.size = 1, .unwind = return_to_target};
  may_refuse = true;
  if (setjmp(refusal) == 0)
    read(
        (Text){&context, "fuzzed.yaml", memcpy(allocate(&context, size + 1, 1), data, size), size});
  release_since(&context, NULL);
  forget_notices(&context);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  attempt(read_deck, data, size);
  attempt(read_reference, data, size);
  attempt(read_answers, data, size);
  return 0;
}
