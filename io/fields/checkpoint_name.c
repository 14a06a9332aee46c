#include "io/fields/checkpoint_name.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/fields/field_reader.h"
#include "io/fields/frames.h"
#include "src/base/text.h"

#define SPARE_MARK ".other-"

/* Opening it makes NFS look at the server, and not at its cache. */
static char *version_of(Context *context, const char *path) {
  struct stat status;
  const int descriptor = open(path, O_RDONLY | O_NONBLOCK);
  const bool exists = (descriptor < 0 ? stat(path, &status) : fstat(descriptor, &status)) == 0;
  if (descriptor >= 0)
    close(descriptor);
  return exists ? text_format(context, "%llu %lld.%ld", (unsigned long long)status.st_ino,
                              (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec)
                : NULL;
}

static char *spare_name(Context *context, const char *wanted, int number) {
  const int stem = hdf5_stem_length(wanted);
  return text_format(context, "%.*s" SPARE_MARK "%d%s", stem, wanted, number, wanted + stem);
}

static bool is_same_problem(const FieldHeader *a, const FieldHeader *b) {
  bool is_same = a->problem_id != 0 && a->problem_id == b->problem_id &&
                 shapes_equal(shape_of(&a->mesh), shape_of(&b->mesh));
  for (int axis = 0; is_same && axis < mesh_axes(&a->mesh); axis++) {
    const Limits first = mesh_limits(&a->mesh, axis), second = mesh_limits(&b->mesh, axis);
    is_same = first.least == second.least && first.most == second.most;
  }
  return is_same;
}

static double first_step_to_replace(const char *path, const FieldHeader *own) {
  struct stat status;
  FieldHeader found;
  if (stat(path, &status) != 0 || status.st_size == 0)
    return 0;
  return field_file_peek(path, &found) && is_same_problem(&found, own) ? found.state.step
                                                                       : HUGE_VAL;
}

CheckpointName checkpoint_name_create(Context *context, const char *wanted, const char *restart,
                                      const FieldHeader *own) {
  const char *mark = restart ? strstr(basename(restart), SPARE_MARK) : NULL;
  int number;
  char *path = mark && read_number_after(&mark, SPARE_MARK, &number)
                   ? spare_name(context, wanted, number)
                   : NULL;
  if (!path || !paths_collide(context, path, restart)) {
    release(path);
    path = text_format(context, "%s", wanted);
  }
  CheckpointName name = {context, wanted, .first = {path, version_of(context, path)}, .path = path};
  if (context->ranks.rank == 0 && !(restart && paths_collide(context, path, restart)))
    name.first_step = first_step_to_replace(path, own);
  return name;
}

/* Of the runs that would replace one version of a file, only one can create its token. */
static bool commit_if_unchanged(const Claim *claim, const Replacement *file) {
  Context *context = file->context;
  Replacement attempt = replacement_of(context, claim->path, this_author());
  char *before = version_of(context, claim->path);
  char *purpose = text_format(context, "%s/%s", basename(attempt.target), before ? before : "");
  char *token = partial_path(context, attempt.folder, (Author){0}, purpose);
  const int descriptor = open(token, O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (descriptor < 0 && errno != EEXIST)
    replacement_fail(file, strerror(errno));

  char *now = version_of(context, claim->path);
  const bool is_ours = !now || (claim->version && strcmp(now, claim->version) == 0);
  const bool may_commit = descriptor >= 0 && is_ours && !now == !before;
  if (may_commit)
    replacement_commit(
        &(Replacement){context, claim->path, attempt.target, attempt.folder, file->partial});
  if (descriptor >= 0) {
    close(descriptor);
    unlink(token);
  }
  release(now);
  release(token);
  release(purpose);
  release(before);
  replacement_destroy(&attempt);
  return may_commit;
}

/* The checkpoint under the spare name is now an earlier one of this run's own. */
static void give_up_spare(CheckpointName *name) {
  char *now = version_of(name->context, name->spare.path);
  if (now && strcmp(now, name->spare.version) == 0)
    unlink(name->spare.path);
  release(now);
  note(name->context, "this run has caught up with %s, so its checkpoints now go there",
       name->first.path);
  name->spare = (Claim){0};
}

static Claim *commit_to_spare(CheckpointName *name, const Replacement *file, const char *reason) {
  int number = 1;
  while (!name->spare.path || !commit_if_unchanged(&name->spare, file))
    name->spare = (Claim){spare_name(name->context, name->wanted, ++number), NULL};
  if (number > 1)
    note(name->context, "%s %s, so this run's go to %s", reason, name->first.path,
         name->spare.path);
  return &name->spare;
}

void checkpoint_name_commit(CheckpointName *name, const Replacement *file, int step) {
  char *written = version_of(name->context, file->partial);
  Claim *used = &name->first;
  if (step < name->first_step) {
    used = commit_to_spare(name, file,
                           isinf(name->first_step) ? "another problem's checkpoint may be in"
                                                   : "a later checkpoint of this problem is in");
  } else if (!commit_if_unchanged(used, file)) {
    name->first_step = HUGE_VAL;
    used = commit_to_spare(name, file, "another run has written a checkpoint to");
  } else if (name->spare.path) {
    give_up_spare(name);
  }
  release(used->version);
  used->version = written;
  name->path = used->path;
}
