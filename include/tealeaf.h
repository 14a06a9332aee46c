/* TeaLeaf as a library: implicit heat conduction, and its linear solvers, on the caller's ranks.
 *
 *   create -> deck, set -> [plan -> give] -> start -> step, solve, read ... -> destroy
 *
 * It keeps no global, prints nothing and never ends the process. A Tealeaf is for one thread at a
 * time. Calls marked "collective" are made by every rank, and return the same status on all.
 * Arrays hold a box of cells with x fastest. The library owns the structures and strings that it
 * returns, which the next call may update. Later versions only add to a structure's end. */
#ifndef TEALEAF_H
#define TEALEAF_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct Tealeaf Tealeaf;

/* After a failure, every call returns it again, so a run of calls needs only its last checked. But
 * once a simulation has started, bad input and an interruption cost only the call that had them. */
typedef enum {
  TEALEAF_OK = 0,
  /* The answer could not be made right. After a step, the result, the state and the costs can still
   * be had. A solve, or a step that does not converge, leaves the simulation as it was. */
  TEALEAF_INACCURATE = 1,
  TEALEAF_BAD_INPUT = 2,
  TEALEAF_FAILED = 3,
  TEALEAF_INTERRUPTED = 4 /* see tealeaf_interrupt_by() */
} TealeafStatus;

typedef enum {
  TEALEAF_DENSITY,
  TEALEAF_ENERGY,
  TEALEAF_TEMPERATURE,
  TEALEAF_CONDUCTIVITY,
  TEALEAF_CAPACITY, /* of a unit volume */
  TEALEAF_SOURCE,   /* the heat made in a unit volume and time */
  /* The rest can only be read. */
  TEALEAF_RIGHT_HAND_SIDE, /* the next step's b */
  TEALEAF_OUTSIDE          /* 1 for a cell that is not part of the body, and otherwise 0 */
} TealeafField;

/* The cells lo[axis] <= n < hi[axis], numbered from 0 on the whole mesh. In 2D, z has one cell. */
typedef struct {
  int lo[3], hi[3];
} TealeafBox;

const char *tealeaf_version(void);

/* TeaLeaf's models, built or not, and the GPU emulator, from number 0. NULL after the last. */
const char *tealeaf_model_name(int number);

/* The same, followed by any other models that are found where models are sought. It writes a name,
 * for which 64 bytes are enough, and returns 1; or returns 0 after the last. */
int tealeaf_find_model(int number, char *name, int size);

/* ---- Life and messages ---- */

/* Collective. With MPI_COMM_NULL it is one process's alone, and MPI need not have been started.
 * The second takes a Fortran handle, or NULL. They return NULL only if memory has run out. */
Tealeaf *tealeaf_create(MPI_Comm comm);
Tealeaf *tealeaf_create_from_handle(const int *comm);
void tealeaf_destroy(Tealeaf *run); /* collective */

/* Why the last call that failed did so. */
const char *tealeaf_error(const Tealeaf *run);

/* Takes the oldest note or warning, or returns NULL. A wrong answer is always warned of here. */
const char *tealeaf_next_notice(Tealeaf *run, bool *is_warning);

/* ---- Setting up ---- */

/* A deck in any syntax. Without one, the settings have their defaults. The first is collective. */
TealeafStatus tealeaf_deck_file(Tealeaf *run, const char *path);
TealeafStatus tealeaf_deck_text(Tealeaf *run, const char *text);

/* Overrides a keyword of the deck. Or sets one of model, kernels, device, transport,
 * staging_buffer, loopback, decomposition, strict and history, whose values are those of the
 * command line. With `cubes` true, extents that are not given make the cells cubes. With `flags`
 * true, messages word their remedies for the command line. `threads` overrules OMP_NUM_THREADS.
 * With `dry_run` true, tealeaf_start() returns before it makes a field, and nothing has started. */
TealeafStatus tealeaf_set(Tealeaf *run, const char *key, const char *value);

/* Collective, and done by tealeaf_start() if they have not been. The first reads the deck and
 * divides the mesh, which ends the setting of keywords. The second opens the model's device. */
TealeafStatus tealeaf_plan(Tealeaf *run);
TealeafStatus tealeaf_open(Tealeaf *run);

