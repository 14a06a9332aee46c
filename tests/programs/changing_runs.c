/* Checks tealeaf_update() and the calls beside it, for test_c_fortran_julia.py. It prints whatever
 * is not so, and then fails. The keywords are set in every simulation.
 *
 *   changing_runs fresh|refused|layers|hole|algebra KEY VALUE ... */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "include/tealeaf.h"

#define COUNT(list) ((int)(sizeof(list) / sizeof *(list)))
#define EXPECT(holds) expect(holds, #holds)
#define SUCCEEDS(run, call) expect((call) == TEALEAF_OK, tealeaf_error(run))

/* The domain is 3 by 2. A mesh may be given up to 5 cells along z. */
enum { NX = 24, NY = 10, MOST_CELLS = NX * NY * 5, FIELDS = TEALEAF_SOURCE + 1 };
typedef double Cells[MOST_CELLS];

static char **settings;
static char subject[96];
static bool has_failed;

static void expect(bool holds, const char *what) {
  if (!holds)
    fprintf(stderr, "not so, for %s: %s\n", subject, what);
  has_failed |= !holds;
}

static bool is_near(double found, double expected) {
  return fabs(found - expected) <= 1e-8 * (1 + fabs(expected));
}

static Tealeaf *created(const char *lines) {
  char deck[1024];
  snprintf(deck, sizeof deck,
           "*tea\nx_cells=%d y_cells=%d xmax=3 ymax=2 initial_timestep=0.05 tl_eps=1e-13\n"
           "tl_max_iters=9000\n%s\n*endtea\n",
           NX, NY, lines);
  Tealeaf *run = tealeaf_create(MPI_COMM_WORLD);
  tealeaf_deck_text(run, deck);
  tealeaf_set(run, "model", "serial");
  for (char **pair = settings; pair[0] && pair[1]; pair += 2)
    tealeaf_set(run, pair[0], pair[1]);
  return run;
}

static int side_of(TealeafBox box, int axis) { return box.hi[axis] - box.lo[axis]; }

static int cells_in(const Tealeaf *run) {
  const TealeafBox tile = tealeaf_info(run)->tile;
  return side_of(tile, 0) * side_of(tile, 1) * side_of(tile, 2);
}

/* Where the tile's nth cell lies on the mesh. */
static int index_of(const Tealeaf *run, int n, int axis) {
  const TealeafBox tile = tealeaf_info(run)->tile;
  for (int before = 0; before < axis; before++)
    n /= side_of(tile, before);
  return tile.lo[axis] + n % side_of(tile, axis);
}

static void fill_roughly(const Tealeaf *run, int seed, double *values) {
  for (int n = 0; n < cells_in(run); n++)
    values[n] = 2 + sin(seed + 1.3 * index_of(run, n, 0) + 0.7 * seed * index_of(run, n, 1) +
                        2.1 * index_of(run, n, 2));
}

static void read_tile(Tealeaf *run, TealeafField field, double *values) {
  SUCCEEDS(run, tealeaf_read(run, field, tealeaf_info(run)->tile, values));
}

static void step_twice(Tealeaf *run, double *temperature) {
  SUCCEEDS(run, tealeaf_step(run));
  SUCCEEDS(run, tealeaf_step(run));
  read_tile(run, TEALEAF_TEMPERATURE, temperature);
}

