// The types of keys that take one value: how each is read, and written back.
#include "deck/keys.h"
#include "deck/spelling.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool reject(const Assignment *assignment, const Value *value, const char *format, ...) {
  Setting about = *assignment->setting;
  if (about.place) about.place = value->text;
  va_list arguments;
  va_start(arguments, format);
  tell_list(assignment->reader, SEVERITY_ERROR, &about, format, arguments);
  va_end(arguments);
  return false;
}

// The likely reason why something is not a plain number, word or flag.
static const char *likely_slip(const Value *value) {
  if (value->kind == VALUE_STRING) return "; leave out the quotes";
  if (value->kind != VALUE_BARE) return "; leave out the brackets";
  for (const char *c = value->text; c < value->text + value->length; c++) {
    if (*c == ',' && isdigit((unsigned char)c[1]))
      return "; use a point, not a comma, for decimals, and nothing between thousands";
    if (*c == ';' || (c[0] == '/' && c[1] == '/')) return "; a comment starts with #";
    if (*c == '*' || *c == '/' || *c == '^') return "; a deck does no arithmetic";
    if ((unsigned char)*c >= 0x80) return "; retype it, for it has a character outside ASCII";
  }
  return "";
}

static bool reject_type(const Assignment *assignment, const Value *value, const char *wanted) {
  return reject(assignment, value, "expected %s, not %.*s%s", wanted, SHOWN(value),
                likely_slip(value));
}

// Numbers.

void describe_range(const Key *key, char phrase[MAX_PHRASE]) {
  *phrase = '\0';
  if (key->min == 0 && key->max == 0) return;
  const bool capped = isfinite(key->max);
  if (key->min == DBL_MIN)
    append(phrase, MAX_PHRASE, capped ? "above 0, up to %.10g" : "above 0", key->max);
  else
    append(phrase, MAX_PHRASE, capped ? "from %.10g to %.10g" : "at least %.10g", key->min,
           key->max);
}

static bool check_range(const Assignment *assignment, const Value *value, double number) {
  const Key *key = assignment->key;
  char range[MAX_PHRASE];
  describe_range(key, range);
  return !*range || (number >= key->min && number <= key->max) ||
         reject(assignment, value, "must be %s, not %.*s. %s", range, SHOWN(value), key->meaning);
}

bool read_real(const Assignment *assignment, const Value *value, void *member) {
  double *real = member;
  if (!value_to_real(value, real)) return reject_type(assignment, value, "a finite number");
  return check_range(assignment, value, *real);
}

bool read_integer(const Assignment *assignment, const Value *value, void *member) {
  int64_t *integer = member;
  if (!value_to_integer(value, integer)) return reject_type(assignment, value, "a whole number");
  return check_range(assignment, value, (double)*integer);
}

