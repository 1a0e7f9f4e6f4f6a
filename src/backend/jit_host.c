// Host code: a shared library, from the C compiler.
#define _GNU_SOURCE
#include "backend/jit.h"

#include "base/files.h"
#include "jit_settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// Returns 0, or the error number. posix_spawn needs no shell and, unlike fork, does not copy the
// memory that MPI has registered with the network.
static int run_program(const char *const *words, const char *log, int *status) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log, O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  pid_t child;
  const int error = posix_spawnp(&child, words[0], &files, NULL, (char *const *)words, environ);
  posix_spawn_file_actions_destroy(&files);
  if (error) return error;
  return TEMP_FAILURE_RETRY(waitpid(child, status, 0)) < 0 ? errno : 0;
}

JitResult jit_compile_host(const JitSource *source) {
  const char *chosen = getenv("FORESHOCK_CC"), *compiler = chosen && *chosen ? chosen : JIT_CC;
  const Path unit = path_of("%s/" JIT_UNIT, source->kit_folder);
  const Path library = path_of("%s/unit.so", source->kit_folder);
  const Path log = path_of("%s/unit.log", source->kit_folder);
  const char *kit = source->kit_folder, *own = source->own_folder;
  // None of the user's files can hide one of the kit or of the system.
  const char *const words[] = {compiler, JIT_C_FLAGS, "-I", kit,          "-iquote", kit, "-iquote",
                               own,      unit.text,   "-o", library.text, "-lm",     NULL};
  JitResult result = {0};
  int status = 0;
  const int error = run_program(words, log.text, &status);
  if (error || WIFSIGNALED(status)) {
    snprintf(result.fault, sizeof result.fault,
             "the C compiler %s did not run: %s. Name one in FORESHOCK_CC, or build a module",
             compiler, error ? strerror(error) : strsignal(WTERMSIG(status)));
    return result;
  }
  result.messages = bytes_read(log.text, INT_MAX);
  if (status == 0) result.code = bytes_read(library.text, INT_MAX);
  return result;
}

// From a file in memory, so that no rank needs a folder. The file stays open because dlopen takes
// a name that it has seen before for the same library.
void *jit_load_host(const char *name, Bytes code) {
  const int file = memfd_create("generator", MFD_CLOEXEC);
  const bool written = file >= 0 && write(file, code.data, code.size) == (ssize_t)code.size;
  fail_if_any(!written, "cannot hold %s in memory: %s", name, strerror(errno));
  void *library = dlopen(path_of("/proc/self/fd/%d", file).text, RTLD_NOW | RTLD_LOCAL);
  refuse_if_any(!library, "cannot load %s: %s", name, library ? "" : dlerror());
  return library;
}
