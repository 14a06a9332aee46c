#include "drivers/options.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>

#include "drivers/model_list.h"
#include "solvers/list.h"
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
    "  --cg-form FORM             auto, original (three kernels, as in other TeaLeafs), classic\n"
    "                             (two), one-pass (one) or two-step (one in two iterations)\n"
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

typedef enum {
  QUERY,       /* answered before MPI starts */
  DECK,        /* names it */
  PATH,        /* sets a member of Options to its value */
  FLAG,        /* sets a member of Options to true */
  KEYWORD,     /* overrides a keyword of the deck */
  ANY_KEYWORD, /* its value is KEY or KEY=VALUE */
  FOR_LIBRARY, /* goes to tealeaf_set() */
  TOLERANCE
} Use;

typedef struct {
  const char *name; /* NULL if it has only a letter */
  int argument;
  Use use;
  char letter;
  size_t member;
  const char *keyword;
} Option;

#define MEMBER(name) .member = offsetof(Options, name)

static const Option OPTIONS[] = {
    {"in", required_argument, DECK, .letter = 'i'},
    {"file", required_argument, DECK, .letter = 'f'},
    {"solver", required_argument, KEYWORD, .letter = 's', .keyword = "tl_solver"},
    {NULL, required_argument, KEYWORD, .letter = 'x', .keyword = "x_cells"},
    {NULL, required_argument, KEYWORD, .letter = 'y', .keyword = "y_cells"},
    {NULL, required_argument, KEYWORD, .letter = 'z', .keyword = "z_cells"},
    {"medium", required_argument, KEYWORD, .keyword = "medium"},
    {"medium-seed", required_argument, KEYWORD, .keyword = "medium_seed"},
    {"set", required_argument, .use = ANY_KEYWORD},
    {"cg-form", required_argument, KEYWORD, .keyword = "tl_cg_form"},
    {"fixed-iterations", required_argument, KEYWORD, .keyword = "tl_fixed_iterations"},
    {"reproducible", no_argument, KEYWORD, .keyword = "tl_reproducible"},
    {"strict", no_argument, FLAG, MEMBER(deck_options.strict)},

    {"model", required_argument, .use = FOR_LIBRARY},
    {"kernels", required_argument, .use = FOR_LIBRARY},
    {"device", required_argument, FOR_LIBRARY, .letter = 'd'},
    {"transport", required_argument, .use = FOR_LIBRARY},
    {"loopback", no_argument, .use = FOR_LIBRARY},
    {"staging-buffer", required_argument, .use = FOR_LIBRARY},
    {"decomposition", required_argument, .use = FOR_LIBRARY},

    {"out", required_argument, PATH, .letter = 'o', MEMBER(out)},
    {"report", required_argument, PATH, MEMBER(report)},
    {"history", no_argument, .use = FOR_LIBRARY},
    {"matrix", required_argument, PATH, MEMBER(matrix)},
    {"dump", required_argument, PATH, MEMBER(dump)},
    {"checkpoint", required_argument, PATH, MEMBER(checkpoint)},
    {"restart", required_argument, PATH, MEMBER(deck_options.restart_file)},
    {"initial", required_argument, PATH, MEMBER(deck_options.initial_file)},
    {"profile", required_argument, KEYWORD, .keyword = "profiler_on"},
    {"quiet", no_argument, FLAG, MEMBER(quiet)},

    {"problems", required_argument, PATH, .letter = 'p', MEMBER(problems)},
    {"reference", required_argument, PATH, MEMBER(reference)},
    {"tolerance", required_argument, .use = TOLERANCE},

    {"compare", required_argument, PATH, MEMBER(compared[0])},
    {"bandwidth", no_argument, FLAG, MEMBER(bandwidth)},
    {"list-models", no_argument, .use = QUERY},
    {"list-solvers", no_argument, .use = QUERY},
    {"help", no_argument, QUERY, .letter = 'h'},
    {"version", no_argument, .use = QUERY}};

enum { OPTION_COUNT = sizeof OPTIONS / sizeof *OPTIONS };

/* What next_option() returns, if not a place in OPTIONS. */
enum { NO_MORE = -1, UNKNOWN = -2, LACKS_VALUE = -3 };