// With 15 digits where those give the same number back, so that 0.1 stays 0.1.
void write_real(FILE *file, double real) {
  char text[32];
  snprintf(text, sizeof text, "%.15g", real);
  if (strtod(text, NULL) != real) snprintf(text, sizeof text, "%.17g", real);
  fprintf(file, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static void write_real_member(const Member *member) {
  write_real(member->file, *(const double *)member->data);
}

static void write_integer(const Member *member) {
  fprintf(member->file, "%" PRId64, *(const int64_t *)member->data);
}

static bool read_rank_count(const Assignment *assignment, const Value *value, void *member) {
  const int ranks = assignment->reader->source->ranks;
  return read_integer(assignment, value, member) &&
         (*(int64_t *)member == ranks ||
          reject(assignment, value, "is %.*s, but the number of ranks is %d; remove the key",
                 SHOWN(value), ranks));
}

// Flags.

static bool read_flag(const Assignment *assignment, const Value *value, void *member) {
  return value_to_flag(value, member) || reject_type(assignment, value, "true or false");
}

static void write_flag(const Member *member) {
  fputs(*(const bool *)member->data ? "true" : "false", member->file);
}

// Text.

bool read_text(const Assignment *assignment, const Value *value, char *text, size_t capacity) {
  // A shell takes the quotes off an override, so there a bare word will do.
  if (value->kind == VALUE_BARE && !assignment->setting->override)
    return reject(assignment, value, "expected text in straight quotes, such as \"%.*s\"",
                  SHOWN(value));
  if (value->kind == VALUE_LIST || value->kind == VALUE_TABLE)
    return reject_type(assignment, value, "text");
  const char *flaw = value_to_text(value, text, capacity);
  return !flaw || reject(assignment, value, "the text %s", flaw);
}

static bool read_text_member(const Assignment *assignment, const Value *value, void *member) {
  return read_text(assignment, value, member,
                   assignment->key->size ? assignment->key->size : MAX_NAME);
}

void write_text(FILE *file, const char *text) {
  fputc('"', file);
  for (; *text; text++) fprintf(file, strchr("\"\\", *text) ? "\\%c" : "%c", *text);
  fputc('"', file);
}

static void write_text_member(const Member *member) { write_text(member->file, member->data); }

static bool read_folder_name(const Assignment *assignment, const Value *value, void *member) {
  const char *name = member;
  if (!read_text_member(assignment, value, member)) return false;
  if (*name && !strchr(name, '/') && strcmp(name, ".") != 0 && strcmp(name, "..") != 0) return true;
  return reject(assignment, value,
                "%.*s cannot name a folder here; use a plain name, and --output for a path",
                SHOWN(value));
}

// Choices.

void describe_choices(const char *const *choices, char phrase[MAX_PHRASE]) {
  *phrase = '\0';
  for (int i = 0; choices[i]; i++)
    append(phrase, MAX_PHRASE, "%s\"%s\"",
           i == 0           ? ""
           : choices[i + 1] ? ", "
                            : " or ",
           choices[i]);
}

bool read_choice(const Assignment *assignment, const Value *value, const char *const *choices,
                 int *choice) {
  char word[MAX_NAME], phrase[MAX_PHRASE];
  if (!read_text(assignment, value, word, sizeof word)) return false;
  for (*choice = 0; choices[*choice]; ++*choice)
    if (!strcasecmp(word, choices[*choice])) return true;
  for (int i = 0; choices[i]; i++)
    if (resembles(word, choices[i]))
      return reject(assignment, value, "unknown name \"%s\"; did you mean \"%s\"?", word,
                    choices[i]);
  describe_choices(choices, phrase);
  return reject(assignment, value, "\"%s\" is not available in this version; use %s", word, phrase);
}

static bool read_choice_member(const Assignment *assignment, const Value *value, void *member) {
  return read_choice(assignment, value, assignment->key->choices, member);
}

static void write_choice(const Member *member) {
  write_text(member->file, member->key->choices[*(const int *)member->data]);
}

const Problem *loaded_problem;

static const Problem *choose_loaded(const Assignment *assignment, const Value *value,
                                    const char *name) {
  const char *loaded = loaded_problem->name;
  if (!setting_given(assignment->setting) || !strcasecmp(name, loaded)) return loaded_problem;
  if (assignment->reader->source->saved)
    reject(assignment, value,
           "the run was saved with the generator \"%s\", but --pgen gives \"%s\"; use the one that "
           "began it",
           name, loaded);
  else
    reject(assignment, value,
           "is \"%s\", but --pgen gives the generator \"%s\"; remove the key, or set it to that",
           name, loaded);
  return NULL;
}

static const Problem *choose_built_in(const Assignment *assignment, const Value *value,
                                      const char *name) {
  enum { MAX_PROBLEMS = 64 };
  const char *names[MAX_PROBLEMS + 1] = {0}, *near = NULL;
  for (int i = 0; i < MAX_PROBLEMS && built_in_problems[i]; i++) {
    names[i] = built_in_problems[i]->name;
    if (!strcasecmp(name, names[i])) return built_in_problems[i];
    if (resembles(name, names[i])) near = names[i];
  }
  char choices[MAX_PHRASE];
  describe_choices(near ? (const char *const[]){near, NULL} : names, choices);
  if (assignment->reader->source->saved)
    reject(assignment, value,
           "the run was saved with the generator \"%s\", which is not built in; give its file "
           "with --pgen",
           name);
  else
    reject(assignment, value,
           "no generator \"%s\" is built in; did you mean %s? For one of your own, give its file "
           "with --pgen",
           name, choices);
  return NULL;
}

static bool read_problem(const Assignment *assignment, const Value *value, void *member) {
  char name[MAX_NAME];
  if (!read_text(assignment, value, name, sizeof name)) return false;
  const Problem *problem =
      (loaded_problem ? choose_loaded : choose_built_in)(assignment, value, name);
  assignment->deck->problem = problem;
  if (problem) append(member, MAX_NAME, "%s", problem->name);
  return problem != NULL;
}

// Amounts of memory.

static const struct {
  const char *name;
  int64_t bytes;
} memory_units[] = {
    {"TiB", 1LL << 40}, {"TB", 1000000000000}, {"GiB", 1 << 30},
    {"GB", 1000000000}, {"MiB", 1 << 20},      {"MB", 1000000},
    {"KiB", 1 << 10},   {"kB", 1000},          {"B", 1},
};

static bool read_bytes(const Assignment *assignment, const Value *value, void *member) {
  char text[MAX_NAME], *unit;
  if (!read_text(assignment, value, text, sizeof text)) return false;
  if (!strcasecmp(text, "auto")) return true;
  const double amount = strtod(text, &unit);
  unit += strspn(unit, " ");
  for (size_t i = 0; i < sizeof memory_units / sizeof *memory_units; i++) {
    const double bytes = amount * (double)memory_units[i].bytes;
    if (strcasecmp(unit, memory_units[i].name) != 0 || !(bytes >= 1 && bytes <= 0x1p53)) continue;
    *(int64_t *)member = (int64_t)bytes;
    return true;
  }
  return reject(assignment, value,
                "expected an amount and its unit, such as \"90 GiB\" or \"500 MB\", not \"%s\"",
                text);
}

static void write_bytes(const Member *member) {
  const int64_t bytes = *(const int64_t *)member->data;
  size_t i = 0;
  while (bytes % memory_units[i].bytes != 0) i++;
  if (bytes == 0)
    write_text(member->file, "auto");
  else
    fprintf(member->file, "\"%" PRId64 " %s\"", bytes / memory_units[i].bytes,
            memory_units[i].name);
}

// Spans of wall-clock time.

static bool read_clock(const Assignment *assignment, const Value *value, void *member) {
  char text[MAX_NAME] = "", hours[7], minutes[3], seconds[3];
  if (!read_text(assignment, value, text, sizeof text)) return false;
  if (!*text) return true;
  int end = 0;
  sscanf(text, "%6[0-9]:%2[0-9]:%2[0-9]%n", hours, minutes, seconds, &end);
  if (end == 0 || text[end] || strtod(minutes, NULL) >= 60 || strtod(seconds, NULL) >= 60)
    return reject(assignment, value, "expected \"HH:MM:SS\", such as \"36:00:00\", not \"%s\"",
                  text);
  *(double *)member =
      3600 * strtod(hours, NULL) + 60 * strtod(minutes, NULL) + strtod(seconds, NULL);
  return true;
}

static void write_clock(const Member *member) {
  const long long seconds = llround(*(const double *)member->data);
  fprintf(member->file, "\"%02lld:%02lld:%02lld\"", seconds / 3600, seconds / 60 % 60,
          seconds % 60);
}

const Type real_type = {"number", read_real, write_real_member};
const Type integer_type = {"whole number", read_integer, write_integer};
const Type rank_count_type = {"whole number", read_rank_count, NULL};
const Type flag_type = {"true or false", read_flag, write_flag};
const Type text_type = {"text", read_text_member, write_text_member};
const Type folder_name_type = {"text with no /", read_folder_name, write_text_member};
const Type choice_type = {"name", read_choice_member, write_choice};
const Type problem_type = {"name", read_problem, write_text_member};
const Type bytes_type = {"text", read_bytes, write_bytes};
const Type clock_type = {"\"HH:MM:SS\"", read_clock, write_clock};
