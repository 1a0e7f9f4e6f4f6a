// Which generator made a checkpoint, and whether a restart has the same.
#include "checkpoint/format.h"
#include "deck/parse.h"
#include "generator/load.h"

#include <inttypes.h>

static uint64_t origin_checksum(const Origin *origin) {
  return checksum_words((uint64_t[]){origin->digest, (uint64_t)origin->loaded}, 0, 2);
}

static Origin origin_of(const Deck *deck) {
  return (Origin){true, generator_digest(deck), deck->problem == loaded_problem};
}

void origin_write(Node root, const Deck *deck) {
  const Origin origin = origin_of(deck);
  const uint64_t checksum = origin_checksum(&origin);
  attribute_text(root, "generator", deck->pgen);
  attribute_scalar(root, "generator_digest", VALUE_U64, &origin.digest);
  attribute_int(root, "generator_loaded", origin.loaded);
  attribute_scalar(root, "generator_checksum", VALUE_U64, &checksum);
}

bool origin_read(Hdf5Input *input, Origin *origin) {
  origin->known = H5Aexists(input->file, "generator") != 0;
  if (!origin->known) return true;
  uint64_t checksum = 0;
  input_attribute(input, "generator_digest", VALUE_U64, 1, &origin->digest);
  input_attribute(input, "generator_loaded", VALUE_I64, 1, &origin->loaded);
  input_attribute(input, "generator_checksum", VALUE_U64, 1, &checksum);
  return checksum == origin_checksum(origin);
}

// An edit may be to a comment, or needed for a new release, so it must not strand a run.
void checkpoint_admit_generator(const Header *header, const Deck *deck) {
  const Origin saved = header->origin, now = origin_of(deck);
  if (!saved.known || saved.digest == now.digest) return;
  if (saved.loaded && !now.loaded)
    fail_together(STATUS_BAD_INPUT,
                  "the run was saved with a generator \"%s\" from --pgen (digest %016" PRIx64
                  "), which is not the built-in one of that name; give its file with --pgen",
                  deck->pgen, saved.digest);
  warn("the source of the generator \"%s\" has changed since the run was saved (digest %016" PRIx64
       ", was %016" PRIx64 "); the run goes on with the new one",
       deck->pgen, now.digest, saved.digest);
}