typedef struct {
  TealeafBox mesh, tile; /* from the plan on; a rank that the mesh cannot use has an empty tile */
  int ranks[3];          /* along each axis */
  int row_length;        /* of tealeaf_matrix() */
  const char *model, *device, *compiler; /* from the opening on */
  int device_number, device_count, threads;
  bool is_gpu, is_tuned;
  bool is_staged;           /* from the start on: halos pass through the host */
  const char *stop_formula; /* such as "sqrt(r.z) < eps * norm(r0)" */
  const char *transport;    /* "mpi" or "nccl" */
  bool loops_back;
  int axes;                          /* from the plan on: 2 or 3 */
  unsigned char device_identity[16]; /* a GPU's UUID under CUDA, or its bus under HIP; or zeros */
} TealeafInfo;

const TealeafInfo *tealeaf_info(const Tealeaf *run);

/* After the plan: a keyword's value, with `auto` replaced once it is decided. NULL if unknown. */
const char *tealeaf_get(Tealeaf *run, const char *keyword);

/* A field on this rank's tile, in place of what the deck's states paint. Without states, give the
 * density or the conductivity, and, unless the run is steady, the energy or the temperature. Beside
 * a conductivity, the density is 1 unless it is given. The values are read by tealeaf_start(), and
 * must last until then. */
TealeafStatus tealeaf_give(Tealeaf *run, TealeafField field, const double *values);

typedef enum {
  TEALEAF_DOUBLES,
  TEALEAF_FLOATS,
  TEALEAF_BYTES,
  TEALEAF_INT32,
  TEALEAF_INT64
} TealeafType;

typedef struct {
  const void *values;
  TealeafType type; /* bytes are unsigned */
  /* In the memory of the model's own GPU, where it is read on the default stream. Only then may it
   * have strides, which count its elements along x, y and z. */
  bool is_on_gpu;
  int64_t strides[3];
} TealeafArray;

/* The same, for an array that may be of another type, or on the GPU already. */
TealeafStatus tealeaf_give_array(Tealeaf *run, TealeafField field, const TealeafArray *array);

/* In place of states, before the start: each cell has a label below `count`, which is at most
 * 65536, and the conductivity of that number. A label that is not to occur may have NaN. */
TealeafStatus tealeaf_give_labels(Tealeaf *run, const TealeafArray *labels,
                                  const double *conductivities, int count);

/* As tealeaf_give(), with one value for every cell. */
TealeafStatus tealeaf_give_uniform(Tealeaf *run, TealeafField field, double value);

/* Or a function that fills each fields[field] that is not NULL, a few rows at a time, so that no
 * whole tile need be held. It is asked for the density, the temperature, and those of the
 * conductivity, capacity and source whose bit 1 << field is in `materials`. */
typedef void (*TealeafSource)(void *user, TealeafBox box, double *const *fields);
TealeafStatus tealeaf_give_by(Tealeaf *run, TealeafSource source, void *user, unsigned materials);

/* The same, but it is asked only for those of the five whose bit is in `fields`. The deck paints
 * the rest. */
TealeafStatus tealeaf_give_some_by(Tealeaf *run, TealeafSource source, void *user, unsigned fields);

TealeafStatus tealeaf_start(Tealeaf *run); /* collective */

/* Collective. After the start, fields may be given again, and these may be set: boundary_SIDE,
 * tl_drop_AXIS, initial_timestep, end_time and end_step. This makes all such changes, or if one is
 * bad, none. The temperature stays as it is unless it, or the energy, is given. */
TealeafStatus tealeaf_update(Tealeaf *run);

/* ---- Stepping and solving ---- */

/* Collective. One time step; or A x = b on the tiles, from x = 0, which leaves the simulation as it
 * was. Each goes on until its answer is right, or fails. If the settings forbid that, it warns. */
TealeafStatus tealeaf_step(Tealeaf *run);
TealeafStatus tealeaf_solve(Tealeaf *run, const double *b, double *x);

/* Collective. The same from a first guess, which x holds. A relative rule is still relative to b.
 */
TealeafStatus tealeaf_solve_from(Tealeaf *run, const double *b, double *x);

/* Collective, for a solver of the caller's own. y = A x; and z = M r, where M is one multigrid
 * cycle in double precision, which is linear, symmetric and positive definite. */
TealeafStatus tealeaf_apply(Tealeaf *run, const double *x, double *y);
TealeafStatus tealeaf_precondition(Tealeaf *run, const double *r, double *z);

/* Whether the deck's end_step or end_time has been reached. More steps may be taken. */
bool tealeaf_is_over(const Tealeaf *run);

/* `watcher` is called now and then during a solve, and must not call the library. */
typedef void (*TealeafWatcher)(void *user, int iterations, double residual);
void tealeaf_watch(Tealeaf *run, TealeafWatcher watcher, void *user);

/* During a step or a solve, `should_stop` is asked about ten times a second, and must not call the
 * library. If it says true on any rank, the call returns TEALEAF_INTERRUPTED on all, with the
 * simulation as it was. */
