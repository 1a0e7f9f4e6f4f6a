// From text to Deck, with no MPI, no files and no exits.
#pragma once

#include "deck/deck.h"

enum { MAX_DECK_BYTES = 1 << 20, MAX_MESSAGES = 64, MAX_MESSAGE = 2048 };

typedef struct {
  const char *path; // for messages only
  const char *text; // followed by a NUL
  size_t size;
  const char *const *overrides; // "KEY=VALUE"
  int override_count;
  int ranks;
  bool saved; // by an earlier run, so not the user's to edit
} DeckSource;

// That of --pgen, or NULL. It is the default of simulation.pgen, and the only choice.
extern const Problem *loaded_problem;

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTICE } Severity;

typedef struct {
  Severity severity;
  int line; // INT_MAX if it concerns no line of the file
  char text[MAX_MESSAGE];
} Message;

// In the order of their lines. If there are errors, there is nothing else.
typedef struct {
  int count;
  Message item[MAX_MESSAGES];
} Messages;

void message_print(const Message *message, FILE *stream);

// False if any message is an error; the deck is then of no use.
bool deck_parse(Deck *deck, const DeckSource *source, Messages *messages);
