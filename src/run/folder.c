#include "run/folder.h"

#include "base/ranks.h"
#include "diagnostics/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// The ending of a checkpoint that a restart has passed over.
#define DAMAGED ".damaged"

StepFiles checkpoints_in(const char *folder, const char *path) {
  return (StepFiles){*path ? path_of("%s", path) : path_of("%s/checkpoints", folder), "checkpoint"};
}

static void make_writable(const char *folder, const char *option) {
  const bool failed = this_rank() == 0 &&
                      !(make_folders(folder) && access(path_of("%s/.", folder).text, W_OK) == 0);
  fail_if_any(failed, "cannot write in %s: %s. Choose another folder with %s", folder,
              strerror(errno), option);
}

// The descriptor stays open: the lock lasts as long as the process, and no longer.
static void lock(const char *folder, const char *option) {
  make_writable(folder, option);
  const bool first = this_rank() == 0;
  const Path path = path_of("%s/.lock", folder);
  const int file = first ? open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
  fail_if_any(first && file < 0, "cannot write in %s: %s. Choose another folder with %s", folder,
              strerror(errno), option);
  const int error = first && lockf(file, F_TLOCK, 0) != 0 ? errno : 0;
  fail_if_any(error == EAGAIN || error == EACCES,
              "another job is writing to %s. Wait for it, or choose another folder with %s", folder,
              option);
  if (error)
    warn("%s cannot be locked (%s), so a second job there would go unnoticed", folder,
         strerror(error));
}

void folder_lock(const char *folder, const Deck *deck) {
  const char *elsewhere = deck->checkpoint.write_path;
  lock(folder, "--output");
  if (*elsewhere)
    lock(elsewhere, "checkpoint.write_path");
  else if (deck->checkpoint.keep != 0)
    make_writable(checkpoints_in(folder, "").folder.text, "checkpoint.write_path");
}

bool folder_has(const char *folder, const char *name) {
  return ranks_max(this_rank() == 0 && file_exists(path_of("%s/%s", folder, name).text));
}

// The run's numbered files: its checkpoints in either place, and then its series.
enum { CHECKPOINT_PLACES = 2, FILE_KINDS = CHECKPOINT_PLACES + SERIES_COUNT };

static StepFiles files_of_kind(const char *folder, const Deck *deck, int kind) {
  if (kind >= CHECKPOINT_PLACES) return dump_files(folder, series_name(kind - CHECKPOINT_PLACES));
  return checkpoints_in(folder, kind ? deck->checkpoint.write_path : "");
}

bool folder_holds_run(const char *folder, const Deck *deck) {
  bool found = false;
  for (int kind = 0; kind < FILE_KINDS && this_rank() == 0; kind++) {
    const StepFiles files = files_of_kind(folder, deck, kind);
    found = found || step_files_newest(&files, INT64_MAX) >= 0;
  }
  return ranks_max(found) || folder_has(folder, "deck.txt") || folder_has(folder, "history.csv") ||
         folder_has(folder, "summary.json");
}

// They are renamed, not removed: the fault may have been the file system's, and may pass.
static bool set_aside_after(const StepFiles *files, int64_t step) {
  for (int64_t newest; (newest = step_files_newest(files, INT64_MAX)) > step;) {
    const Path path = step_file(files, newest);
    if (rename(path.text, path_of("%s" DAMAGED, path.text).text) != 0) return false;
  }
  return true;
}

// In an order that leaves a run to restart, or none, wherever it is cut short.
static bool rewind_files(const char *folder, const Deck *deck, int64_t step) {
  bool done = file_remove(path_of("%s/summary.json", folder).text);
  for (int kind = 0; kind < FILE_KINDS && done; kind++) {
    const StepFiles files = files_of_kind(folder, deck, kind);
    done = step_files_remove(&files, UNFINISHED, 0, INT64_MAX);
    if (kind < CHECKPOINT_PLACES && step >= 0)
      done = done && set_aside_after(&files, step);
    else
      done = done && step_files_remove(&files, "", step + 1, INT64_MAX);
    if (step < 0) done = done && step_files_remove(&files, DAMAGED, 0, INT64_MAX);
  }
  return done && (step >= 0 || file_remove(path_of("%s/history.csv", folder).text));
}

void folder_rewind(const char *folder, const Deck *deck, int64_t step) {
  const bool failed = this_rank() == 0 && !rewind_files(folder, deck, step);
  fail_if_any(failed, "cannot remove the earlier files in %s: %s. Check their permissions", folder,
              strerror(errno));
}

static bool prune(const StepFiles *files, int64_t keep, int64_t step) {
  if (!file_flush(files->folder.text)) return false; // the new name must outlast a power cut first
  for (int64_t kept = 1; kept < keep && step >= 0; kept++) step = step_files_newest(files, step);
  return keep < 0 || step_files_remove(files, "", 0, step - 1);
}

void folder_prune(const char *folder, const Deck *deck, int64_t step) {
  const StepFiles files = checkpoints_in(folder, deck->checkpoint.write_path);
  if (this_rank() == 0 && !prune(&files, deck->checkpoint.keep, step))
    warn("cannot remove old checkpoints from %s: %s", files.folder.text, strerror(errno));
}

void folder_write_text(const char *folder, const char *name, Printer *print, const void *subject) {
  const Path path = path_of("%s/%s", folder, name);
  const bool failed = this_rank() == 0 && !file_write_whole(path.text, print, subject);
  fail_if_any(failed, CANNOT_WRITE, path.text, strerror(errno));
}
