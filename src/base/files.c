#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STEP_FILE_NAME "%s.%08" PRId64 ".h5%s"

Path path_of(const char *format, ...) {
  Path path;
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(path.text, sizeof path.text, format, arguments);
  va_end(arguments);
  if (length >= PATH_MAX) fail_alone("the path %.80s... is too long; shorten it", path.text);
  return path;
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool file_remove(const char *path) { return unlink(path) == 0 || errno == ENOENT; }

bool file_flush(const char *path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool flushed = fsync(file) == 0 || errno == EINVAL; // a file system with nothing to flush
  return close(file) == 0 && flushed;
}

bool file_publish(const char *path) {
  return rename(path_of("%s" UNFINISHED, path).text, path) == 0;
}

bool file_write_whole(const char *path, Printer *print, const void *subject) {
  const Path unfinished = path_of("%s" UNFINISHED, path);
  FILE *file = fopen(unfinished.text, "w");
  if (!file) return false;
  print(file, subject);
  const bool written = !ferror(file);
  return fclose(file) == 0 && written && file_flush(unfinished.text) && file_publish(path);
}

bool make_folders(const char *folder) {
  Path path = path_of("%s/", folder);
  for (char *slash = path.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    if (mkdir(path.text, 0777) != 0 && errno != EEXIST) return false;
  }
  return true;
}

Path step_file(const StepFiles *files, int64_t step) {
  return path_of("%s/" STEP_FILE_NAME, files->folder.text, files->stem, step, "");
}

// Negative for any name but those that step_file gives, so that a user's own files are safe.
static int64_t step_named(const StepFiles *files, const char *ending, const char *name) {
  const char *dot = strchr(name, '.');
  const int64_t step = dot ? strtoll(dot + 1, NULL, 10) : -1;
  return strcmp(name, path_of(STEP_FILE_NAME, files->stem, step, ending).text) == 0 ? step : -1;
}

int64_t step_files_newest(const StepFiles *files, int64_t limit) {
  int64_t newest = -1;
  DIR *listing = opendir(files->folder.text);
  if (!listing) return newest;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    const int64_t step = step_named(files, "", entry->d_name);
    if (step > newest && step < limit) newest = step;
  }
  closedir(listing);
  return newest;
}

bool step_files_remove(const StepFiles *files, const char *ending, int64_t first, int64_t last) {
  DIR *listing = opendir(files->folder.text);
  if (!listing) return errno == ENOENT || errno == ENOTDIR;
  bool removed = true;
  for (const struct dirent *entry; removed && (entry = readdir(listing));) {
    const int64_t step = step_named(files, ending, entry->d_name);
    if (step >= first && step <= last) removed = unlinkat(dirfd(listing), entry->d_name, 0) == 0;
  }
  return closedir(listing) == 0 && removed;
}