static double sum_of_ranks(double own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

static double distance(const Tealeaf *run, const double *a, const double *b) {
  double sum = 0;
  for (int n = 0; n < cells_in(run); n++)
    sum += (a[n] - b[n]) * (a[n] - b[n]);
  return sqrt(sum_of_ranks(sum));
}

static double dot(const Tealeaf *run, const double *a, const double *b) {
  double sum = 0;
  for (int n = 0; n < cells_in(run); n++)
    sum += a[n] * b[n];
  return sum_of_ranks(sum);
}

/* ---- Updates ---- */

typedef struct {
  const char *lines;
  unsigned fields;
} Body;

static const Body BODIES[] = {
    {"", 1U << TEALEAF_DENSITY},
    {"boundary xmin temperature=5\nboundary ymax temperature=1 transfer=3",
     1U << TEALEAF_CONDUCTIVITY | 1U << TEALEAF_CAPACITY | 1U << TEALEAF_SOURCE}};

/* A keyword, or else a field. */
typedef struct {
  const char *key, *value;
  TealeafField field;
} Change;

static const Change CHANGES[] = {{"boundary_xmin", "temperature=9", 0},
                                 {"boundary_ymax", "temperature=1 transfer=30", 0},
                                 {"boundary_ymin", "flux=4", 0},
                                 {"boundary_xmin", "flux=-1", 0},
                                 {"initial_timestep", "0.4", 0},
                                 {.field = TEALEAF_TEMPERATURE},
                                 {.field = TEALEAF_CONDUCTIVITY},
                                 {.field = TEALEAF_CAPACITY},
                                 {.field = TEALEAF_SOURCE},
                                 {.field = TEALEAF_DENSITY}};

static void ask_for(Tealeaf *run, const Change *change) {
  static Cells values;
  if (change->key) {
    tealeaf_set(run, change->key, change->value);
    return;
  }
  tealeaf_plan(run);
  fill_roughly(run, 9, values);
  tealeaf_give(run, change->field, values);
}

/* The last two may be NULL. */
static Tealeaf *started(const Body *body, const double *temperature, const Change *change) {
  static Cells fields[FIELDS];
  Tealeaf *run = created(body->lines);
  if (change && change->key)
    ask_for(run, change);
  tealeaf_plan(run);
  for (int field = 0; field < FIELDS; field++) {
    fill_roughly(run, field, fields[field]);
    if (body->fields >> field & 1)
      tealeaf_give(run, field, fields[field]);
  }
  tealeaf_give(run, TEALEAF_TEMPERATURE, temperature ? temperature : fields[TEALEAF_TEMPERATURE]);
  if (change && !change->key)
    ask_for(run, change);
  SUCCEEDS(run, tealeaf_start(run));
  return run;
}

static void check_against_fresh(const Body *body, const Change *change) {
  static Cells before, found, expected, unchanged;
  Tealeaf *run = started(body, NULL, NULL);
  step_twice(run, before);
  ask_for(run, change);
  SUCCEEDS(run, tealeaf_update(run));
  step_twice(run, found);
  const double timestep = tealeaf_result(run)->timestep;
  EXPECT(tealeaf_state(run)->step == 4 && is_near(tealeaf_state(run)->time, 0.1 + 2 * timestep));

  Tealeaf *fresh = started(body, before, change), *plain = started(body, before, NULL);
  step_twice(fresh, expected);
  step_twice(plain, unchanged);
  EXPECT(distance(run, found, expected) < 1e-8);
  for (int side = 0; side < 6; side++)
    EXPECT(is_near(tealeaf_result(run)->heat_flow[side], tealeaf_result(fresh)->heat_flow[side]));
  /* Beside a conductivity, the density only weighs. */
  if (change->key || change->field != TEALEAF_DENSITY || body == BODIES)
    EXPECT(distance(run, found, unchanged) > 1e-3);
  for (int field = 0; field < FIELDS; field++) {
    read_tile(run, field, found);
    read_tile(fresh, field, expected);
    EXPECT(distance(run, found, expected) < 1e-8);
  }
  tealeaf_destroy(run);
  tealeaf_destroy(fresh);
  tealeaf_destroy(plain);
}

static void check_fresh(void) {
  for (int body = 0; body < COUNT(BODIES); body++)
    for (int change = 0; change < COUNT(CHANGES); change++) {
      snprintf(subject, sizeof subject, "body %d and change %d", body, change);
      check_against_fresh(&BODIES[body], &CHANGES[change]);
    }
}

enum {
  BAD_SIDE,
  BAD_STEP,
  NEGATIVE_CELL,
  NAN_CELL,
  NULL_ARRAY,
  BOTH_HEATS,
  BAD_KEY,
  BAD_FIELD,
  FAULTS
};

/* A fault in an array is on the last rank alone. */
static void ask_badly(Tealeaf *run, int fault) {
  static Cells values;
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const bool is_last = rank == size - 1;
  fill_roughly(run, 7, values);
  if (is_last && (fault == NEGATIVE_CELL || fault == NAN_CELL))
    values[3] = fault == NAN_CELL ? NAN : -1;
  tealeaf_give(run, TEALEAF_CONDUCTIVITY, is_last && fault == NULL_ARRAY ? NULL : values);
  if (fault == BAD_SIDE)
    tealeaf_set(run, "boundary_xmax", "temperature=hot");
  if (fault == BAD_STEP)
    tealeaf_set(run, "initial_timestep", "-1");
  if (fault == BOTH_HEATS)
    tealeaf_give_uniform(run, TEALEAF_ENERGY, 1);
  if (fault == BAD_KEY)
    tealeaf_set(run, "x_cells", "5");
  if (fault == BAD_FIELD)
    tealeaf_give_uniform(run, TEALEAF_OUTSIDE, 1);
}

static void check_refused(void) {
  static Cells found, expected;
  for (int body = 0; body < COUNT(BODIES); body++) {
    Tealeaf *run = started(&BODIES[body], NULL, NULL), *twin = started(&BODIES[body], NULL, NULL);
    for (int fault = 0; fault < FAULTS; fault++) {
      snprintf(subject, sizeof subject, "body %d and fault %d", body, fault);
      tealeaf_set(run, "boundary_ymin", "temperature=70");
      tealeaf_give_uniform(run, TEALEAF_TEMPERATURE, 40);
      ask_badly(run, fault);
      EXPECT(tealeaf_update(run) == TEALEAF_BAD_INPUT);
      step_twice(run, found);
      step_twice(twin, expected);
      EXPECT(distance(run, found, expected) == 0);
    }
    /* Nothing that was refused lingers for the next. */
    SUCCEEDS(run, tealeaf_update(run));
    step_twice(run, found);
    step_twice(twin, expected);
    EXPECT(distance(run, found, expected) < 1e-10);
    tealeaf_destroy(run);
    tealeaf_destroy(twin);
  }
}

/* ---- Steady bodies with known answers ---- */

static double centre_of(const Tealeaf *run, int n) { return (index_of(run, n, 0) + 0.5) * 3 / NX; }

/* Between xmin and x, with conductivities k[0] before x = 1 and k[1] after. */
static double resistance_to(double x, const double *k) {
  return fmin(x, 1) / k[0] + fmax(x - 1, 0) / k[1];
}

/* xmin is at 10, and xmax meets a fluid at `cold` through a resistance `film`. */
static void check_profile(Tealeaf *run, const double *k, double cold, double film) {
  static Cells found, sensitivity;
  const double flux = (10 - cold) / (resistance_to(3, k) + film), volume = 6.0 / (NX * NY);
  const TealeafReadings *readings;
  double mean = 0;
  SUCCEEDS(run, tealeaf_step(run));
  read_tile(run, TEALEAF_TEMPERATURE, found);
  SUCCEEDS(run, tealeaf_sensitivity(run, sensitivity));
  for (int n = 0; n < cells_in(run); n++) {
    const double x = centre_of(run, n), slope = flux / k[x > 1];
    EXPECT(is_near(found[n], 10 - flux * resistance_to(x, k)));
    EXPECT(is_near(sensitivity[n], slope * slope * volume));
  }
  SUCCEEDS(run, tealeaf_mean(run, TEALEAF_CONDUCTIVITY, &mean));
  EXPECT(is_near(mean, (k[0] + 2 * k[1]) / 3));

  SUCCEEDS(run, tealeaf_readings(run, &readings));
  EXPECT(readings->surface_count == 2 && readings->probe_count == 1);
  const TealeafSurface *far = &readings->surfaces[1];
  const double face = cold + flux * film;
  EXPECT(strcmp(far->name, "xmax") == 0 && is_near(far->heat_flow, -2 * flux));
  EXPECT(is_near(far->temperatures.lowest, face) && is_near(far->temperatures.highest, face));
  EXPECT(is_near(readings->body.lowest, face) && is_near(readings->body.highest, 10));
  EXPECT(strcmp(readings->probes->name, "inner") == 0);
  EXPECT(is_near(readings->probes->temperature, 10 - flux * resistance_to(2.2, k)));
}

static void check_layers(void) {
  static unsigned char labels[MOST_CELLS];
  static float floats[MOST_CELLS];
  const double first[] = {2, 5}, second[] = {8, 0.5};
  Tealeaf *run = created("boundary xmin temperature=10\nboundary xmax temperature=0\n"
                         "probe inner x=2.2 y=0.7\ntl_steady");
  tealeaf_plan(run);
  for (int n = 0; n < cells_in(run); n++) {
    labels[n] = centre_of(run, n) > 1;
    floats[n] = (float)second[labels[n]];
  }
  tealeaf_give_labels(run, &(TealeafArray){.values = labels, .type = TEALEAF_BYTES}, first, 2);
  SUCCEEDS(run, tealeaf_start(run));
  check_profile(run, first, 0, 0);

  snprintf(subject, sizeof subject, "a new side");
  tealeaf_set(run, "boundary_xmax", "temperature=-4 transfer=2");
  SUCCEEDS(run, tealeaf_update(run));
  check_profile(run, first, -4, 0.5);

  snprintf(subject, sizeof subject, "new conductivities");
  tealeaf_give_array(run, TEALEAF_CONDUCTIVITY,
                     &(TealeafArray){.values = floats, .type = TEALEAF_FLOATS});
  SUCCEEDS(run, tealeaf_update(run));
  check_profile(run, second, -4, 0.5);
  tealeaf_destroy(run);
}

/* The body ends at x = 2, against a state at 1. */
static void check_hole(void) {
  static Cells found, outside;
  double edges[NX + 1] = {0};
  const TealeafReadings *readings;
  Tealeaf *run = created("state 1 conductivity=3\nboundary xmin temperature=10\ntl_steady\n"
                         "state 2 outside temperature=1 geometry=rectangle xmin=2 xmax=3 ymin=0 "
                         "ymax=2");
  SUCCEEDS(run, tealeaf_start(run));
  SUCCEEDS(run, tealeaf_step(run));
  tealeaf_set(run, "boundary_xmin", "flux=6");
  SUCCEEDS(run, tealeaf_update(run));
  step_twice(run, found);
  read_tile(run, TEALEAF_OUTSIDE, outside);
  SUCCEEDS(run, tealeaf_edges(run, 0, edges));
  EXPECT(tealeaf_edges(run, 2, edges) == TEALEAF_BAD_INPUT);
  for (int n = 0; n < cells_in(run); n++) {
    const int i = index_of(run, n, 0);
    const double x = (edges[i] + edges[i + 1]) / 2;
    EXPECT(is_near(x, centre_of(run, n)) && outside[n] == (x > 2));
    EXPECT(x > 2 || is_near(found[n], 1 + 2 * (2 - x)));
  }
  SUCCEEDS(run, tealeaf_readings(run, &readings));
  EXPECT(readings->surface_count == 2 && strcmp(readings->surfaces[1].name, "state_2") == 0);
  EXPECT(is_near(readings->surfaces[1].heat_flow, -12));
  EXPECT(is_near(readings->body.lowest, 1) && is_near(readings->body.highest, 5));
  tealeaf_destroy(run);
}

/* ---- The operator ---- */

static void multiply_by_rows(Tealeaf *run, const double *x, double *y) {
  static int64_t columns[MOST_CELLS * 7];
  static double entries[MOST_CELLS * 7];
  Cells whole = {0};
  const int length = tealeaf_info(run)->row_length;
  for (int n = 0; n < cells_in(run); n++)
    whole[index_of(run, n, 0) + NX * (index_of(run, n, 1) + NY * index_of(run, n, 2))] = x[n];
  MPI_Allreduce(MPI_IN_PLACE, whole, MOST_CELLS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  SUCCEEDS(run, tealeaf_matrix(run, tealeaf_info(run)->tile, columns, entries));
  for (int n = 0; n < cells_in(run); n++) {
    y[n] = 0;
    for (int entry = n * length; entry < (n + 1) * length; entry++)
      y[n] += columns[entry] < 0 ? 0 : entries[entry] * whole[columns[entry]];
  }
}

static void check_algebra(void) {
  static Cells x, b, found, of_x, of_b;
  for (int body = 0; body < COUNT(BODIES); body++) {
    snprintf(subject, sizeof subject, "body %d", body);
    Tealeaf *run = started(&BODIES[body], NULL, NULL), *twin = started(&BODIES[body], NULL, NULL);
    fill_roughly(run, 11, x);
    multiply_by_rows(run, x, b);
    SUCCEEDS(run, tealeaf_apply(run, x, found));
    EXPECT(distance(run, found, b) < 1e-10);

    SUCCEEDS(run, tealeaf_precondition(run, x, of_x));
    SUCCEEDS(run, tealeaf_precondition(run, b, of_b));
    EXPECT(is_near(dot(run, b, of_x), dot(run, x, of_b)));
    EXPECT(distance(run, of_b, x) < sqrt(dot(run, x, x)) / 2);

    SUCCEEDS(run, tealeaf_solve(run, b, found));
    const int from_zero = tealeaf_result(run)->iterations;
    for (int n = 0; n < cells_in(run); n++)
      found[n] = x[n] + 1e-7 * b[n];
    SUCCEEDS(run, tealeaf_solve_from(run, b, found));
    EXPECT(distance(run, found, x) < 1e-9 && tealeaf_result(run)->iterations < from_zero);

    step_twice(run, found);
    step_twice(twin, x);
    EXPECT(distance(run, found, x) < 1e-10);
    tealeaf_destroy(run);
    tealeaf_destroy(twin);
  }
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*check)(void);
  } CHECKS[] = {{"fresh", check_fresh},
                {"refused", check_refused},
                {"layers", check_layers},
                {"hole", check_hole},
                {"algebra", check_algebra}};
  for (int n = 0; argc > 1 && n < COUNT(CHECKS); n++)
    if (strcmp(argv[1], CHECKS[n].name) == 0) {
      MPI_Init(&argc, &argv);
      settings = argv + 2;
      snprintf(subject, sizeof subject, "%s", argv[1]);
      CHECKS[n].check();
      MPI_Finalize();
      return has_failed;
    }
  return TEALEAF_BAD_INPUT;
}
