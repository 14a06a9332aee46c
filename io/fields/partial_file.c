#include "io/fields/partial_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "src/base/text.h"

enum { SECONDS_A_DAY = 86400 };

Author this_author(void) {
  /* Containers may share a host's name, and number their processes apart. */
  char host[256] = "", processes[64] = "";
  gethostname(host, sizeof host - 1);
  if (readlink("/proc/self/ns/pid", processes, sizeof processes - 1) < 0)
    *processes = '\0';
  return (Author){text_hash(text_hash(TEXT_HASH_START, host), processes), getpid()};
}

char *partial_path(Context *context, const char *folder, Author author, const char *purpose) {
  return text_format(context, "%s/tealeaf-%" PRIx64 "-%ld-%" PRIx64 ".partial", folder, author.host,
                     author.process, text_hash(TEXT_HASH_START, purpose));
}

static bool is_abandoned(DIR *folder, const char *name, uint64_t this_host) {
  Author author;
  if (sscanf(name, "tealeaf-%" SCNx64 "-%ld-", &author.host, &author.process) == 2 &&
      author.host == this_host)
    return kill((pid_t)author.process, 0) != 0 && errno == ESRCH;
  struct stat status;
  return fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
         time(NULL) - status.st_mtime > SECONDS_A_DAY;
}

void remove_abandoned_partials(const char *folder) {
  DIR *listing = opendir(folder);
  if (!listing)
    return;
  const uint64_t this_host = this_author().host;
  for (struct dirent *entry; (entry = readdir(listing));)
    if (fnmatch("tealeaf-+([0-9a-f-]).partial", entry->d_name, FNM_EXTMATCH) == 0 &&
        is_abandoned(listing, entry->d_name, this_host))
      unlinkat(dirfd(listing), entry->d_name, 0);
  closedir(listing);
}
