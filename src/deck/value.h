// TOML's keys and values. A Value points into the text it was scanned from, which ends in a NUL.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_KEY = 96, MAX_NESTING = 8 };

typedef enum {
  VALUE_BARE,   // anything unquoted: the key's type decides what it means
  VALUE_STRING, // `text` includes the quotes
  VALUE_LIST,
  VALUE_TABLE,
} ValueKind;

typedef struct Value {
  ValueKind kind;
  int length; // of the text
  const char *text;
  const char *name; // of a table's member: where its key starts
  int count;        // of a list's or table's items
  struct Value *first, *next;
} Value;

// The arguments of "%.*s" that show a value, or the start of a long one.
#define SHOWN(value) ((value)->length < 60 ? (value)->length : 60), (value)->text

typedef struct {
  const char *at;
  Value *spare, *spare_end; // storage for the values still to come
  const char *error;        // why the last scan failed
} Scanner;

// Passes spaces and tabs.
void scan_blanks(Scanner *scanner);
// Passes blanks and a comment. False if the line holds more than those.
bool scan_line_end(Scanner *scanner);
// Passes blanks, comments and line ends.
void scan_gap(Scanner *scanner);
// Passes `wanted` if that comes next.
bool scan_char(Scanner *scanner, char wanted);
// A dotted key, which is stored without its quotes and blanks.
bool scan_key(Scanner *scanner, char key[MAX_KEY]);
// NULL after a mistake.
const Value *scan_value(Scanner *scanner);

// Each of these is false if the value is not of that type.
bool value_to_real(const Value *value, double *real);
bool value_to_integer(const Value *value, int64_t *integer);
bool value_to_flag(const Value *value, bool *flag);

// Decodes a string or copies a bare word. Returns NULL, or what is wrong with it.
const char *value_to_text(const Value *value, char *text, size_t capacity);
