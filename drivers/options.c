#include "drivers/options.h"

#include <getopt.h>
#include <math.h>

#include "io/keywords.h"
#include "src/build_info.h"
#include "src/list.h"
#include "src/models/loader.h"
#include "src/text.h"

static const char USAGE[] =
    "usage: tealeaf [DECK] [options]\n"
    "Solves 2D heat conduction. With no deck it reads tea.in. Use mpirun for several ranks.\n"
    "\n"
    "The problem\n"
    "  -i, --in, -f, --file DECK  the deck, in either dialect or in YAML\n"
    "  -s, --solver NAME          jacobi, cg, cheby, ppcg or mg (multigrid)\n"
    "  -x N, -y N                 cells along x and y\n"
    "  --set KEY=VALUE            override any keyword of the deck; may be repeated\n"
    "  --cg-form FORM             auto, classic (two global sums) or one-pass (one)\n"
    "  --fixed-iterations N       take N iterations in every step, for timing\n"
    "  --strict                   an unknown word in the deck is an error\n"
    "\n"
    "Where it runs\n"
    "  --model NAME               auto (a GPU, else omp), serial, omp, cuda, hip, opencl,\n"
    "                             omp-target, openacc, kokkos, raja or sycl\n"
    "  --kernels tuned|portable   whether the model's hand-tuned kernels are used\n"
    "  -d, --device N|NAME|cpu    a number, or a part of a name; by default, the rank's place\n"
    "                             on its node\n"
    "  --staging-buffer auto|true|false\n"
    "                             halos through the host, or straight to a GPU-aware MPI\n"
    "  --decomposition PXxPY      ranks along x and y; by default, the least halo\n"
    "\n"
    "Files\n"
    "  -o, --out FILE             where tea.out goes\n"
    "  --report FILE              write the run as YAML\n"
    "  --dump FILE                write the final state as HDF5\n"
    "  --checkpoint FILE          where checkpoints go\n"
    "  --restart FILE             continue from a dump or a checkpoint\n"
    "  --initial FILE             take density and energy from an HDF5 file\n"
    "  --profile true|false       add a table of where the time went\n"
    "  --quiet                    print only notes, warnings and errors\n"
    "\n"
    "Verifying\n"
    "  -p, --problems FILE        more known answers: x_cells y_cells steps U on each line\n"
    "  --reference FILE           hold the run against another TeaLeaf's tea.out\n"
    "  --tolerance X              the relative difference that --reference or --compare allows\n"
    "\n"
    "Instead of a run\n"
    "  --compare A B              compare two HDF5 dumps\n"
    "  --bandwidth                measure the device's memory bandwidth\n"
    "  --list-models              show the models that were built, and their devices\n"
    "  -h, --help, --version\n"
    "\n"
    "Exit status: 0 done, 1 verification failed, 2 bad input or usage, 3 failure at run time.\n";

/* getopt_long() returns OPERAND for a word that is not an option. */
enum {
  OPERAND = 1,
  SET = 256,
  CG_FORM,
  FIXED_ITERATIONS,
  STRICT,
  MODEL,
  KERNELS,
  STAGING_BUFFER,
  DECOMPOSITION,
  REPORT,
  DUMP,
  CHECKPOINT,
  RESTART,
  INITIAL,
  QUIET,
  PROFILE,
  REFERENCE,
  TOLERANCE,
  COMPARE,
  BANDWIDTH,
  LIST_MODELS,
  VERSION
};

/* The "-" keeps argv in order, and the ":" keeps getopt from printing on every rank. */
static const char SHORT_OPTIONS[] = "-:i:f:o:s:x:y:d:p:h";

