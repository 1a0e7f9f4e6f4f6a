#include "deck/value.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NUMBER = 80 };

static bool fail(Scanner *scanner, const char *error) {
  scanner->error = error;
  return false;
}

void scan_blanks(Scanner *scanner) { scanner->at += strspn(scanner->at, " \t"); }

bool scan_line_end(Scanner *scanner) {
  scan_blanks(scanner);
  if (*scanner->at == '#') scanner->at += strcspn(scanner->at, "\r\n");
  return strchr("\r\n", *scanner->at);
}

void scan_gap(Scanner *scanner) {
  while (scan_line_end(scanner) && *scanner->at) scanner->at++;
}

bool scan_char(Scanner *scanner, char wanted) {
  if (*scanner->at != wanted) return false;
  scanner->at++;
  return true;
}

static bool is_quote(char c) { return c == '"' || c == '\''; }

bool scan_key(Scanner *scanner, char key[MAX_KEY]) {
  size_t length = 0;
  do {
    scan_blanks(scanner);
    const char opener = *scanner->at;
    if (is_quote(opener)) scanner->at++;
    const char *word = scanner->at;
    while (isalnum((unsigned char)*scanner->at) || *scanner->at == '_' || *scanner->at == '-')
      scanner->at++;
    const size_t size = (size_t)(scanner->at - word);
    if (size == 0 || (is_quote(opener) && !scan_char(scanner, opener)))
      return fail(scanner, "expected a name made of letters, digits and _");
    if (length + size >= MAX_KEY) return fail(scanner, "this name is too long to be a key");
    memcpy(key + length, word, size);
    length += size;
    key[length++] = '.';
    scan_blanks(scanner);
  } while (scan_char(scanner, '.'));
  key[length - 1] = '\0';
  return true;
}

static bool scan_string(Scanner *scanner) {
  const char quote = *scanner->at++;
  if (scanner->at[0] == quote && scanner->at[1] == quote)
    return fail(scanner, "no key takes a string in triple quotes; use one pair of quotes");
  while (!scan_char(scanner, quote)) {
    if (quote == '"') scan_char(scanner, '\\');
    if (strchr("\r\n", *scanner->at)) return fail(scanner, "the closing quote is missing");
    scanner->at++;
  }
  return true;
}

// Outside brackets a comma stays in the word, so that a decimal comma can be named as such.
static bool scan_bare(Scanner *scanner, int depth) {
  const char *start = scanner->at;
  if (!strncmp(start, "\xC2\xA0", 2))
    return fail(scanner, "a no-break space stands before the value; use an ordinary one");
  scanner->at += strcspn(start, depth > 0 ? ",]}#\r\n" : "#\r\n");
  while (scanner->at > start && isblank((unsigned char)scanner->at[-1])) scanner->at--;
  return scanner->at > start || fail(scanner, "a value is missing");
}

static Value *scan_nested(Scanner *scanner, int depth);

static bool scan_member_name(Scanner *scanner) {
  char key[MAX_KEY];
  return scan_key(scanner, key) &&
         (scan_char(scanner, '=') || fail(scanner, "expected key = value inside { }"));
}

static bool scan_items(Scanner *scanner, Value *parent, int depth) {
  const bool table = parent->kind == VALUE_TABLE;
  const char closer = table ? '}' : ']';
  if (depth == MAX_NESTING) return fail(scanner, "brackets may be nested at most 8 deep");
  scanner->at++;
  for (Value **link = &parent->first;; link = &(*link)->next) {
    scan_gap(scanner);
    if (scan_char(scanner, closer)) return true;
    const char *name = scanner->at;
    if (table && !scan_member_name(scanner)) return false;
    if (!(*link = scan_nested(scanner, depth + 1))) return false;
    (*link)->name = name;
    parent->count++;
    scan_gap(scanner);
    if (!scan_char(scanner, ',') && *scanner->at != closer)
      return fail(scanner, table ? "a comma or the closing } is missing"
                                 : "a comma or the closing ] is missing");
  }
}

static Value *scan_nested(Scanner *scanner, int depth) {
  if (scanner->spare == scanner->spare_end) {
    scanner->error = "a deck may hold at most 4096 values";
    return NULL;
  }
  scan_blanks(scanner);
  const char opener = *scanner->at;
  Value *value = scanner->spare++;
  *value = (Value){.text = scanner->at,
                   .kind = opener == '['      ? VALUE_LIST
                           : opener == '{'    ? VALUE_TABLE
                           : is_quote(opener) ? VALUE_STRING
                                              : VALUE_BARE};
  const bool scanned = value->kind == VALUE_BARE     ? scan_bare(scanner, depth)
                       : value->kind == VALUE_STRING ? scan_string(scanner)
                                                     : scan_items(scanner, value, depth);
  value->length = (int)(scanner->at - value->text);
  return scanned ? value : NULL;
}

