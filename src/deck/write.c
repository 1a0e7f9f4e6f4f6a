// The table of keys as text: a resolved deck, and the reference page.
#include "deck/keys.h"

#include <string.h>

typedef struct {
  FILE *file;
  const Deck *deck;
  char section[MAX_KEY]; // of the last key written
  KeyUse use;            // of the keys that the reference is listing
} Writer;

// Writes a header in `format` if the key opens a section, and returns the key's name within it.
static const char *enter_section(Writer *writer, const Key *key, const char *format) {
  const char *dot = strrchr(key->path, '.');
  char section[MAX_KEY] = "", header[MAX_KEY + 2] = "";
  append(section, sizeof section, "%.*s", (int)(dot - key->path), key->path);
  if (strcmp(section, writer->section) != 0) {
    memcpy(writer->section, section, sizeof section);
    const char *repeated = repeated_section(section);
    append(header, sizeof header, repeated ? "[[%s]]" : "[%s]", repeated ? repeated : section);
    fprintf(writer->file, format, header);
  }
  return dot + 1;
}

static void write_key(void *context, const Key *key) {
  Writer *writer = context;
  if (!key->size && key->use != KEY_FIXED) return;
  if (key->unsaved_species > 0 && species_number(key->path) <= key->unsaved_species) return;
  const char *name = enter_section(writer, key, "\n%s\n");
  fprintf(writer->file, "  %s = ", name);
  if (key->size)
    key->type->write(
        &(Member){writer->file, writer->deck, key, (const char *)writer->deck + key->offset});
  else
    fputs(key->fallback, writer->file);
  fputc('\n', writer->file);
}

void deck_write(const Deck *deck, FILE *file) {
  fputs("# Every key as resolved, defaults included. As a deck, this gives the same run.\n", file);
  keys_visit(deck, write_key, &(Writer){.file = file, .deck = deck});
}

static void write_default(FILE *file, const Key *key) {
  if (*key->fallback)
    fprintf(file, "`%s`", key->fallback);
  else
    fputs(key->required ? "required" : key->rule ? key->rule : "none", file);
}

static void describe_stored(Writer *writer, const Key *key) {
  static const char *const edits[] = {[EDIT_NEVER] = "fixed",
                                      [EDIT_FREELY] = "free",
                                      [EDIT_TO_LENGTHEN] = "longer in x",
                                      [EDIT_WITH_LENGTH] = "fixed, or as many cells",
                                      [EDIT_SAME_CELLS] = "as many cells"};
  FILE *file = writer->file;
  char values[MAX_PHRASE];
  if (key->choices)
    describe_choices(key->choices, values);
  else
    describe_range(key, values);
  const char *name = enter_section(
      writer, key,
      "\n## `%s`\n\n| key | value | default | on restart | meaning |\n|---|---|---|---|---|\n");
  fprintf(file, "| `%s` | %s%s%s | ", name, key->type->name, *values ? ": " : "", values);
  write_default(file, key);
  fprintf(file, " | %s | %s", edits[key->edit], key->meaning);
}

static void describe_key(void *context, const Key *key) {
  Writer *writer = context;
  FILE *file = writer->file;
  const KeyUse listed_as = key->use == KEY_FIXED  ? KEY_UNAVAILABLE
                           : key->use == KEY_TERM ? KEY_STORED
                                                  : key->use;
  if (listed_as != writer->use) return;
  if (key->use == KEY_UNNEEDED) {
    fprintf(file, "- `%s`\n", key->path);
    return;
  }
  if (listed_as == KEY_STORED) {
    describe_stored(writer, key);
  } else {
    fprintf(file, "| `%s` | ", key->path);
    write_default(file, key);
    fprintf(file, " | %s", key->meaning);
  }
  if (key->former) fprintf(file, " Also read as `%s`.", key->former);
  fputs(" |\n", file);
}

void deck_write_reference(FILE *file) {
  static const struct {
    KeyUse use;
    const char *opening;
  } parts[] = {
      {KEY_STORED, "# Deck keys\n\n"
                   "This page is the output of `foreshock --keys`. [Decks](deck.md) explains the "
                   "syntax and the\n"
                   "units. A problem generator may add keys of its own to `[setup]`.\n"},
      {KEY_UNAVAILABLE,
       "\n## Refused\n\n"
       "These keys ask for something that this version lacks, and are refused unless they have "
       "their\n"
       "neutral value. `#` stands for a species' number and `*` for any key of the section.\n\n"
       "| key | neutral value | asks for |\n|---|---|---|\n"},
      {KEY_UNNEEDED, "\n## Not needed\n\n"
                     "These keys tune Entity's storage and logging. One notice lists those that a "
                     "deck gives.\n\n"},
  };
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    fputs(parts[i].opening, file);
    keys_visit_rows(describe_key, &(Writer){.file = file, .use = parts[i].use});
  }
}

void deck_write_problem_reference(const Problem *problem, FILE *file) {
  fprintf(file,
          "# Keys of the generator \"%s\"\n\n%s. `foreshock --keys` lists those of every deck.\n",
          problem->name, problem->keys[0].name ? "These are its own" : "It has none of its own");
  keys_visit_problem(problem, describe_key, &(Writer){.file = file, .use = KEY_STORED});
}