static const struct option LONG_OPTIONS[] = {
    {"in", required_argument, NULL, 'i'},
    {"file", required_argument, NULL, 'f'},
    {"out", required_argument, NULL, 'o'},
    {"solver", required_argument, NULL, 's'},
    {"device", required_argument, NULL, 'd'},
    {"problems", required_argument, NULL, 'p'},
    {"set", required_argument, NULL, SET},
    {"cg-form", required_argument, NULL, CG_FORM},
    {"fixed-iterations", required_argument, NULL, FIXED_ITERATIONS},
    {"strict", no_argument, NULL, STRICT},
    {"model", required_argument, NULL, MODEL},
    {"kernels", required_argument, NULL, KERNELS},
    {"staging-buffer", required_argument, NULL, STAGING_BUFFER},
    {"decomposition", required_argument, NULL, DECOMPOSITION},
    {"report", required_argument, NULL, REPORT},
    {"dump", required_argument, NULL, DUMP},
    {"checkpoint", required_argument, NULL, CHECKPOINT},
    {"restart", required_argument, NULL, RESTART},
    {"initial", required_argument, NULL, INITIAL},
    {"profile", required_argument, NULL, PROFILE},
    {"quiet", no_argument, NULL, QUIET},
    {"reference", required_argument, NULL, REFERENCE},
    {"tolerance", required_argument, NULL, TOLERANCE},
    {"compare", required_argument, NULL, COMPARE},
    {"bandwidth", no_argument, NULL, BANDWIDTH},
    {"list-models", no_argument, NULL, LIST_MODELS},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0}};

static int next_option(int argc, char **argv) {
  int code = getopt_long(argc, argv, SHORT_OPTIONS, LONG_OPTIONS, NULL);
  /* Bristol's job scripts spell this one with a single dash. */
  if (code != 's' || strcmp(argv[optind - 1], "-solver") != 0)
    return code;
  optarg = argv[optind];
  optind += optarg != NULL;
  return optarg ? code : ':';
}

bool options_answer_query(int argc, char **argv) {
  optind = 0;
  for (int code; (code = next_option(argc, argv)) != -1;) {
    if (code == 'h')
      fputs(USAGE, stdout);
    else if (code == VERSION)
      printf("tealeaf %s (commit %s, built with %s)\n", BUILD_VERSION, BUILD_COMMIT,
             BUILD_COMPILER);
    else if (code == LIST_MODELS)
      models_list(stdout);
    else
      continue;
    return true;
  }
  return false;
}

static Place option(const char *name) { return (Place){name, 0}; }

static bool is(const char *word, const char *expected) { return strcasecmp(word, expected) == 0; }

/* `setting` is KEY or KEY=VALUE. */
static void override(Options *options, const char *name, char *setting) {
  char *equals_sign = strchr(setting, '=');
  if (equals_sign)
    *equals_sign = '\0';
  Override added = {name, setting, equals_sign ? equals_sign + 1 : NULL};
  LIST_APPEND(options->deck_options.overrides, options->deck_options.override_count, added);
}

/* The model that a link such as cuda-tealeaf names. */
static char *model_in_name(const char *program) {
  const char *name = basename(program), *ending = strstr(name, "-tealeaf");
  char *model = text_format("%.*s", ending ? (int)(ending - name) : 0, name);
  if (model_name_is_known(model))
    return model;
  free(model);
  return text_format("auto");
}

static Split parse_split(const char *word) {
  char x[16], y[16], excess;
  if (sscanf(word, "%15[0-9]%*1[xX]%15[0-9]%c", x, y, &excess) != 2)
    fail_at(option("--decomposition"), "expected ranks along x and y, such as 4x2, not '%s'", word);
  return (Split){require_integer(option("--decomposition"), "PX", x, 1, INT_MAX),
                 require_integer(option("--decomposition"), "PY", y, 1, INT_MAX)};
}

static void read_device(Options *options, const char *value) {
  double number;
  options->device_name = NULL;
  options->device = is(value, "cpu") ? DEVICE_CPU : DEVICE_BY_RANK;
  if (!*value || parse_real(value, &number))
    options->device = require_integer(option("--device"), "a device's number", value, 0, INT_MAX);
  else if (options->device != DEVICE_CPU)
    options->device_name = value;
}

static void read_placement(Options *options, int code, const char *value) {
  switch (code) {
  case MODEL:
    if (!model_name_is_known(value))
      fail_at(option("--model"), "there is no model '%s'; --list-models shows them", value);
    free(options->model);
    options->model = text_format("%s", value);
    break;
  case KERNELS:
    options->tuned = is(value, "tuned");
    if (!options->tuned && !is(value, "portable"))
      fail_at(option("--kernels"), "expected tuned or portable, not '%s'", value);
    break;
  case 'd':
    read_device(options, value);
    break;
  case STAGING_BUFFER:
    if (is(value, "auto"))
      options->staging = STAGING_AUTO;
    else if (require_switch(option("--staging-buffer"), "a value other than auto", value))
      options->staging = STAGING_ALWAYS;
    else
      options->staging = STAGING_NEVER;
    break;
  default:
    options->split = parse_split(value);
  }
}

