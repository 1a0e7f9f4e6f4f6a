// Preloaded to make the system misbehave towards files whose path contains MEDDLE_PATH, on the
// rank MEDDLE_RANK or else on all. An event is a change to such a file, or with no MEDDLE_PATH a
// look at the clock.
//
//   MEDDLE_ERRNO   writes of at least MEDDLE_BYTES fail with this error
//   MEDDLE_SIGNAL  this signal comes MEDDLE_MICROSECONDS after event number MEDDLE_EVENT
//   MEDDLE_TICK    the calendar starts at 10^9 s, and goes this much further at each look
//   MEDDLE_READS   the bytes read are added as a line to this file at exit
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static long bytes_read;

static long setting(const char *name, long otherwise) {
  const char *text = getenv(name);
  return text ? strtol(text, NULL, 10) : otherwise;
}

static bool chosen_rank(void) {
  const long rank = setting("OMPI_COMM_WORLD_RANK", setting("PMI_RANK", 0));
  return setting("MEDDLE_RANK", rank) == rank;
}

static bool chosen_path(const char *path) {
  const char *part = getenv("MEDDLE_PATH");
  return part && strstr(path, part) && chosen_rank();
}

static bool chosen_file(int file) {
  char link[64], path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  return readlink(link, path, sizeof path - 1) > 0 && chosen_path(path);
}

static void count_event(bool chosen) {
  static long events;
  if (!chosen || ++events != setting("MEDDLE_EVENT", 0)) return;
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL,
                           .sigev_signo = setting("MEDDLE_SIGNAL", 0)};
  const struct itimerspec delay = {.it_value.tv_nsec = 1000 * setting("MEDDLE_MICROSECONDS", 0)};
  timer_t timer;
  if (delay.it_value.tv_nsec == 0)
    raise(event.sigev_signo);
  else if (timer_create(CLOCK_MONOTONIC, &event, &timer) || timer_settime(timer, 0, &delay, NULL))
    abort();
}

static bool write_fails(int file, size_t size) {
  const bool chosen = chosen_file(file);
  count_event(chosen);
  if (!chosen || !getenv("MEDDLE_ERRNO") || (long)size < setting("MEDDLE_BYTES", 0)) return false;
  errno = (int)setting("MEDDLE_ERRNO", 0);
  return true;
}

ssize_t write(int file, const void *data, size_t size) {
  return write_fails(file, size) ? -1 : REAL(write)(file, data, size);
}

ssize_t pwrite(int file, const void *data, size_t size, off_t offset) {
  return write_fails(file, size) ? -1 : REAL(pwrite)(file, data, size, offset);
}

ssize_t writev(int file, const struct iovec *pieces, int count) {
  return write_fails(file, pieces->iov_len) ? -1 : REAL(writev)(file, pieces, count);
}

ssize_t pwritev(int file, const struct iovec *pieces, int count, off_t offset) {
  return write_fails(file, pieces->iov_len) ? -1 : REAL(pwritev)(file, pieces, count, offset);
}

int fsync(int file) { return write_fails(file, 0) ? -1 : REAL(fsync)(file); }

int rename(const char *from, const char *to) {
  count_event(chosen_path(to));
  return REAL(rename)(from, to);
}

int unlinkat(int folder, const char *name, int flags) {
  count_event(chosen_file(folder));
  return REAL(unlinkat)(folder, name, flags);
}

int timespec_get(struct timespec *time, int base) {
  static long looks;
  count_event(chosen_rank() && !getenv("MEDDLE_PATH"));
  if (!getenv("MEDDLE_TICK")) return REAL(timespec_get)(time, base);
  *time = (struct timespec){.tv_sec = 1000000000 + looks++ * setting("MEDDLE_TICK", 0)};
  return base;
}

ssize_t pread(int file, void *data, size_t size, off_t offset) {
  if (chosen_file(file)) bytes_read += (long)size;
  return REAL(pread)(file, data, size, offset);
}

ssize_t pread64(int file, void *data, size_t size, off64_t offset) {
  return pread(file, data, size, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

__attribute__((destructor)) static void report_reads(void) {
  const char *path = getenv("MEDDLE_READS");
  FILE *file = path && bytes_read ? fopen(path, "a") : NULL;
  if (!file) return;
  fprintf(file, "%ld\n", bytes_read);
  fclose(file);
}
