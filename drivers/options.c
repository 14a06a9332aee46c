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
    "The benchmark\n"
    "  --benchmark                three rates and one figure, checked in every cell. It takes no\n"
    "                             deck; -x and -y may give its cells\n"
    "  --memory SHARE             of each GPU or node to fill, such as 25%, the default\n"
    "  --seconds N                for its three phases together; 60 by default\n"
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
    "  --report FILE              write the run as YAML; as JSON to a .json, or to stdout for -\n"
    "  --trace FILE               write each rank's timeline, for Perfetto\n"
    "  --history                  add each step's residuals to the report\n"
    "  --history-csv FILE         write the probes, surfaces and peak at every step\n"
    "  --matrix FILE              write A and the first right-hand side, as Matrix Market\n"
    "  --dump FILE                write the final state as HDF5\n"
    "  --checkpoint FILE          where checkpoints go\n"
    "  --max-seconds N            stop with a checkpoint, in time to end within N seconds\n"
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
    "  --dry-run                  show the decomposition and the memory, and solve nothing\n"
    "  --compare A B              compare two field files: HDF5, .vtk or .visit\n"
    "  --bandwidth                measure each rank's memory bandwidth\n"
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
  NUMBER,      /* sets a member of Options to its value, of 0 or more */
  SHARE        /* likewise, to a fraction or a percentage */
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
    {"benchmark", no_argument, FLAG, MEMBER(benchmark)},
    {"memory", required_argument, SHARE, MEMBER(memory)},
    {"seconds", required_argument, NUMBER, MEMBER(seconds)},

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
    {"trace", required_argument, PATH, MEMBER(trace)},
    {"history", no_argument, .use = FOR_LIBRARY},
    {"history-csv", required_argument, PATH, MEMBER(history_csv)},
    {"matrix", required_argument, PATH, MEMBER(matrix)},
    {"dump", required_argument, PATH, MEMBER(dump)},
    {"checkpoint", required_argument, PATH, MEMBER(checkpoint)},
    {"max-seconds", required_argument, NUMBER, MEMBER(max_seconds)},
    {"restart", required_argument, PATH, MEMBER(deck_options.restart_file)},
    {"initial", required_argument, PATH, MEMBER(deck_options.initial_file)},
    {"profile", required_argument, KEYWORD, .keyword = "profiler_on"},
    {"quiet", no_argument, FLAG, MEMBER(quiet)},

    {"problems", required_argument, PATH, .letter = 'p', MEMBER(problems)},
    {"reference", required_argument, PATH, MEMBER(reference)},
    {"tolerance", required_argument, NUMBER, MEMBER(tolerance)},

    {"dry-run", no_argument, FLAG, MEMBER(dry_run)},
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

static const char *flag_of(Context *context, const Option *given) {
  return given->name ? text_format(context, "--%s", given->name)
                     : text_format(context, "-%c", given->letter);
}

static double read_share(Place place, const char *value) {
  const int length = (int)strcspn(value, "%");
  double share = 0;
  if (parse_real(text_format(place.context, "%.*s", length, value), &share) && value[length])
    share = value[length + 1] ? 0 : share / 100;
  if (!(share > 0 && share <= 1))
    fail_at(place, "expected a share above 0 and up to 100%%, such as 25%% or 0.25, not '%s'",
            value);
  return share;
}

/* `value` is NULL if the option takes none. */
static void read_option(Context *context, Options *options, const Option *given,
                        const char *value) {
  const char *flag = flag_of(context, given);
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
  case NUMBER: {
    const char *what = strcmp(flag, "--tolerance") == 0 ? "the tolerance" : "the seconds";
    *(double *)member = require_real(option(context, flag), what, value);
    if (*(double *)member < 0)
      fail_at(option(context, flag), "%s must be 0 or more, not '%s'", what, value);
    break;
  }
  case SHARE:
    *(double *)member = read_share(option(context, flag), value);
  }
}

/* Whether the benchmark's rules allow it. They leave the size, the placing and the messages free.
 */
