#include "base/report.h"

#include "base/ranks.h"

#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// One write per line, so that a launcher cannot interleave it with another.
static void print_line(FILE *stream, const char *prefix, const char *format, va_list arguments) {
  char text[8192];
  vsnprintf(text, sizeof text, format, arguments);
  fprintf(stream, "%s%s\n", prefix, text);
  fflush(stream);
}

#define PRINT_LINE(stream, prefix)                                                                 \
  do {                                                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    print_line(stream, prefix, format, arguments);                                                 \
    va_end(arguments);                                                                             \
  } while (0)

void say(const char *format, ...) {
  if (this_rank() == 0) PRINT_LINE(stdout, "");
}

void notice(const char *format, ...) {
  if (this_rank() == 0) PRINT_LINE(stderr, "notice: ");
}

void warn(const char *format, ...) {
  if (this_rank() == 0) PRINT_LINE(stderr, "warning: ");
}

void report_error(const char *format, ...) {
  if (this_rank() == 0) PRINT_LINE(stderr, "error: ");
}

void finish(Status status) {
  MPI_Finalize();
  exit((int)status);
}

void fail_together(Status status, const char *format, ...) {
  if (this_rank() == 0) PRINT_LINE(stderr, "error: ");
  finish(status);
}

static int64_t first_rank_with(bool flag) { return ranks_min(flag ? this_rank() : INT_MAX); }

void refuse_if_any(bool refused, const char *format, ...) {
  const int64_t first = first_rank_with(refused);
  if (first == this_rank()) PRINT_LINE(stderr, "error: ");
  if (first != INT_MAX) finish(STATUS_BAD_INPUT);
}

void fail_if_any(bool failed, const char *format, ...) {
  const int64_t first = first_rank_with(failed);
  if (first == this_rank()) PRINT_LINE(stderr, "error: ");
  if (first != INT_MAX) finish(STATUS_FAILED);
}

void fail_alone(const char *format, ...) {
  enum { TURNS = 16, TURN_SECONDS = 2 };
  signal(SIGTERM, SIG_DFL); // which is how a launcher ends the ranks that wait here
  if (this_rank() > 0) sleep(TURN_SECONDS * (1 + (unsigned)(this_rank() - 1) % TURNS));
  PRINT_LINE(stderr, "error: ");
  if (rank_count() > 1) MPI_Abort(MPI_COMM_WORLD, STATUS_FAILED);
  _Exit(STATUS_FAILED);
}
