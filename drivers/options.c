#include "drivers/options.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>

#include "drivers/model_list.h"
#include "src/base/build_info.h"
#include "src/base/list.h"
#include "src/base/text.h"

static const char USAGE[] =
    "usage: tealeaf [DECK] [options]\n"
    "Solves heat conduction in 2D or 3D. With no deck it reads tea.in. Use mpirun for ranks.\n"
    "\n"
    "The problem\n"
    "  -i, --in, -f, --file DECK  the deck, in either dialect or in YAML\n"
    "  -s, --solver NAME          one that --list-solvers shows\n"
    "  -x N, -y N, -z N           cells along x, y and z\n"
    "  --medium NAME              a random medium in place of the states: uniform, islands,\n"
    "                             holes, lognormal, porous, checkers or layers. It needs no deck\n"
    "  --medium-seed N            which one of its kind\n"
    "  --set KEY=VALUE            override any keyword of the deck; may be repeated\n"
    "  --cg-form FORM             auto, classic (two global sums an iteration), one-pass (one)\n"
    "                             or two-step (one in two iterations)\n"
    "  --fixed-iterations N       take N iterations in every step, for timing\n"
    "  --reproducible             the same bits on any ranks and threads\n"
    "  --strict                   another port's word, or a missing *endtea, is an error\n"
    "\n"
    "Where it runs\n"
    "  --model NAME               auto (a GPU, else the CPU), or one that --list-models shows\n"
    "  --kernels tuned|portable   whether the model's hand-tuned kernels are used\n"
    "  -d, --device N|NAME|cpu    a number, or a part of a name; by default, the rank's place\n"
    "                             on its node\n"
    "  --transport auto|mpi|nccl  what carries halos and sums between GPUs\n"
    "  --loopback                 a rank that is its own periodic neighbour uses the transport\n"
    "  --staging-buffer auto|true|false\n"
    "                             halos through the host, or straight to a GPU-aware MPI\n"
    "  --decomposition PXxPY[xPZ] ranks along each axis; by default, the least halo\n"
    "\n"
    "Files\n"
    "  -o, --out FILE             where tea.out goes\n"
    "  --report FILE              write the run as YAML\n"
    "  --history                  add each step's residuals to the report\n"
    "  --matrix FILE              write A and the first right-hand side, as Matrix Market\n"
    "  --dump FILE                write the final state as HDF5\n"
    "  --checkpoint FILE          where checkpoints go\n"
    "  --restart FILE             continue from a dump or a checkpoint\n"
    "  --initial FILE             take the cells from an HDF5 file\n"
    "  --profile true|false       add a table of where the time went\n"
    "  --quiet                    print only notes, warnings and errors\n"
    "\n"
    "Verifying\n"
    "  -p, --problems FILE        more known answers: lines of x_cells y_cells [z_cells] steps U\n"
    "  --reference FILE           hold the run against another TeaLeaf's tea.out\n"
    "  --tolerance X              the relative difference that --reference or --compare allows\n"
    "\n"
    "Instead of a run\n"
    "  --compare A B              compare two field files: HDF5, .vtk or .visit\n"
    "  --bandwidth                measure the device's memory bandwidth\n"
    "  --list-models              show the models that were built, and their devices\n"
    "  --list-solvers             show the solvers, one on each line\n"
    "  -h, --help, --version\n"
    "\n"
    "Exit status: 0 done, 1 verification failed, 2 bad input or usage, 3 failure at run time.\n";

/* getopt_long() returns OPERAND for a word that is not an option. */
enum {
  OPERAND = 1,
  SET = 256,
  MEDIUM,
  MEDIUM_SEED,
  CG_FORM,
  FIXED_ITERATIONS,
  STRICT,
  MODEL,
  KERNELS,
  TRANSPORT,
  LOOPBACK,
  REPRODUCIBLE,
  STAGING_BUFFER,
  DECOMPOSITION,
  REPORT,
  DUMP,
  CHECKPOINT,
  RESTART,
  INITIAL,
  MATRIX,
  HISTORY,
  QUIET,
  PROFILE,
  REFERENCE,
  TOLERANCE,
  COMPARE,
  BANDWIDTH,
  LIST_MODELS,
  LIST_SOLVERS,
  VERSION
};

/* The "-" keeps argv in order, and the ":" keeps getopt from printing on every rank. */
static const char SHORT_OPTIONS[] = "-:i:f:o:s:x:y:z:d:p:h";

