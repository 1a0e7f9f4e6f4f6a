#define _GNU_SOURCE
#include "generator/load.h"

#include "base/files.h"
#include "deck/parse.h"
#include "generator/compile.h"
#include "generator/kit.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define REFUSE(...) fail_together(STATUS_BAD_INPUT, __VA_ARGS__)

static Generator loaded;
static const char *source_path; // NULL unless it came as source

// Looks at the file's bytes, since a module for another build may not load at all.
static void check_module(const char *path, Bytes module) {
  const char *mark = memmem(module.data, module.size, MODULE_MARK, strlen(MODULE_MARK));
  if (!mark)
    REFUSE("%s is not a generator module. Give --pgen a source whose name ends in .c, or a module "
           "made by foreshock_add_generator",
           path);
  const char *built_for = mark + strlen(MODULE_MARK);
  if (strcmp(built_for, kit_identity) != 0)
    REFUSE("the module %s was built for %.200s, but this is %s. Build it again against this "
           "Foreshock, or give --pgen its source",
           path, built_for, kit_identity);
}

static void check_name(const char *path, const char *name) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
  if (!name || !*name || name[strspn(name, plain)] || strlen(name) >= MAX_NAME)
    REFUSE("%s: give the problem a .name of 1 to %d letters, digits, _, - or .", path,
           MAX_NAME - 1);
}

void generator_load(const char *path) {
  const Bytes file = bytes_share_file("the generator", path);
  const char *ending = strrchr(path, '.');
  if (ending && strcmp(ending, ".c") == 0)
    source_path = path;
  else
    check_module(path, file);

  const Bytes code = source_path ? compile_entry(path, file.data) : file;
  void *library = jit_load_host(path, code);
  free(code.data);
  const Generator *generator = dlsym(library, LOADED_PREFIX "_generator");
  refuse_if_any(!generator, "%s holds no generator; build it again", path);
  loaded = *generator; // NOLINT(clang-analyzer-core.NullDereference): refused above
  if (source_path) loaded.source = file.data;
  check_name(path, loaded.problem->name);
  loaded_problem = loaded.problem;
}

#define DEFINE_LAUNCHER(name, Args)                                                                \
  static void *name##_kernel;                                                                      \
  static void launch_##name(const Args *args, int64_t teams) {                                     \
    jit_launch(name##_kernel, args, teams);                                                        \
  }
GENERATOR_KERNELS(DEFINE_LAUNCHER)

#define ADOPT_KERNEL(name, Args)                                                                   \
  name##_kernel = jit_find_kernel(kernels, path_of(LOADED_PREFIX "_" #name "_%dd", dim).text);     \
  loaded.name = launch_##name;

bool generator_compile_kernels(const Deck *deck, bool dry_run) {
  if (!source_path) return false;
  const int dim = deck->dim;
  const Bytes code = compile_kernels(source_path, loaded.source, dim);
  if (!dry_run) {
    void *kernels = jit_load_kernels(source_path, code);
    GENERATOR_KERNELS(ADOPT_KERNEL)
  }
  free(code.data);
  return true;
}

const Generator *generator_of(const Deck *deck) {
  if (deck->problem == loaded.problem) return &loaded;
  int index = 0;
  while (built_in_generators[index]->problem != deck->problem) index++;
  return built_in_generators[index];
}

uint64_t generator_digest(const Deck *deck) {
  uint64_t digest = 0;
  for (const char *c = generator_of(deck)->source; *c; c++)
    digest = hash_add(digest, (unsigned char)*c);
  return digest;
}
