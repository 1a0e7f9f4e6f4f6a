#include "run/folder.h"

#include "base/ranks.h"
#include "base/report.h"
#include "diagnostics/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool make_folders(const char *folder) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/", folder);
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    if (mkdir(path, 0777) != 0 && errno != EEXIST) return false;
  }
  return true;
}

// Counts the files in `folder`/`part` that match a pattern, and removes them if asked.
static int sweep(const char *folder, const char *part, const char *pattern, bool remove) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, part);
  DIR *listing = opendir(path);
  int count = 0;
  for (const struct dirent *entry; listing && (entry = readdir(listing));)
    if (fnmatch(pattern, entry->d_name, 0) == 0)
      count += !remove || unlinkat(dirfd(listing), entry->d_name, 0) != 0;
  if (listing) closedir(listing);
  return count;
}

// Returns how many of a run's files are left.
static int sweep_run(const char *folder, bool remove) {
  static const char *const texts[] = {"deck.txt", "history.csv", "summary.json"};
  int count = 0;
  for (int k = 0; k < 3; k++) count += sweep(folder, ".", texts[k], remove);
  for (Series series = 0; series < SERIES_COUNT; series++)
    for (int unfinished = 0; unfinished < 2; unfinished++) {
      char pattern[64];
      snprintf(pattern, sizeof pattern, "%s.[0-9]*[0-9].h5%s", series_name(series),
               unfinished ? ".part" : "");
      count += sweep(folder, series_name(series), pattern, remove);
    }
  return count;
}

void folder_claim(const char *folder, bool overwrite) {
  const bool first = this_rank() == 0;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/.lock", folder);
  // The descriptor stays open: the lock lasts as long as the process, and no longer.
  const int lock =
      first && make_folders(folder) ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
  fail_if_any(first && lock < 0, "cannot write in %s: %s. Choose another folder with --output",
              folder, strerror(errno));
  fail_if_any(first && lockf(lock, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES),
              "another job is writing to %s. Wait for it, or choose another folder with --output",
              folder);

  const bool occupied = first && sweep_run(folder, overwrite) > 0;
  refuse_if_any(occupied && !overwrite,
                "%s holds an earlier run. Continue it with --restart, replace it with --overwrite, "
                "or choose another folder with --output",
                folder);
  fail_if_any(occupied, "cannot remove the earlier run in %s. Check its permissions", folder);
}

static bool write_text(const char *path, void print(FILE *, const void *), const void *subject) {
  char unfinished[PATH_MAX + 8];
  snprintf(unfinished, sizeof unfinished, "%s.part", path);
  FILE *file = fopen(unfinished, "w");
  if (!file) return false;
  print(file, subject);
  const bool written = !ferror(file);
  return fclose(file) == 0 && written && rename(unfinished, path) == 0;
}

void folder_write_text(const char *folder, const char *name, void print(FILE *, const void *),
                       const void *subject) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  const bool failed = this_rank() == 0 && !write_text(path, print, subject);
  fail_if_any(failed, "cannot write %s: %s. Check its folder's permissions, free space and quota",
              path, strerror(errno));
}