static const struct option LONG_OPTIONS[] = {
    {"in", required_argument, NULL, 'i'},
    {"file", required_argument, NULL, 'f'},
    {"out", required_argument, NULL, 'o'},
    {"solver", required_argument, NULL, 's'},
    {"device", required_argument, NULL, 'd'},
    {"problems", required_argument, NULL, 'p'},
    {"set", required_argument, NULL, SET},
    {"medium", required_argument, NULL, MEDIUM},
    {"medium-seed", required_argument, NULL, MEDIUM_SEED},
    {"cg-form", required_argument, NULL, CG_FORM},
    {"fixed-iterations", required_argument, NULL, FIXED_ITERATIONS},
    {"strict", no_argument, NULL, STRICT},
    {"model", required_argument, NULL, MODEL},
    {"kernels", required_argument, NULL, KERNELS},
    {"transport", required_argument, NULL, TRANSPORT},
    {"loopback", no_argument, NULL, LOOPBACK},
    {"reproducible", no_argument, NULL, REPRODUCIBLE},
    {"staging-buffer", required_argument, NULL, STAGING_BUFFER},
    {"decomposition", required_argument, NULL, DECOMPOSITION},
    {"report", required_argument, NULL, REPORT},
    {"dump", required_argument, NULL, DUMP},
    {"checkpoint", required_argument, NULL, CHECKPOINT},
    {"restart", required_argument, NULL, RESTART},
    {"initial", required_argument, NULL, INITIAL},
    {"profile", required_argument, NULL, PROFILE},
    {"matrix", required_argument, NULL, MATRIX},
    {"history", no_argument, NULL, HISTORY},
    {"quiet", no_argument, NULL, QUIET},
    {"reference", required_argument, NULL, REFERENCE},
    {"tolerance", required_argument, NULL, TOLERANCE},
    {"compare", required_argument, NULL, COMPARE},
    {"bandwidth", no_argument, NULL, BANDWIDTH},
    {"list-models", no_argument, NULL, LIST_MODELS},
    {"list-solvers", no_argument, NULL, LIST_SOLVERS},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0}};

static int next_option(int argc, char **argv) {
  /* The brackets keep SimGrid's macro away, whose getopt_long() cannot start again. */
  int code = (getopt_long)(argc, argv, SHORT_OPTIONS, LONG_OPTIONS, NULL);
  /* Bristol's job scripts spell this one with a single dash. */
  if (code != 's' || strcmp(argv[optind - 1], "-solver") != 0)
    return code;
  optarg = argv[optind];
  optind += optarg != NULL;
  return optarg ? code : ':';
}

static void list_solvers(void) {
  for (const Solver *solver = SOLVERS; solver->name; solver++)
    if (solver->alias)
      printf("%-11s also %s\n", solver->name, solver->alias);
    else
      puts(solver->name);
}

bool options_answer_query(int argc, char **argv) {
  optind = 0;
  for (int code; (code = next_option(argc, argv)) != -1;) {
    if (code == 'h')
      fputs(USAGE, stdout);
    else if (code == VERSION)
      printf("tealeaf %s (commit %s, built with %s)\n", tealeaf_version(), BUILD_COMMIT,
             BUILD_COMPILER);
    else if (code == LIST_MODELS)
      models_list();
    else if (code == LIST_SOLVERS)
      list_solvers();
    else
      continue;
    return true;
  }
  return false;
}

static Place option(Context *context, const char *name) { return (Place){context, name, 0}; }

/* `setting` is KEY or KEY=VALUE. */
static void override(Context *context, Options *options, const char *name, char *setting) {
  char *equals_sign = strchr(setting, '=');
  if (equals_sign)
    *equals_sign = '\0';
  Override added = {name, setting, equals_sign ? equals_sign + 1 : NULL};
  LIST_APPEND(context, options->deck_options.overrides, options->deck_options.override_count,
              added);
}

static void choose(Context *context, Options *options, const char *name, const char *value) {
  LIST_APPEND(context, options->choices, options->choice_count, ((LibraryOption){name, value}));
}

/* A name such as cuda-tealeaf chooses the model. */
static void choose_by_name(Context *context, Options *options, const char *program) {
  const char *name = basename(program), *ending = strstr(name, "-tealeaf");
  char model[64];
  for (int n = 0; ending && tealeaf_find_model(n, model, sizeof model); n++)
    if (strlen(model) == (size_t)(ending - name) && strncmp(name, model, ending - name) == 0)
      choose(context, options, "--model", text_format(context, "%s", model));
}

static const char *long_name(int code) {
  const struct option *entry = LONG_OPTIONS;
  while (entry->val != code)
    entry++;
  return entry->name;
}

