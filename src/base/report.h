// Messages and the ways a run ends. However many ranks there are, each message appears once.
#pragma once

#include <stdbool.h>

typedef enum {
  STATUS_FINISHED = 0,
  STATUS_FAILED = 1,
  STATUS_BAD_INPUT = 2,
  STATUS_RESUMABLE = 3,
} Status;

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#define NO_RETURN __attribute__((noreturn))

// Rank 0 prints one line: `say` to standard output, the others to standard error with a prefix.
PRINTF_LIKE(1) void say(const char *format, ...);
PRINTF_LIKE(1) void notice(const char *format, ...);
PRINTF_LIKE(1) void warn(const char *format, ...);
// One of several errors, before the call that ends the program.
PRINTF_LIKE(1) void report_error(const char *format, ...);

// Ends the program. Every rank must call it.
NO_RETURN void finish(Status status);

// For a fault that every rank sees alike.
PRINTF_LIKE(2) NO_RETURN void fail_together(Status status, const char *format, ...);

// Collective. If any rank failed, the first such rank reports and all end with STATUS_FAILED.
PRINTF_LIKE(2) void fail_if_any(bool failed, const char *format, ...);

// The same, with STATUS_BAD_INPUT.
PRINTF_LIKE(2) void refuse_if_any(bool refused, const char *format, ...);

// For a fault that other ranks may not see: takes them down too. Ranks take turns, rank 0 first, so
// when many fail at once the first to speak has stopped the rest before they do.
PRINTF_LIKE(1) NO_RETURN void fail_alone(const char *format, ...);
