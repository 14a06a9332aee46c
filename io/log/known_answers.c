#include "io/log/known_answers.h"

#include "io/deck/deck.h"
#include "src/list.h"

static char PIPE_DECK[] =
    "*tea\n"
    "state 1 density=100 energy=0.0001\n"
    "state 2 density=0.1 energy=25  geometry=rectangle xmin=0 xmax=1  ymin=1 ymax=2\n"
    "state 3 density=0.1 energy=0.1 geometry=rectangle xmin=1 xmax=6  ymin=1 ymax=2\n"
    "state 4 density=0.1 energy=0.1 geometry=rectangle xmin=5 xmax=6  ymin=1 ymax=8\n"
    "state 5 density=0.1 energy=0.1 geometry=rectangle xmin=5 xmax=10 ymin=7 ymax=8\n"
    "xmax=10 ymax=10 x_cells=10 y_cells=10 initial_timestep=0.004 end_step=10\n"
    "tl_use_cg tl_eps=1e-15 tl_max_iters=10000 test_problem=1\n"
    "*endtea\n";

static KnownAnswer PIPE_ANSWERS[] = {
    /* From the tea_bm_*.out files that UK-MAC/TeaLeaf_ref publishes. */
    {10, 10, 10, 157.55084183279294},
    {250, 250, 10, 106.27221178646569},
    {500, 500, 10, 99.955877498324000},
    {1000, 1000, 10, 97.277332050749976},
    {4000, 4000, 10, 95.462351583362249},
    {8000, 8000, 10, 95.174738768320850},

    /* From the tea.problems file that UoB-HPC/TeaLeaf publishes. */
    {64, 64, 1, 108.4697720003111},
    {512, 512, 20, 103.4697091898282},
    {1000, 1000, 2, 91.61051549004094},
    {1000, 1000, 4, 93.48844542172745},
    {1024, 1024, 20, 101.2100932683400},
    {2000, 2000, 2, 90.10618606381739},
    {2000, 2000, 4, 92.13313338102208},
    {2000, 2000, 10, 96.05026999605091},
    {4000, 4000, 2, 89.44258537125111},
    {4000, 4000, 4, 91.50788514428132},
    {4096, 4096, 1, 87.89826115915487},
    {8000, 8000, 2, 89.13203173864531},
    {8000, 8000, 4, 91.20746325516782},
};

Text test_problem_1(Context *context) {
  return (Text){context, "test problem 1", PIPE_DECK, sizeof PIPE_DECK - 1};
}

static bool same_state(const State *a, const State *b) {
  return a->density == b->density && a->energy == b->energy && a->geometry == b->geometry &&
         a->xmin == b->xmin && a->xmax == b->xmax && a->ymin == b->ymin && a->ymax == b->ymax &&
         a->radius == b->radius;
}

static bool same_physics(const Problem *first, const Problem *second) {
  const Mesh *a = &first->mesh, *b = &second->mesh;
  bool same = a->xmin == b->xmin && a->xmax == b->xmax && a->ymin == b->ymin &&
              a->ymax == b->ymax && a->timestep == b->timestep &&
              a->conductivity == b->conductivity && first->state_count == second->state_count;
  for (int n = 0; same && n < first->state_count; n++)
    same = same_state(&first->states[n], &second->states[n]);
  return same;
}

AnswerTable published_answers(Context *context, const Problem *problem) {
  Problem pipe = deck_read(test_problem_1(context), (DeckOptions){0});
  bool is_pipe = same_physics(problem, &pipe);
  release(pipe.states);
  return (AnswerTable){PIPE_ANSWERS,
                       is_pipe ? (int)(sizeof PIPE_ANSWERS / sizeof(KnownAnswer)) : 0};
}

AnswerTable answers_read(Text text) {
  AnswerTable table = {0};
  Lines lines = lines_open(text);
  for (char *line; (line = lines_next(&lines));) {
    remove_comment(line);
    char *words[5];
    int count = split_words(line, words, 5);
    if (count == 0)
      continue;
    if (count != 4)
      fail_at(lines.place, "expected four numbers with spaces between: x_cells y_cells steps U");
    KnownAnswer row;
    row.x_cells = require_integer(lines.place, "x_cells", words[0], 1, MOST_CELLS_ON_A_SIDE);
    row.y_cells = require_integer(lines.place, "y_cells", words[1], 1, MOST_CELLS_ON_A_SIDE);
    row.steps = require_integer(lines.place, "steps", words[2], 1, INT_MAX);
    row.u = require_real(lines.place, "U", words[3]);
    LIST_APPEND(text.context, table.rows, table.count, row);
  }
  lines_close(&lines);
  return table;
}

const KnownAnswer *answers_find(AnswerTable table, const Mesh *mesh, int steps) {
  for (int n = table.count - 1; n >= 0; n--) {
    const KnownAnswer *row = &table.rows[n];
    if (row->x_cells == mesh->x_cells && row->y_cells == mesh->y_cells && row->steps == steps)
      return row;
  }
  return NULL;
}
