// Turns the file and the overrides into settings.
//
// inih pairs each name with its section. It cannot take TOML as it stands: it reads an indented key
// as a continuation, cuts long lines and knows nothing of quotes. So it is fed only the head of
// each statement, "[section]" or "name =", and its handler scans the value from the original text.
#include "deck/reader.h"

#include <ctype.h>
#include <ini.h>
#include <string.h>

enum { MAX_SECTION = 49 }; // inih silently cuts longer ones

typedef struct {
  Reader *reader;
  Scanner scanner;
  const char *statement; // where the current one starts
  const char *override;  // the --set argument being read, if any
  bool section_lost;     // the last header was unreadable, so its keys have no home
  bool gave_up;
} Syntax;

static Setting setting_at(const Syntax *syntax, const char *place) {
  return (Setting){.place = syntax->override ? NULL : place, .override = syntax->override};
}

static void complain(Syntax *syntax, const char *what) {
  const Setting here = setting_at(syntax, syntax->statement);
  tell(syntax->reader, SEVERITY_ERROR, &here, "%s", what);
}

static bool is_repeatable(const char *section) {
  const char *repeated = repeated_section(section);
  return repeated && !strcmp(section, repeated);
}

// An override replaces what came before; the file may give each key once.
static void store(Syntax *syntax, const Setting *setting) {
  Reader *reader = syntax->reader;
  Setting *earlier = setting_named(reader, setting->path);
  const int species = species_number(setting->path);
  if (species > reader->species_count) reader->species_count = species;
  const int histogram = histogram_number(setting->path);
  if (histogram > reader->histogram_count) reader->histogram_count = histogram;
  if (earlier && syntax->override) {
    *earlier = *setting;
  } else if (earlier) {
    tell(reader, SEVERITY_ERROR, setting, "repeated from line %d; remove one of the two",
         line_at(reader, earlier->place));
  } else if (reader->given_count < MAX_GIVEN_KEYS) {
    reader->settings[reader->given_count++] = *setting;
  } else if (!syntax->gave_up) {
    complain(syntax, "a deck may hold at most 512 keys");
    syntax->gave_up = true;
  }
}

// Stores a value, or each member of an inline table or of a list of them.
static void store_flattened(Syntax *syntax, const Setting *setting) {
  const Value *value = setting->value;
  const bool table = value && value->kind == VALUE_TABLE;
  if (!table && !(value && value->first && is_repeatable(setting->path))) {
    store(syntax, setting);
    return;
  }
  int number = 0;
  for (const Value *item = value->first; item; item = item->next) {
    char name[MAX_KEY] = "";
    if (table)
      scan_key(&(Scanner){.at = item->name}, name);
    else
      append(name, MAX_KEY, "%d", ++number);
    Setting member = setting_at(syntax, item->text);
    member.value = item;
    append(member.path, MAX_KEY, "%s.%s", setting->path, name);
    store_flattened(syntax, &member);
  }
}

static void skip_line(Scanner *scanner) { scanner->at += strcspn(scanner->at, "\r\n"); }

static bool starts_statement(Scanner scanner) {
  char key[MAX_KEY];
  if (!scan_char(&scanner, '[')) return scan_key(&scanner, key) && *scanner.at == '=';
  scan_char(&scanner, '[');
  return isalpha((unsigned char)*scanner.at);
}

// After a mistake: passes the rest of a statement, which may be a list over many lines.
static void skip_statement(Syntax *syntax) {
  Scanner *scanner = &syntax->scanner;
  scanner->at = syntax->statement;
  do {
    skip_line(scanner);
    scan_gap(scanner);
  } while (*scanner->at && !starts_statement(*scanner));
}

static void read_value(Syntax *syntax, const char *section, const char *name) {
  Scanner *scanner = &syntax->scanner;
  Setting setting = setting_at(syntax, syntax->statement);
  append(setting.path, MAX_KEY, "%s%s%s", section, *section ? "." : "", name);
  setting.value = scan_value(scanner);
  if (setting.value && (syntax->override ? *scanner->at : !scan_line_end(scanner))) {
    setting.value = NULL;
    scanner->error = syntax->override ? "there is more after the value; put text in quotes"
                                      : "there is more after the value; a comment starts with #";
  }
  if (!setting.value) {
    tell(syntax->reader, SEVERITY_ERROR, &setting, "%s", scanner->error);
    setting.bad = true;
    syntax->gave_up |= scanner->spare == scanner->spare_end;
    skip_statement(syntax);
  }
  if (!syntax->section_lost) store_flattened(syntax, &setting);
}

