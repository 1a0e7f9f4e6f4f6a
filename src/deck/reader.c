#include "deck/reader.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool starts_with(const char *text, const char *start) {
  return !strncmp(text, start, strlen(start));
}

static int number_after(const char *path, const char *start) {
  if (!starts_with(path, start)) return 0;
  const long number = strtol(path + strlen(start), NULL, 10);
  return number > 0 && number <= MAX_VALUES ? (int)number : 0;
}

int species_number(const char *path) { return number_after(path, SPECIES_SECTION "."); }
int histogram_number(const char *path) { return number_after(path, HISTOGRAM_SECTION "."); }

const char *repeated_section(const char *path) {
  static const char *const sections[] = {SPECIES_SECTION, HISTOGRAM_SECTION};
  for (int k = 0; k < 2; k++)
    if (starts_with(path, sections[k]) && strchr(".", path[strlen(sections[k])]))
      return sections[k];
  return NULL;
}

Setting *setting_named(Reader *reader, const char *path) {
  for (int i = 0; i < reader->given_count; i++)
    if (!strcmp(reader->settings[i].path, path)) return &reader->settings[i];
  return NULL;
}

Setting *setting_of(Reader *reader, const void *member) {
  for (int i = 0; i < reader->setting_count; i++)
    if (reader->settings[i].member == member) return &reader->settings[i];
  return NULL;
}

int line_at(const Reader *reader, const char *place) {
  int line = 1;
  for (const char *c = reader->source->text; c < place; c++)
    line += c[0] == '\n' || (c[0] == '\r' && c[1] != '\n');
  return line;
}

bool messages_full(const Reader *reader) { return reader->messages->count == MAX_MESSAGES; }

static void append_list(char *text, size_t capacity, const char *format, va_list arguments) {
  const size_t length = strlen(text);
  vsnprintf(text + length, capacity - length, format, arguments);
}

void append(char *text, size_t capacity, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  append_list(text, capacity, format, arguments);
  va_end(arguments);
}

static void insert_by_line(Messages *messages, const Message *message) {
  int i = messages->count++;
  for (; i > 0 && messages->item[i - 1].line > message->line; i--)
    messages->item[i] = messages->item[i - 1];
  messages->item[i] = *message;
}

void tell_list(Reader *reader, Severity severity, const Setting *about, const char *format,
               va_list arguments) {
  // Once there is an error, warnings and notices would only hide it.
  if (severity == SEVERITY_ERROR && !reader->failed) reader->messages->count = 0;
  reader->failed |= severity == SEVERITY_ERROR;
  if (messages_full(reader) || (reader->failed && severity != SEVERITY_ERROR)) return;

  Message message = {severity, about->place ? line_at(reader, about->place) : INT_MAX, ""};
  char *text = message.text;
  if (about->override)
    append(text, MAX_MESSAGE, "--set %.200s: ", about->override);
  else
    append(text, MAX_MESSAGE, about->place ? "%s:%d: " : "%s: ", reader->source->path,
           message.line);
  if (*about->path && !about->override) append(text, MAX_MESSAGE, "%s: ", about->path);
  append_list(text, MAX_MESSAGE, format, arguments);
  // What is quoted from the deck must not break the line or steer the terminal.
  for (char *c = text; *c; c++)
    if (iscntrl((unsigned char)*c)) *c = ' ';
  insert_by_line(reader->messages, &message);

  if (reader->messages->count == MAX_MESSAGES - 1)
    insert_by_line(reader->messages,
                   &(Message){severity, INT_MAX, "any further mistakes are not listed"});
}

void tell(Reader *reader, Severity severity, const Setting *about, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  tell_list(reader, severity, about, format, arguments);
  va_end(arguments);
}

void message_print(const Message *message, FILE *stream) {
  static const char *const names[] = {"error", "warning", "notice"};
  fprintf(stream, "%s: %s\n", names[message->severity], message->text);
}