void tealeaf_interrupt_by(Tealeaf *run, bool (*should_stop)(void *user), void *user);

typedef struct {
  int iteration;
  double residual;
} TealeafResidual;

/* Of the last step or solve. */
typedef struct {
  int iterations;  /* until the rule or the limit; CG's presteps count, PPCG's inner steps do not */
  bool converged;  /* it met the rule */
  double residual; /* what the stopping rule held against eps */
  double measure;  /* what it was made from: r.z, r.r, or Jacobi's sum of changes */
  double initial_residual;        /* norm(r0) */
  double true_residual;           /* norm(b - A x) / norm(r0) */
  double error_bound;             /* on any cell, as a share of the largest; steps add theirs up */
  double seconds;                 /* without the checks; the first includes the solver's set-up */
  const TealeafResidual *history; /* with the option `history`: at every test of the rule */
  int history_length;

  bool switched; /* Chebyshev or PPCG took over from CG, and the rest tells of that */
  int cg_iterations, estimated_iterations;
  int64_t inner_iterations;
  double switch_norm, lowest_eigenvalue, highest_eigenvalue, seconds_after_switch;

  /* After a step, the heat that enters in unit time: through xmin, xmax, ymin, ymax, zmin and zmax,
   * and from all sources. In 2D it is for a unit depth. A flow that is too small for double
   * precision to resolve is NaN. */
  double heat_flow[6], heat_made;

  /* What it then took to make the answer right, and how many of those were multigrid's in place of
   * another solver's. `seconds` includes them. */
  int extra_iterations, extra_multigrid_iterations;
  double timestep; /* of a step. The last may be shorter than the deck's */

  /* The linear solves that a step took, for its stages, its nonlinearity, and any attempts that
   * were too long. The counts and times above are for all of them, and the residuals are of the
   * last. */
  int solves;
} TealeafResult;

const TealeafResult *tealeaf_result(const Tealeaf *run);

/* ---- Reading ---- */

typedef struct {
  double volume, mass, energy, u; /* the sums of tea.out */
  double capacity;                /* of the whole body */
  double spread;                  /* the temperature's standard deviation, weighted by capacity */
  /* The change in energy since the first summary that no side or source explains, or in a steady
   * run the net heat that enters, as a share of the heat in play. It should be near zero. */
  double drift;
} TealeafSummary;

TealeafStatus tealeaf_summarise(Tealeaf *run, const TealeafSummary **summary); /* collective */

typedef struct {
  double lowest, highest;
} TealeafRange;

/* A side or an outside state that is not insulated. */
typedef struct {
  const char *name;          /* "xmin", or "state_3" */
  double heat_flow;          /* as in a step's result; NaN before the first */
  TealeafRange temperatures; /* of its faces; NaN if the body has none there */
} TealeafSurface;

typedef struct {
  const char *name;
  double temperature;
} TealeafProbe;

typedef struct {
  TealeafRange body; /* of its cells and its surfaces */
  const TealeafSurface *surfaces;
  const TealeafProbe *probes;
  int surface_count, probe_count;
} TealeafReadings;

TealeafStatus tealeaf_readings(Tealeaf *run, const TealeafReadings **readings); /* collective */

/* Collective. The body's mean density, conductivity along x, capacity or source, by volume. */
TealeafStatus tealeaf_mean(Tealeaf *run, TealeafField field, double *mean);

/* Collective, for a steady run with the harmonic mean. For each cell of the tile, the integral of
 * the temperature's squared slope. Where temperatures alone drive the heat, that is the derivative,
 * by the cell's conductivity, of the sum of each surface's temperature times its heat flow. */
TealeafStatus tealeaf_sensitivity(Tealeaf *run, double *values);

/* Where the cells begin along an axis, and where the last ends: one more number than there are
 * cells. */
TealeafStatus tealeaf_edges(Tealeaf *run, int axis, double *edges);

/* For a box within this rank's tile. The energy is recovered, and so right to rounding. So is a
 * density that the caller gave, unless the cells have a material. */
TealeafStatus tealeaf_read(Tealeaf *run, TealeafField field, TealeafBox box, double *values);

/* A's rows for such a box, with row_length entries each, in the order of their columns. Rows and
 * columns count the whole mesh's cells from 0. An entry that a row lacks has column -1. */
TealeafStatus tealeaf_matrix(Tealeaf *run, TealeafBox box, int64_t *columns, double *values);

/* The tile's temperature where it lies, which is on the GPU if is_gpu. The address lasts as long as
 * the Tealeaf. Strides count doubles; on a thin mesh, x's need not be 1. */
