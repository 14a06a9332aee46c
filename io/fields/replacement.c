#include "io/fields/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "src/base/text.h"

static char *folder_of(Context *context, const char *path) {
  const char *slash = strrchr(path, '/');
  if (!slash)
    return text_format(context, ".");
  return text_format(context, "%.*s", slash == path ? 1 : (int)(slash - path), path);
}

char *path_resolved(Context *context, const char *path) {
  char real[PATH_MAX];
  if (realpath(path, real))
    return text_format(context, "%s", real);
  char *folder = folder_of(context, path);
  char *resolved =
      text_format(context, "%s/%s", realpath(folder, real) ? real : folder, basename(path));
  release(folder);
  return resolved;
}

bool is_a_stream(const char *path) {
  return strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
         strncmp(path, "/proc/", 6) == 0;
}

int hdf5_stem_length(const char *path) {
  const char *dot = strrchr(path, '.');
  const bool has_suffix = dot && (strcmp(dot, ".h5") == 0 || strcmp(dot, ".hdf5") == 0);
  return (int)(has_suffix ? (size_t)(dot - path) : strlen(path));
}

bool paths_collide(Context *context, const char *a, const char *b) {
  struct stat first, second;
  if (stat(a, &first) == 0 && stat(b, &second) == 0)
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
  char *real_a = path_resolved(context, a), *real_b = path_resolved(context, b);
  const bool same = strcmp(real_a, real_b) == 0;
  release(real_a);
  release(real_b);
  return same;
}

Replacement replacement_of(Context *context, const char *path, Author author) {
  Replacement replacement = {
      .context = context, .path = path, .target = path_resolved(context, path)};
  replacement.folder = folder_of(context, replacement.target);
  replacement.partial =
      partial_path(context, replacement.folder, author, basename(replacement.target));
  return replacement;
}

void replacement_destroy(Replacement *replacement) {
  release(replacement->target);
  release(replacement->folder);
  release(replacement->partial);
}

void replacement_fail(const Replacement *replacement, const char *reason) {
  unlink(replacement->partial);
  fail(replacement->context, TEALEAF_FAILED, "cannot write %s: %s", replacement->path, reason);
}

static int create_partial(const Replacement *replacement) {
  unlink(replacement->partial);
  return open(replacement->partial, O_RDWR | O_CREAT | O_EXCL, 0666);
}

int replacement_create(const Replacement *replacement) {
  const int descriptor = create_partial(replacement);
  if (descriptor < 0)
    replacement_fail(replacement, strerror(errno));
  return descriptor;
}

void replacement_commit(const Replacement *replacement) {
  struct stat old;
  if (stat(replacement->target, &old) == 0)
    chmod(replacement->partial, old.st_mode & ACCESSPERMS);
  if (rename(replacement->partial, replacement->target) != 0)
    replacement_fail(replacement, strerror(errno));
}

void replace_text_file(Context *context, const char *path,
                       void (*print)(FILE *stream, const void *content), const void *content) {
  Replacement replacement = replacement_of(context, path, this_author());
  FILE *stream = fdopen(replacement_create(&replacement), "w");
  if (!stream)
    replacement_fail(&replacement, strerror(errno));
  print(stream, content);
  const bool failed = ferror(stream);
  if (fclose(stream) != 0 || failed)
    replacement_fail(&replacement, strerror(errno));
  replacement_commit(&replacement);
  replacement_destroy(&replacement);
}

static Objection cannot_write(Context *context, const char *path, const char *reason) {
  return (Objection){TEALEAF_BAD_INPUT, text_format(context, "cannot write %s: %s", path, reason)};
}

Objection replacement_objection(Context *context, const char *path, double bytes) {
  struct stat status;
  const bool exists = stat(path, &status) == 0;
  /* A rename would put our file in the place of a device or a pipe. */
  if (exists ? !S_ISREG(status.st_mode) : !*basename(path))
    return cannot_write(context, path, "it is not a regular file");
  if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
    return cannot_write(context, path, strerror(errno));

  Replacement replacement = replacement_of(context, path, this_author());
  remove_abandoned_partials(replacement.folder);
  const int descriptor = create_partial(&replacement), error = errno;
  unlink(replacement.partial);
  replacement_destroy(&replacement);
  if (descriptor < 0)
    return cannot_write(context, path, strerror(error));
  struct statvfs disk;
  const bool has_size = fstatvfs(descriptor, &disk) == 0 && disk.f_blocks > 0;
  close(descriptor);

  const double room = has_size ? (double)disk.f_bavail * (double)disk.f_frsize : bytes;
  if (room >= bytes)
    return (Objection){TEALEAF_OK, NULL};
  return (Objection){TEALEAF_FAILED,
                     text_format(context,
                                 "cannot write %s: it needs %.1f MB, and its disk has %.1f MB free",
                                 path, 1e-6 * bytes, 1e-6 * room)};
}

void set_aside(Context *context, const char *path, int step) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
      is_a_stream(path))
    return;
  const char *dot = strrchr(basename(path), '.'), *ending = dot ? dot : "";
  const int stem = (int)(strlen(path) - strlen(ending));
  char *name = text_format(context, "%.*s.until-%05d%s", stem, path, step, ending);
  for (int number = 2; lstat(name, &status) == 0; number++) {
    release(name);
    name = text_format(context, "%.*s.until-%05d-%d%s", stem, path, step, number, ending);
  }
  if (rename(path, name) != 0)
    fail(context, TEALEAF_FAILED, "cannot keep the earlier %s as %s: %s", path, name,
         strerror(errno));
  note(context, "the earlier %s is now %s", path, name);
  release(name);
}