static bool suits_benchmark(const char *flag, const char *value) {
  static const char *const FLAGS[] = {
      "--benchmark", "--memory", "--seconds",       "-x",         "-y",
      "--model",     "--device", "--transport",     "--loopback", "--staging-buffer",
      "--out",       "--report", "--decomposition", "--trace",    "--quiet",
      "--dry-run",   NULL};
  if (strcmp(flag, "--set") == 0)
    return strncmp(value, "halo_depth=", strlen("halo_depth=")) == 0 ||
           strncmp(value, "tl_overlap=", strlen("tl_overlap=")) == 0;
  for (const char *const *allowed = FLAGS; *allowed; allowed++)
    if (strcmp(flag, *allowed) == 0)
      return true;
  return false;
}

/* `unsuited` is an option that the benchmark does not allow, or NULL. */
static void check_benchmark(Context *context, const Options *options, const char *unsuited) {
  if (!options->benchmark && !(isnan(options->memory) && isnan(options->seconds)))
    fail_at(option(context, isnan(options->memory) ? "--seconds" : "--memory"),
            "it applies to --benchmark%s",
            isnan(options->memory) ? "; the limit on another run is --max-seconds" : "");
  if (options->benchmark && options->deck)
    fail_at(option(context, "--benchmark"), "it takes no deck, and was given '%s'", options->deck);
  if (options->benchmark && unsuited)
    fail_at(option(context, "--benchmark"),
            "its work is fixed, so it refuses %s; the run rules say what may be tuned", unsuited);
}

static void check_combination(Context *context, const Options *options) {
  if (options->compared[0] && (!options->compared[1] || options->deck))
    fail_at(option(context, "--compare"), "expected two files: --compare A.h5 B.h5");
  if (options->compared[0] && (wants_report(options) || options->bandwidth))
    fail_at(option(context, "--compare"), "it cannot be combined with --report or --bandwidth");
  if ((options->compared[0] || options->bandwidth) &&
      (options->dry_run || options->trace || !isnan(options->max_seconds)))
    fail_at(option(context, options->bandwidth ? "--bandwidth" : "--compare"),
            "it cannot be combined with --dry-run, --trace or --max-seconds");
  if (!isnan(options->tolerance) && !options->compared[0] && !options->reference)
    fail_at(option(context, "--tolerance"),
            "it applies to --compare and --reference; the solver's is --set tl_eps=VALUE");
}

Options options_parse(Context *context, int argc, char **argv) {
  Options options = {.command = argv, .out = "tea.out"};
  options.tolerance = options.max_seconds = options.memory = options.seconds = NAN;
  const char *unsuited = NULL;
  choose_by_name(context, &options, argv[0]);
  optind = 0;
  for (int n, at = 1; (n = next_option(argc, argv)) != NO_MORE; at = optind) {
    if (n == UNKNOWN)
      fail(context, TEALEAF_BAD_INPUT, "unknown option '%s'; see --help", argv[at]);
    /* An option is never taken for a file's name: `--dump --quiet` is a mistake. */
    if (n == LACKS_VALUE || (OPTIONS[n].use == PATH && (!*optarg || strncmp(optarg, "--", 2) == 0)))
      fail(context, TEALEAF_BAD_INPUT, "%s needs a value; see --help", argv[at]);
    read_option(context, &options, &OPTIONS[n], optarg);
    const char *flag = flag_of(context, &OPTIONS[n]);
    if (!unsuited && !suits_benchmark(flag, optarg))
      unsuited = OPTIONS[n].use == ANY_KEYWORD ? text_format(context, "--set %s", optarg) : flag;
  }
  for (; optind < argc; optind++) /* after "--" */
    read_operand(context, &options, argv[optind]);

  options.reports_to_stdout = options.report && strcmp(options.report, "-") == 0;
  if (options.reports_to_stdout)
    options.report = NULL;
  check_benchmark(context, &options, unsuited);
  check_combination(context, &options);
  return options;
}
