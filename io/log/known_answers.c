#include "io/log/known_answers.h"

#include "io/deck/deck.h"
#include "src/base/list.h"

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
    {10, 10, 0, 10, 157.55084183279294},
    {250, 250, 0, 10, 106.27221178646569},
    {500, 500, 0, 10, 99.955877498324000},
    {1000, 1000, 0, 10, 97.277332050749976},
    {4000, 4000, 0, 10, 95.462351583362249},
    {8000, 8000, 0, 10, 95.174738768320850},

    /* From the tea.problems file that UoB-HPC/TeaLeaf publishes. */
    {64, 64, 0, 1, 108.4697720003111},
    {512, 512, 0, 20, 103.4697091898282},
    {1000, 1000, 0, 2, 91.61051549004094},
    {1000, 1000, 0, 4, 93.48844542172745},
    {1024, 1024, 0, 20, 101.2100932683400},
    {2000, 2000, 0, 2, 90.10618606381739},
    {2000, 2000, 0, 4, 92.13313338102208},
    {2000, 2000, 0, 10, 96.05026999605091},
    {4000, 4000, 0, 2, 89.44258537125111},
    {4000, 4000, 0, 4, 91.50788514428132},
    {4096, 4096, 0, 1, 87.89826115915487},
    {8000, 8000, 0, 2, 89.13203173864531},
    {8000, 8000, 0, 4, 91.20746325516782},

    /* What SPEChpc 2021 expects of its tiny and small cases, in the logs of RRZE-HPC/PMBS23-AD. */
    {8192, 8192, 0, 5, 92.00337173020409},
    {16384, 16384, 0, 15, 97.37550790531344},
};

static char DUCT_DECK[] =
    "*tea\n"
    "state 1 density=100 energy=0.0001\n"
    "state 2 density=0.1 energy=25  geometry=cuboid xmin=1 xmax=2 ymin=1 ymax=2 zmin=0 zmax=1\n"
    "state 3 density=0.1 energy=0.1 geometry=cuboid xmin=1 xmax=2 ymin=1 ymax=2 zmin=1 zmax=6\n"
    "state 4 density=0.1 energy=0.1 geometry=cuboid xmin=2 xmax=6 ymin=1 ymax=2 zmin=5 zmax=6\n"
    "state 5 density=0.1 energy=0.1 geometry=cuboid xmin=5 xmax=6 ymin=1 ymax=8 zmin=5 zmax=6\n"
    "state 6 density=0.1 energy=0.1 geometry=cuboid xmin=5 xmax=9 ymin=7 ymax=8 zmin=5 zmax=6\n"
    "state 7 density=0.1 energy=0.1 geometry=cuboid xmin=8 xmax=9 ymin=7 ymax=8 zmin=5 zmax=10\n"
    "xmax=10 ymax=10 zmax=10\n"
    "*endtea\n";

/* From the tea_bm_*.out files that UK-MAC/TeaLeaf3D_ref publishes. */
static KnownAnswer DUCT_ANSWERS[] = {
    {10, 10, 10, 10, 1099.6237305862667},
    {125, 125, 125, 10, 1039.0046623461017},
    {250, 250, 250, 10, 1018.1900102318201},
};
static KnownAnswer LONG_STEP_DUCT_ANSWERS[] = {
    {10, 10, 10, 10, 1176.3114252290486},
    {125, 125, 125, 10, 1059.3367981751865},
    {250, 250, 250, 10, 1048.0589335736477},
};

#define TABLE(rows)                                                                                \
  { rows, sizeof rows / sizeof *rows }

static const struct {
  char *deck;
  double timestep;
  AnswerTable answers;
} PUBLISHED[] = {{PIPE_DECK, 0.004, TABLE(PIPE_ANSWERS)},
                 {DUCT_DECK, 0.004, TABLE(DUCT_ANSWERS)},
                 {DUCT_DECK, 0.04, TABLE(LONG_STEP_DUCT_ANSWERS)}};

Text test_problem_1(Context *context) {
  return (Text){context, "test problem 1", PIPE_DECK, sizeof PIPE_DECK - 1};
}

static bool same_limits(Limits a, Limits b) { return a.least == b.least && a.most == b.most; }

static bool same_state(const State *a, const State *b) {
  bool same = a->given == b->given && a->density == b->density && a->energy == b->energy &&
              a->geometry == b->geometry && a->radius == b->radius;
  for (int axis = 0; axis < AXES; axis++)
    same &= same_limits(state_limits(a, axis), state_limits(b, axis));
  return same;
}

static bool same_physics(const Problem *first, const Problem *second) {
  const Mesh *a = &first->mesh, *b = &second->mesh;
  bool same = mesh_axes(a) == mesh_axes(b) && a->timestep == b->timestep &&
              a->conductivity == b->conductivity && first->state_count == second->state_count;
  for (int axis = 0; axis < mesh_axes(a); axis++)
    same &= same_limits(mesh_limits(a, axis), mesh_limits(b, axis));
  for (int n = 0; same && n < first->state_count; n++)
    same = same_state(&first->states[n], &second->states[n]);
  return same;
}

AnswerTable published_answers(Context *context, const Problem *problem) {
  for (size_t n = 0; n < sizeof PUBLISHED / sizeof *PUBLISHED; n++) {
    const Text deck = {context, "a published deck", PUBLISHED[n].deck, strlen(PUBLISHED[n].deck)};
    Problem published = deck_read(deck, (DeckOptions){0});
    published.mesh.timestep = PUBLISHED[n].timestep;
    const bool is_same = same_physics(problem, &published);
    release(published.states);
    if (is_same)
      return PUBLISHED[n].answers;
  }
  return (AnswerTable){0};
}

AnswerTable answers_read(Text text) {
  AnswerTable table = {0};
  Lines lines = lines_open(text);
  for (char *line; (line = lines_next(&lines));) {
    remove_comment(line);
    char *words[6];
    int count = split_words(line, words, 6);
    if (count == 0)
      continue;
    if (count != 4 && count != 5)
      fail_at(lines.place, "expected four numbers with spaces between: x_cells y_cells steps U; or "
                           "five, with z_cells after y_cells");
    KnownAnswer row = {0};
    row.x_cells = require_integer(lines.place, "x_cells", words[0], 1, MOST_CELLS_ON_A_SIDE);
    row.y_cells = require_integer(lines.place, "y_cells", words[1], 1, MOST_CELLS_ON_A_SIDE);
    if (count == 5)
      row.z_cells = require_integer(lines.place, "z_cells", words[2], 1, MOST_CELLS_ON_A_SIDE);
    row.steps = require_integer(lines.place, "steps", words[count - 2], 1, INT_MAX);
    row.u = require_real(lines.place, "U", words[count - 1]);
    LIST_APPEND(text.context, table.rows, table.count, row);
  }
  lines_close(&lines);
  return table;
}

const KnownAnswer *answers_find(AnswerTable table, const Mesh *mesh, int steps) {
  for (int n = table.count - 1; n >= 0; n--) {
    const KnownAnswer *row = &table.rows[n];
    if (row->x_cells == mesh->x_cells && row->y_cells == mesh->y_cells &&
        row->z_cells == mesh->z_cells && row->steps == steps)
      return row;
  }
  return NULL;
}
