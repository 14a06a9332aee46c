#include "io/fields/checkpoint_name.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/fields/frames.h"
#include "src/text.h"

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

CheckpointName checkpoint_name_create(Context *context, const char *wanted, const char *restart) {
  const char *mark = restart ? strstr(basename(restart), SPARE_MARK) : NULL;
  int number;
  char *path = mark && read_number_after(&mark, SPARE_MARK, &number)
                   ? spare_name(context, wanted, number)
                   : NULL;
  if (!path || !paths_collide(context, path, restart)) {
    release(path);
    path = text_format(context, "%s", wanted);
  }
  return (CheckpointName){context, wanted, path, version_of(context, path)};
}

/* Of the runs that would replace one version of a file, only one can create its token. */
static bool commit_if_unchanged(const CheckpointName *name, const Replacement *file) {
  Context *context = file->context;
  Replacement attempt = replacement_of(context, name->path, this_author());
  char *before = version_of(context, name->path);
  char *purpose = text_format(context, "%s/%s", basename(attempt.target), before ? before : "");
  char *token = partial_path(context, attempt.folder, (Author){0}, purpose);
  const int descriptor = open(token, O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (descriptor < 0 && errno != EEXIST)
    replacement_fail(file, strerror(errno));

  char *now = version_of(context, name->path);
  const bool is_ours = !now || (name->version && strcmp(now, name->version) == 0);
  const bool may_commit = descriptor >= 0 && is_ours && !now == !before;
  if (may_commit)
    replacement_commit(
        &(Replacement){context, name->path, attempt.target, attempt.folder, file->partial});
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

void checkpoint_name_commit(CheckpointName *name, const Replacement *file) {
  Context *context = file->context;
  char *written = version_of(context, file->partial);
  int number = 1;
  while (!commit_if_unchanged(name, file)) {
    *name =
        (CheckpointName){context, name->wanted, spare_name(context, name->wanted, ++number), NULL};
  }
  if (number > 1)
    note(context, "another run has written a checkpoint to %s, so this run's go to %s", file->path,
         name->path);
  release(name->version);
  name->version = written;
}
