// Paths, and files that appear whole or not at all. No call here is collective, and one that
// returns false leaves the cause in errno.
#pragma once

#include "base/report.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

// The ending of a file that is still being written.
#define UNFINISHED ".part"

// The message for a path and a cause.
#define CANNOT_WRITE                                                                               \
  "cannot write %s: %s. Check its folder's permissions, free space and quota, then continue "      \
  "with --restart"

typedef struct {
  char text[PATH_MAX];
} Path;

PRINTF_LIKE(1) Path path_of(const char *format, ...);

bool file_exists(const char *path);
// A file that is not there counts as removed.
bool file_remove(const char *path);
// Waits until a file, or a folder's list of names, is on the disk.
bool file_flush(const char *path);
// Renames `path` + UNFINISHED to `path`.
bool file_publish(const char *path);

// Writes a file aside, flushes it and renames it.
typedef void Printer(FILE *file, const void *subject);
bool file_write_whole(const char *path, Printer *print, const void *subject);

// Makes a folder, and those above it, where missing.
bool make_folders(const char *folder);

// The files `folder`/`stem`.<step>.h5.
typedef struct {
  Path folder;
  const char *stem;
} StepFiles;

Path step_file(const StepFiles *files, int64_t step);

// The highest step under `limit` that has a file; -1 if there is none.
int64_t step_files_newest(const StepFiles *files, int64_t limit);

// Removes those from step `first` to `last` whose name goes on with `ending`, which may be empty.
bool step_files_remove(const StepFiles *files, const char *ending, int64_t first, int64_t last);