const Value *scan_value(Scanner *scanner) { return scan_nested(scanner, 0); }

// Copies a bare word without the underscores that stand between its digits.
static bool copy_number(const Value *value, char number[MAX_NUMBER]) {
  if (value->kind != VALUE_BARE || value->length >= MAX_NUMBER) return false;
  for (const char *c = value->text; c < value->text + value->length; c++) {
    const bool spacer = *c == '_' && c > value->text && isdigit((unsigned char)c[-1]) &&
                        isdigit((unsigned char)c[1]);
    if (!spacer) *number++ = *c;
  }
  *number = '\0';
  return true;
}

bool value_to_real(const Value *value, double *real) {
  char number[MAX_NUMBER], *end;
  if (!copy_number(value, number)) return false;
  *real = strtod(number, &end);
  return !*end && isfinite(*real);
}

bool value_to_integer(const Value *value, int64_t *integer) {
  char number[MAX_NUMBER], *end;
  if (!copy_number(value, number)) return false;
  errno = 0;
  *integer = strtoll(number, &end, 10);
  if (!*end) return errno == 0;

  // Counts are often written as 8e7 or 8.0. Past 2^53 a double no longer tells them apart.
  double real;
  if (!value_to_real(value, &real) || real != floor(real) || fabs(real) > 0x1p53) return false;
  *integer = (int64_t)real;
  return true;
}

static bool is_word(const Value *value, const char *word) {
  return (size_t)value->length == strlen(word) && !strncasecmp(value->text, word, strlen(word));
}

bool value_to_flag(const Value *value, bool *flag) {
  *flag = is_word(value, "true");
  return *flag || is_word(value, "false");
}

// Converts one character to UTF-8. Returns its size there, or 0 if it is not valid in `encoding`.
static size_t to_utf8(const char *encoding, const void *character, size_t size, char utf8[4]) {
  char *in = (char *)character, *out = utf8;
  size_t room = 4;
  iconv_t converter = iconv_open("UTF-8", encoding);
  const bool valid = iconv(converter, &in, &size, &out, &room) != (size_t)-1;
  iconv_close(converter);
  return valid ? 4 - room : 0;
}

// Decodes what follows a backslash, and moves `at` past it.
static size_t decode_escape(const char **at, char utf8[4]) {
  const char letter = *(*at)++;
  if (letter == '"' || letter == '\\') {
    utf8[0] = letter;
    return 1;
  }
  const size_t digits = letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  if (digits == 0 || strspn(*at, "0123456789abcdefABCDEF") < digits) return 0;
  char hex[9] = "";
  memcpy(hex, *at, digits);
  *at += digits;
  const wchar_t code = (wchar_t)strtoul(hex, NULL, 16);
  return to_utf8("WCHAR_T", &code, sizeof code, utf8);
}

// Copies one character, and moves `at` past it.
static size_t decode_plain(const char **at, char utf8[4]) {
  const char *start = (*at)++;
  utf8[0] = *start;
  if ((unsigned char)*start < 0x80) return 1;
  while ((**at & 0xC0) == 0x80) ++*at;
  return to_utf8("UTF-8", start, (size_t)(*at - start), utf8);
}

const char *value_to_text(const Value *value, char *text, size_t capacity) {
  const int quotes = value->kind == VALUE_STRING;
  const char *at = value->text + quotes, *end = value->text + value->length - quotes;
  size_t length = 0;
  while (at < end) {
    char utf8[4];
    const bool escaped = value->text[0] == '"' && *at == '\\';
    at += escaped;
    const size_t size = escaped ? decode_escape(&at, utf8) : decode_plain(&at, utf8);
    if (size == 0 && escaped)
      return "has an escape other than \\\", \\\\ or a \\u code; for a backslash, write \\\\";
    if (size == 0) return "is not UTF-8; save the deck in that encoding";
    if (iscntrl((unsigned char)utf8[0])) return "has a tab or another control character; remove it";
    if (length + size >= capacity) return "is too long; shorten it";
    memcpy(text + length, utf8, size);
    length += size;
  }
  text[length] = '\0';
  return NULL;
}
