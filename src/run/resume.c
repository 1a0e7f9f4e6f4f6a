#include "run/resume.h"

#include "base/ranks.h"
#include "deck/edits.h"
#include "diagnostics/history.h"
#include "run/folder.h"
#include "run/summary.h"

#include <inttypes.h>
#include <string.h>

static int64_t newest_below(const StepFiles *files, int64_t limit) {
  return ranks_max(this_rank() == 0 ? step_files_newest(files, limit) : -1);
}

static void pass_over(Resume *resume, int64_t step, Flaw flaw) {
  warn("passing over the damaged checkpoint %s: %s", resume->path.text, flaw_text(flaw));
  resume->passed_over = step;
}

// Where checkpoints are looked for. The first wins a tie.
typedef enum { NOWHERE = -1, IN_WRITE_PATH, IN_RUN_FOLDER, IN_READ_PATH } Place;

// Reads the header of the newest checkpoint in the places up to `last`.
static Place open_newest(Resume *resume, const char *folder, const Deck *deck, Place last) {
  const char *const paths[] = {deck->checkpoint.write_path, "", deck->checkpoint.read_path};
  for (;;) {
    Place found = NOWHERE;
    int64_t step = -1;
    for (Place place = IN_WRITE_PATH; place <= last; place++) {
      const StepFiles files = checkpoints_in(folder, paths[place]);
      const int64_t newest = newest_below(&files, resume->passed_over);
      if (newest <= step) continue;
      step = newest, found = place;
      resume->path = step_file(&files, step);
    }
    if (found == NOWHERE) return found;
    const double start = MPI_Wtime();
    const Flaw flaw = checkpoint_read_header(resume->path.text, &resume->header, &resume->saved);
    resume->header_seconds = MPI_Wtime() - start;
    if (!flaw && resume->header.step == step) return found;
    pass_over(resume, step, flaw ? flaw : FLAW_HEADER);
  }
}

// A run that has started from read_path goes on from its own checkpoints, however far the run in
// read_path has come since.
static Place find_checkpoint(Resume *resume, const char *folder, const Deck *deck) {
  const Place own = open_newest(resume, folder, deck, IN_RUN_FOLDER);
  if (own != NOWHERE && strcmp(resume->saved.checkpoint.read_path, deck->checkpoint.read_path) == 0)
    return own;
  return open_newest(resume, folder, deck, IN_READ_PATH);
}

// The output in the folder must be of the same run, whether or not a checkpoint is.
static const Deck *admit_folder(const char *folder, const Deck *deck) {
  static Deck earlier, edited;
  if (!folder_has(folder, "deck.txt")) return NULL;
  deck_read_saved(&earlier, path_of("%s/deck.txt", folder).text);
  edited = *deck;
  deck_admit_edits(&edited, &earlier);
  return &earlier;
}

static bool nothing_left(const Run *run, int64_t checkpoint_step) {
  const int64_t finished = summary_finished_step(run->folder);
  if (finished < run->last_step && checkpoint_step <= run->last_step) return false;
  say("the run in %s has already reached step %" PRId64 ", so there is nothing to do; to extend "
      "it, raise simulation.runtime or --steps",
      run->folder, max_long(finished, checkpoint_step));
  return true;
}

// Step 0 is right only for a new folder, or a run that was killed before its first checkpoint.
static ResumePoint without_checkpoint(const Resume *resume, const Run *run, const Deck *deck) {
  const char *folder = run->folder, *read_path = deck->checkpoint.read_path;
  const StepFiles files = checkpoints_in(folder, read_path);
  const Deck *earlier = admit_folder(folder, deck);
  if (nothing_left(run, -1)) return RESUME_NOTHING_LEFT;
  if (resume->passed_over < INT64_MAX)
    fail_together(STATUS_FAILED,
                  "no whole checkpoint is left to continue %s from. Restore one, "
                  "or start again with --overwrite",
                  folder);

  if (strcmp(read_path, (earlier ? earlier : deck)->checkpoint.write_path) != 0 ||
      folder_has(folder, "summary.json") || (!earlier && folder_holds_run(folder, deck)))
    fail_together(STATUS_BAD_INPUT,
                  "there is no checkpoint in %s to continue from. Set "
                  "checkpoint.read_path to where they are, or start again with --overwrite",
                  files.folder.text);
  notice("there is no checkpoint in %s, so the run starts at step 0", files.folder.text);
  return RESUME_FROM_START;
}

ResumePoint resume_choose(Resume *resume, Run *run, Deck *deck) {
  const Place place = find_checkpoint(resume, run->folder, deck);
  if (place == NOWHERE) return without_checkpoint(resume, run, deck);
  deck_admit_edits(deck, &resume->saved);
  if (place == IN_READ_PATH) admit_folder(run->folder, deck);
  if (nothing_left(run, resume->header.step)) return RESUME_NOTHING_LEFT;
  checkpoint_admit_generator(&resume->header, deck);
  run->first_step = resume->header.step;
  checkpoint_carry_travel(deck, &resume->saved, run->first_step);
  return RESUME_FROM_CHECKPOINT;
}

bool resume_load(Resume *resume, Run *run) {
  const Flaw flaw = checkpoint_load(resume->path.text, &resume->header, &resume->saved,
                                    &run->simulation, &run->output);
  if (flaw) pass_over(resume, resume->header.step, flaw);
  return !flaw;
}

void resume_commit(const Resume *resume, Run *run) {
  const Deck *deck = run->simulation.deck, *saved = &resume->saved;
  const int64_t step = run->first_step;
  say("restart    at step %" PRId64 ", from %s", step, resume->path.text);
  deck_report_edits(deck, saved);
  if (resume->header.real_bytes > (int64_t)sizeof(real))
    notice("the checkpoint is in double precision, and has been rounded to single");
  if (deck_is_longer(deck, saved) && deck->injector_velocity == 0)
    warn("setup.injector_velocity is 0, so the plasma will not spread into the longer box");

  folder_rewind(run->folder, deck, step);
  const bool row_stays = step < run->last_step && interval_due(saved->stats.interval, saved, step);
  const bool has_rows = history_rewind(run->folder, row_stays ? step : step - 1);
  if (!has_rows || step == run->last_step) run_write_history(run);
}