static int next_option(int argc, char **argv) {
  enum { OPERAND = 1, FIRST_LONG = 256 };
  /* The "-" keeps argv in order, and the ":" keeps getopt from printing on every rank. */
  char letters[2 * OPTION_COUNT] = "-:", *letter = letters + 2;
  struct option names[OPTION_COUNT + 1] = {{0}}, *name = names;
  for (int n = 0; n < OPTION_COUNT; n++) {
    if (OPTIONS[n].name)
      *name++ = (struct option){OPTIONS[n].name, OPTIONS[n].argument, NULL, FIRST_LONG + n};
    if (OPTIONS[n].letter)
      *letter++ = OPTIONS[n].letter;
    if (OPTIONS[n].letter && OPTIONS[n].argument == required_argument)
      *letter++ = ':';
  }
  /* The brackets keep SimGrid's macro away, whose getopt_long() cannot start again. */
  const int code = (getopt_long)(argc, argv, letters, names, NULL);
  /* Bristol's job scripts spell this one with a single dash. */
  if (code == 's' && strcmp(argv[optind - 1], "-solver") == 0) {
    if (!(optarg = argv[optind]))
      return LACKS_VALUE;
    optind += 1;
  }
  for (int n = 0; n < OPTION_COUNT; n++)
    if (code == FIRST_LONG + n || OPTIONS[n].letter == (code == OPERAND ? 'i' : code))
      return n;
  return code == -1 ? NO_MORE : code == ':' ? LACKS_VALUE : UNKNOWN;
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
  for (int n; (n = next_option(argc, argv)) != NO_MORE;) {
    if (n < 0 || OPTIONS[n].use != QUERY)
      continue;
    if (strcmp(OPTIONS[n].name, "list-models") == 0)
      models_list();
    else if (strcmp(OPTIONS[n].name, "list-solvers") == 0)
      list_solvers();
    else if (strcmp(OPTIONS[n].name, "version") == 0)
      printf("tealeaf %s (commit %s, built with %s)\n", tealeaf_version(), BUILD_COMMIT,
             BUILD_COMPILER);
    else
      fputs(USAGE, stdout);
    return true;
  }
  return false;
}

static Place option(Context *context, const char *name) { return (Place){context, name, 0}; }

static void override(Context *context, Options *options, Override added) {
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

static void read_operand(Context *context, Options *options, const char *word) {
  const char **slot = options->compared[0] ? &options->compared[1] : &options->deck;
  if (*slot)
    fail(context, TEALEAF_BAD_INPUT, "'%s' is one file too many, after '%s'; see --help", word,
         *slot);
  *slot = word;
}

/* `value` is NULL if the option takes none. */
static void read_option(Context *context, Options *options, const Option *given,
                        const char *value) {
  const char *flag = given->name ? text_format(context, "--%s", given->name)
                                 : text_format(context, "-%c", given->letter);
  void *member = (char *)options + given->member;
  switch (given->use) {
  case QUERY:
    break;
  case DECK:
    read_operand(context, options, value);
    break;
  case PATH:
    *(const char **)member = value;
    break;
  case FLAG:
    *(bool *)member = true;
    break;
  case KEYWORD:
    override(context, options, (Override){flag, given->keyword, value});
    options->names_medium |= strcmp(given->keyword, "medium") == 0;
    break;
  case ANY_KEYWORD: {
    const int length = (int)strcspn(value, "=");
    override(context, options,
             (Override){flag, text_format(context, "%.*s", length, value),
                        value[length] ? value + length + 1 : NULL});
    break;
  }
  case FOR_LIBRARY:
    choose(context, options, flag, value ? value : "true");
    break;
  case TOLERANCE:
    options->tolerance = require_real(option(context, flag), "the tolerance", value);
    if (options->tolerance < 0)
      fail_at(option(context, flag), "the tolerance must be 0 or more, not '%s'", value);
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
  for (int n, at = 1; (n = next_option(argc, argv)) != NO_MORE; at = optind) {
    if (n == UNKNOWN)
      fail(context, TEALEAF_BAD_INPUT, "unknown option '%s'; see --help", argv[at]);
    /* An option is never taken for a file's name: `--dump --quiet` is a mistake. */
    if (n == LACKS_VALUE || (OPTIONS[n].use == PATH && (!*optarg || strncmp(optarg, "--", 2) == 0)))
      fail(context, TEALEAF_BAD_INPUT, "%s needs a value; see --help", argv[at]);
    read_option(context, &options, &OPTIONS[n], optarg);
  }
  for (; optind < argc; optind++) /* after "--" */
    read_operand(context, &options, argv[optind]);

  check_combination(context, &options);
  return options;
}