/* NULL unless the option names a file. */
static const char **path_for(Options *options, int code) {
  const struct {
    int code;
    const char **path;
  } paths[] = {{'o', &options->out},
               {'p', &options->problems},
               {REPORT, &options->report},
               {REFERENCE, &options->reference},
               {DUMP, &options->dump},
               {CHECKPOINT, &options->checkpoint},
               {RESTART, &options->restart},
               {INITIAL, &options->initial},
               {COMPARE, &options->compared[0]}};
  for (size_t n = 0; n < sizeof paths / sizeof *paths; n++)
    if (paths[n].code == code)
      return paths[n].path;
  return NULL;
}

static void read_operand(Options *options, const char *word) {
  const char **slot = options->compared[0] ? &options->compared[1] : &options->deck;
  if (*slot)
    fail(STATUS_BAD_INPUT, "'%s' is one file too many, after '%s'; see --help", word, *slot);
  *slot = word;
}

static void read_option(Options *options, int code, const char *value) {
  switch (code) {
  case OPERAND:
  case 'i':
  case 'f':
    read_operand(options, value);
    break;
  case 's':
    override(options, "--solver", text_format("tl_solver=%s", value));
    break;
  case 'x':
  case 'y':
    override(options, code == 'x' ? "-x" : "-y", text_format("%c_cells=%s", code, value));
    break;
  case SET:
    override(options, "--set", text_format("%s", value));
    break;
  case CG_FORM:
    override(options, "--cg-form", text_format("tl_cg_form=%s", value));
    break;
  case FIXED_ITERATIONS:
    override(options, "--fixed-iterations", text_format("tl_fixed_iterations=%s", value));
    break;
  case PROFILE:
    override(options, "--profile", text_format("profiler_on=%s", value));
    break;
  case TOLERANCE:
    options->tolerance = require_real(option("--tolerance"), "the tolerance", value);
    if (options->tolerance < 0)
      fail_at(option("--tolerance"), "the tolerance must be 0 or more, not '%s'", value);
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
    read_placement(options, code, value);
  }
}

static void check_combination(const Options *options) {
  if (options->compared[0] && (!options->compared[1] || options->deck))
    fail_at(option("--compare"), "expected two files: --compare A.h5 B.h5");
  if (options->compared[0] && (options->report || options->bandwidth))
    fail_at(option("--compare"), "it cannot be combined with --report or --bandwidth");
  if (!isnan(options->tolerance) && !options->compared[0] && !options->reference)
    fail_at(option("--tolerance"),
            "it applies to --compare and --reference; the solver's is --set tl_eps=VALUE");
}

Options options_parse(int argc, char **argv) {
  Options options = {.command = argv,
                     .out = "tea.out",
                     .model = model_in_name(argv[0]),
                     .device = DEVICE_BY_RANK,
                     .tuned = true,
                     .tolerance = NAN};
  optind = 0;
  for (int code, at = 1; (code = next_option(argc, argv)) != -1; at = optind) {
    const char **path = path_for(&options, code);
    if (code == '?')
      fail(STATUS_BAD_INPUT, "unknown option '%s'; see --help", argv[at]);
    /* An option is never taken for a file's name: `--dump --quiet` is a slip. */
    if (code == ':' || (path && (!*optarg || strncmp(optarg, "--", 2) == 0)))
      fail(STATUS_BAD_INPUT, "%s needs a value; see --help", argv[at]);
    if (path)
      *path = optarg;
    else
      read_option(&options, code, optarg);
  }
  for (; optind < argc; optind++) /* after "--" */
    read_operand(&options, argv[optind]);

  check_combination(&options);
  options.deck_options.initial_file = options.initial;
  options.deck_options.restart_file = options.restart;
  return options;
}

void options_destroy(Options *options) {
  for (int n = 0; n < options->deck_options.override_count; n++)
    free(options->deck_options.overrides[n].keyword);
  free(options->deck_options.overrides);
  free(options->model);
}