static int on_name(void *user, const char *section, const char *name, const char *nothing) {
  (void)nothing;
  read_value(user, section, name);
  return 1;
}

// Where the name is clear, a wrong bracket is reported but the section still counts.
static void read_header(Syntax *syntax, char *head, size_t capacity) {
  Scanner *scanner = &syntax->scanner;
  char section[MAX_KEY];
  const bool doubled = scan_char(scanner, '[');
  syntax->section_lost = !scan_key(scanner, section) || strlen(section) > MAX_SECTION;
  if (syntax->section_lost) {
    complain(syntax, "expected a section's name in the brackets, such as [setup]");
  } else {
    const bool repeatable = is_repeatable(section);
    if (doubled != repeatable || !scan_char(scanner, ']') ||
        (doubled && !scan_char(scanner, ']')) || !scan_line_end(scanner)) {
      char remedy[2 * MAX_KEY] = "";
      append(remedy, sizeof remedy, repeatable ? "%s [[%s]]" : "%s [%s]",
             "this header should stand alone on its line, as", section);
      complain(syntax, remedy);
    }
    Reader *reader = syntax->reader;
    int *count =
        strcmp(section, SPECIES_SECTION) == 0 ? &reader->species_count : &reader->histogram_count;
    if (repeatable) append(section, MAX_KEY, ".%d", ++*count);
    append(head, capacity, "[%s]", section);
  }
  skip_line(scanner);
}

static void read_name(Syntax *syntax, char *head, size_t capacity) {
  Scanner *scanner = &syntax->scanner;
  char name[MAX_KEY];
  if (scan_key(scanner, name) && scan_char(scanner, '=')) {
    append(head, capacity, "%s =", name);
    return;
  }
  complain(syntax, (unsigned char)*scanner->at >= 0x80
                       ? "a character outside ASCII, perhaps a no-break space; retype the line"
                       : "expected key = value, a [section], or a comment that starts with #");
  skip_line(scanner);
}

static char *next_head(char *head, int capacity, void *stream) {
  Syntax *syntax = stream;
  scan_gap(&syntax->scanner);
  syntax->gave_up |= messages_full(syntax->reader);
  if (!*syntax->scanner.at || syntax->gave_up) return NULL;
  syntax->statement = syntax->scanner.at;
  *head = '\0';
  if (scan_char(&syntax->scanner, '['))
    read_header(syntax, head, (size_t)capacity);
  else
    read_name(syntax, head, (size_t)capacity);
  return head;
}

static void read_override(Syntax *syntax, const char *override) {
  syntax->scanner.at = syntax->statement = syntax->override = override;
  syntax->section_lost = false;
  char path[MAX_KEY];
  if (scan_key(&syntax->scanner, path) && scan_char(&syntax->scanner, '='))
    read_value(syntax, "", path);
  else
    complain(syntax, "expected KEY=VALUE, such as setup.Btheta=45");
}

bool read_syntax(Reader *reader) {
  const DeckSource *source = reader->source;
  Syntax syntax = {reader, .scanner = {source->text, reader->values, reader->values + MAX_VALUES}};
  if (source->size > MAX_DECK_BYTES || strlen(source->text) < source->size) {
    complain(&syntax, source->size > MAX_DECK_BYTES
                          ? "a deck may be at most 1 MiB long; is this the right file?"
                          : "this is not UTF-8 text; if it is a deck, save it in that encoding");
    return false;
  }
  if (!strncmp(source->text, "\xEF\xBB\xBF", 3)) syntax.scanner.at += 3; // byte-order mark
  ini_parse_stream(next_head, &syntax, on_name, &syntax);
  for (int i = 0; i < source->override_count; i++) read_override(&syntax, source->overrides[i]);
  if (reader->given_count == 0 && !reader->failed)
    complain(&syntax, "the deck has no keys; start from one of the examples in inputs/");
  return reader->given_count > 0 && !syntax.gave_up;
}