TealeafStatus tealeaf_view(Tealeaf *run, double **temperature, int64_t strides[3]);

/* Beside the cells, these two are all that a restart needs to go on bit for bit. Zeros will do for
 * all but the step and the time. */
typedef struct {
  int step;
  double time;
  double lowest_eigenvalue, highest_eigenvalue, error_sum, error_sum_in_doubt;
  double heat_added;    /* by surfaces and sources, in all steps so far */
  double next_timestep; /* under tl_time_tolerance */
} TealeafState;

const TealeafState *tealeaf_state(const Tealeaf *run);

/* Of the temperatures so far, the surroundings' included. Errors are held against it. */
const TealeafRange *tealeaf_range(const Tealeaf *run);

/* Collective. The range is optional, and comes first. */
TealeafStatus tealeaf_resume_range(Tealeaf *run, const TealeafRange *range);
TealeafStatus tealeaf_resume(Tealeaf *run, const TealeafState *state);

/* ---- Costs ---- */

typedef struct {
  const char *name;
  int level; /* of multigrid, or -1 */
  bool is_communication;
  int64_t calls;            /* on the rank that made most */
  double least, mean, most; /* seconds on a rank */
  double bytes;             /* moved by all ranks */
} TealeafActivity;

/* Of the steps and solves so far. Counts are those of the rank that did most. */
typedef struct {
  int64_t operator_applications, halo_exchanges, global_sums, messages, message_bytes;
  double field_bytes, most_field_bytes; /* on all ranks, and on one */
  const TealeafActivity *activities;    /* with profiler_on */
  int activity_count;
} TealeafCosts;

TealeafStatus tealeaf_costs(Tealeaf *run, const TealeafCosts **costs); /* collective */

/* Collective, and needs no deck. The devices' memory bandwidth, with all ranks at work at once. */
TealeafStatus tealeaf_bandwidth(Tealeaf *run, double *bytes_per_second);

/* One rank's own part. */
typedef struct {
  int sharers; /* the ranks that are known to have its GPU, or its node's cores, itself too */
  double memory_bytes; /* its share of the GPU's free memory or of the node's; 0 if not known */
  double field_bytes;  /* that it has taken, or after a dry run would take */
  double kernel_seconds, wait_seconds; /* with profiler_on. It waits for halos and sums */
  double bytes_per_second;             /* after tealeaf_bandwidth() */
} TealeafRank;

TealeafStatus tealeaf_rank(Tealeaf *run, const TealeafRank **rank); /* collective */

/* A step, a solve, a level, an exchange, a sum or a launch, timed by CLOCK_MONOTONIC. */
typedef struct {
  char name[48];
  double began, ended;
} TealeafEvent;

/* The caller's list of events, in the order in which they began. */
typedef struct {
  TealeafEvent *events;
  int room, count;
  int64_t dropped; /* for want of room, the last tenth of which is kept for steps and solves */
} TealeafTrace;

/* From now on this rank adds to `trace`, until it is given NULL. */
TealeafStatus tealeaf_trace(Tealeaf *run, TealeafTrace *trace);

/* ---- For TeaLeaf's own executable, whose logs and files need the whole deck ---- */

/* A deck that has been parsed. Its layout, in physics/problem.h, changes between versions. */
struct TealeafProblem;

/* In place of a deck and its keywords. What it points to must last as long as the Tealeaf. */
TealeafStatus tealeaf_pose(Tealeaf *run, const struct TealeafProblem *problem);

/* After the plan: the problem, with each `auto` replaced once it is decided. */
const struct TealeafProblem *tealeaf_problem(Tealeaf *run);

/* A phase of the benchmark. The arrays hold the pattern of src/kernels/benchmark.h. */
typedef struct {
  const char *name;
  const double *b, *answer;
  double tolerance; /* on any cell, as a share of the answer's largest */
  double seconds;   /* of solving, at least */
} TealeafPhase;

/* The same on every rank. */
typedef struct {
  int solves, iterations;        /* the second is of the last solve */
  double seconds, check_seconds; /* the first is for the solves alone */
  double largest_error;
  bool is_cut_short; /* the last solve broke down, or failed to converge */
  /* Of the last solve, since one that is wrong ends the phase. */
  int64_t wrong_cells;
  int wrong_ranks, worst_rank, worst_cell[2];
} TealeafPhaseResult;

/* Collective. Solves A x = b from x = b over and over, and checks every cell each time. It spoils
 * the temperature. */
TealeafStatus tealeaf_benchmark(Tealeaf *run, const TealeafPhase *phase,
                                TealeafPhaseResult *result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