/* NULL unless the option names a file. */
static const char **path_for(Options *options, int code) {
  const struct {
    int code;
    const char **path;
  } paths[] = {{'o', &options->out},         {'p', &options->problems},
               {REPORT, &options->report},   {REFERENCE, &options->reference},
               {DUMP, &options->dump},       {CHECKPOINT, &options->checkpoint},
               {RESTART, &options->restart}, {INITIAL, &options->initial},
               {MATRIX, &options->matrix},   {COMPARE, &options->compared[0]}};
  for (size_t n = 0; n < sizeof paths / sizeof *paths; n++)
    if (paths[n].code == code)
      return paths[n].path;
  return NULL;
}

static void read_operand(Context *context, Options *options, const char *word) {
  const char **slot = options->compared[0] ? &options->compared[1] : &options->deck;
  if (*slot)
    fail(context, TEALEAF_BAD_INPUT, "'%s' is one file too many, after '%s'; see --help", word,
         *slot);
  *slot = word;
}

static void read_option(Context *context, Options *options, int code, const char *value) {
  switch (code) {
  case OPERAND:
  case 'i':
  case 'f':
    read_operand(context, options, value);
    break;
  case 's':
    override(context, options, "--solver", text_format(context, "tl_solver=%s", value));
    break;
  case 'x':
  case 'y':
  case 'z':
    override(context, options, text_format(context, "-%c", code),
             text_format(context, "%c_cells=%s", code, value));
    break;
  case SET:
    override(context, options, "--set", text_format(context, "%s", value));
    break;
  case MEDIUM:
    override(context, options, "--medium", text_format(context, "medium=%s", value));
    options->names_medium = true;
    break;
  case MEDIUM_SEED:
    override(context, options, "--medium-seed", text_format(context, "medium_seed=%s", value));
    break;
  case CG_FORM:
    override(context, options, "--cg-form", text_format(context, "tl_cg_form=%s", value));
    break;
  case FIXED_ITERATIONS:
    override(context, options, "--fixed-iterations",
             text_format(context, "tl_fixed_iterations=%s", value));
    break;
  case REPRODUCIBLE:
    override(context, options, "--reproducible", text_format(context, "tl_reproducible"));
    break;
  case PROFILE:
    override(context, options, "--profile", text_format(context, "profiler_on=%s", value));
    break;
  case TOLERANCE:
    options->tolerance = require_real(option(context, "--tolerance"), "the tolerance", value);
    if (options->tolerance < 0)
      fail_at(option(context, "--tolerance"), "the tolerance must be 0 or more, not '%s'", value);
    break;
  case STRICT:
    options->deck_options.strict = true;
    break;
  case QUIET:
    options->quiet = true;
    break;
  case BANDWIDTH:
    options->bandwidth = true;
    break;
  default:
    choose(context, options, text_format(context, "--%s", long_name(code)), value ? value : "true");
  }
}

static void check_combination(Context *context, const Options *options) {
  if (options->compared[0] && (!options->compared[1] || options->deck))
    fail_at(option(context, "--compare"), "expected two files: --compare A.h5 B.h5");
  if (options->compared[0] && (options->report || options->bandwidth))
    fail_at(option(context, "--compare"), "it cannot be combined with --report or --bandwidth");
  if (!isnan(options->tolerance) && !options->compared[0] && !options->reference)
    fail_at(option(context, "--tolerance"),
            "it applies to --compare and --reference; the solver's is --set tl_eps=VALUE");
}

Options options_parse(Context *context, int argc, char **argv) {
  Options options = {.command = argv, .out = "tea.out", .tolerance = NAN};
  choose_by_name(context, &options, argv[0]);
  optind = 0;
  for (int code, at = 1; (code = next_option(argc, argv)) != -1; at = optind) {
    const char **path = path_for(&options, code);
    if (code == '?')
      fail(context, TEALEAF_BAD_INPUT, "unknown option '%s'; see --help", argv[at]);
    /* An option is never taken for a file's name: `--dump --quiet` is a slip. */
    if (code == ':' || (path && (!*optarg || strncmp(optarg, "--", 2) == 0)))
      fail(context, TEALEAF_BAD_INPUT, "%s needs a value; see --help", argv[at]);
    if (path)
      *path = optarg;
    else
      read_option(context, &options, code, optarg);
  }
  for (; optind < argc; optind++) /* after "--" */
    read_operand(context, &options, argv[optind]);

  check_combination(context, &options);
  options.deck_options.initial_file = options.initial;
  options.deck_options.restart_file = options.restart;
  return options;
}
