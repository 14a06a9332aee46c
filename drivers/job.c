#include "drivers/job.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comms/ranks.h"
#include "drivers/signals.h"
#include "src/base/clock.h"
#include "src/base/memory.h"

/* How long a rank that has failed waits for all to fail, and then for word from a lower one. */
static const double SECONDS_TO_AGREE = 2, SECONDS_TO_HEAR = 0.5;

static const double LONGEST_PAUSE = 0.25;

/* Sleeps between tests, for longer each time, since other ranks may need the cores. */
static bool completes_within(MPI_Request *request, double seconds, bool is_idle) {
  const double began = seconds_now();
  for (int is_complete = 0;;) {
    MPI_Test(request, &is_complete, MPI_STATUS_IGNORE);
    const double waited = seconds_now() - began;
    if (is_complete || waited >= seconds)
      return is_complete;
    const double pause = fmin(0.001 + waited / 20, LONGEST_PAUSE);
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * pause)}, NULL);
    if (is_idle)
      signals_pass_on();
  }
}

/* MPI_COMM_WORLD is kept for the exit status, which idle ranks wait for from the start. */
static _Noreturn void exit_with_rank_0(Job *job, int status, bool is_idle) {
  fflush(NULL);
  tealeaf_destroy(job->run);
  release_since(&job->context, NULL);
  forget_notices(&job->context);
  MPI_Comm_free(&job->failing);
  MPI_Request request;
  MPI_Ibcast(&status, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
  if (is_idle)
    completes_within(&request, HUGE_VAL, true);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
  exit(status);
}

void job_exit(Job *job, int status) { exit_with_rank_0(job, status, false); }

/* The others may be waiting where no alarm reaches them, as in MPI-IO, so this has a time limit.
 * Returns whether all have failed. If only some have, it returns on the lowest of them alone. */
static bool all_fail_in_time(const Job *job) {
  const Ranks *ranks = &job->context.ranks;
  MPI_Request everyone, request;
  int has_told = 0, lower_has_failed = 0, messages = 0;
  MPI_Ibarrier(job->failing, &everyone);
  if (!completes_within(&everyone, SECONDS_TO_AGREE, false)) {
    has_told = 1;
    for (int higher = ranks->rank + 1; higher < ranks->size; higher++) {
      MPI_Isend(NULL, 0, MPI_BYTE, higher, 0, job->failing, &request);
      MPI_Request_free(&request);
    }
    if (!completes_within(&everyone, SECONDS_TO_HEAR, false)) {
      MPI_Iprobe(MPI_ANY_SOURCE, 0, job->failing, &lower_has_failed, MPI_STATUS_IGNORE);
      if (!lower_has_failed)
        return false;
      completes_within(&everyone, HUGE_VAL, false);
    }
  }
  /* MPICH aborts if a message is left unreceived. */
  MPI_Scan(&has_told, &messages, 1, MPI_INT, MPI_SUM, job->failing);
  for (messages -= has_told; messages > 0; messages--)
    MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, job->failing, MPI_STATUS_IGNORE);
  return true;
}

static void print_error(const char *message) { fprintf(stderr, "tealeaf: error: %s\n", message); }

void job_print_error(const Job *job, const char *message) {
  if (job->context.ranks.rank == 0)
    print_error(message);
}

/* If every rank fails, as they do when the library returns a failure, rank 0 prints the error and
 * all finalize MPI. If only some do, the lowest prints it and aborts the job. */
static void end_job(Context *context) {
  Job *job = (Job *)context;
  fflush(NULL);
  bool all_failed = context->all_have_failed || all_fail_in_time(job);
  if (!all_failed || context->ranks.rank == 0)
    print_error(context->message);
  if (all_failed)
    job_exit(job, (int)context->status);
  MPI_Abort(MPI_COMM_WORLD, (int)context->status);
}

static void print_notice(Context *context, Notice notice) {
  log_notice(&((Job *)context)->log, notice);
}

static void work_on(Job *job, MPI_Comm comm) {
  job->context.ranks = ranks_create(comm);
  MPI_Comm_dup(comm, &job->failing);
}

static bool has_launcher(void) {
  static const char *const PREFIXES[] = {"OMPI_COMM_", "PMI",   "SLURM_", "ALPS_",
                                         "PALS_",      "FLUX_", "JSM_"};
  for (char **variable = environ; *variable; variable++)
    for (size_t n = 0; n < sizeof PREFIXES / sizeof *PREFIXES; n++)
      if (strncmp(*variable, PREFIXES[n], strlen(PREFIXES[n])) == 0)
        return true;
  return false;
}

/* For a process on its own, Open MPI would spend a quarter of a second on starting a daemon and
 * seeking networks. Only --loopback sends it messages. With no daemon, all such processes would
 * share one temporary folder, which each removes as it ends. */
static void hasten_lone_start(int argc, char **argv) {
  for (int n = 1; n < argc; n++)
    if (strncmp(argv[n], "--loopback", strlen("--lo")) == 0) /* it may be shortened */
      return;
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
}

static int allowed_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                         : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void job_start(Job *job, int *argc, char ***argv) {
  /* MPI's hwloc would start every OpenCL runtime and load the system's libstdc++, before a model
   * can configure the one or bring its own, newer copy of the other. */
  setenv("HWLOC_PLUGINS_BLACKLIST", "hwloc_opencl,hwloc_xml_libxml", 0);
  /* Open MPI's shared file pointers, which HDF5 never uses, need a temporary folder that another
   * run may remove as it ends. */
  setenv("OMPI_MCA_sharedfp", "^sm,lockedfile", 0);
  /* Otherwise each kernel is loaded at its first launch, inside the wall clock. */
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);
  if (!has_launcher())
    hasten_lone_start(*argc, *argv);
  int provided;
  MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
  *job = (Job){.context = {.on_notice = print_notice, .unwind = end_job},
               .log = {.context = &job->context, .screen = stdout},
               .cores = allowed_cores()};
  work_on(job, MPI_COMM_WORLD);
}

void job_check(Job *job, TealeafStatus status) {
  bool is_warning;
  for (const char *message; (message = tealeaf_next_notice(job->run, &is_warning));)
    (is_warning ? warn : note)(&job->context, "%s", message);
  if (status != TEALEAF_OK)
    fail(&job->context, status, "%s", tealeaf_error(job->run));
}

void job_keep(Job *job, int ranks) {
  tealeaf_destroy(job->run);
  job->run = NULL;
  Ranks *all = &job->context.ranks;
  MPI_Comm kept;
  MPI_Comm_split(all->comm, all->rank < ranks ? 0 : MPI_UNDEFINED, all->rank, &kept);
  ranks_destroy(all);
  if (kept == MPI_COMM_NULL)
    exit_with_rank_0(job, TEALEAF_OK, true);
  MPI_Comm_free(&job->failing);
  work_on(job, kept);
  MPI_Comm_free(&kept);
}
