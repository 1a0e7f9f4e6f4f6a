#define _GNU_SOURCE
#include "generator/load.h"

#include "base/files.h"
#include "deck/keys.h"
#include "generator/compile.h"
#include "generator/kit.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#define REFUSE(...) fail_together(STATUS_BAD_INPUT, __VA_ARGS__)

enum { LONGEST_NAME = 48 };

static Generator loaded;
static const char *source_path; // NULL unless it came as source

// dlopen crashes on a library that is cut short. Its table of sections comes last.
static bool is_whole_library(Bytes file) {
  const ElfW(Ehdr) *header = (const void *)file.data;
  return file.size >= sizeof *header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
         header->e_shoff + (size_t)header->e_shnum * header->e_shentsize <= file.size;
}

// Looks at the file's bytes, since a module for another build may not load at all.
static void check_module(const char *path, Bytes module) {
  const char *mark = memmem(module.data, module.size, MODULE_MARK, strlen(MODULE_MARK));
  if (!mark || !is_whole_library(module))
    REFUSE("%s is not a whole generator module. Give --pgen a source whose name ends in .c, or a "
           "module "
           "made by foreshock_add_generator",
           path);
  const char *built_for = mark + strlen(MODULE_MARK);
  if (strcmp(built_for, kit_identity) != 0)
    REFUSE("the module %s was built for %.200s, but this is %s. Build it again against this "
           "Foreshock, or give --pgen its source",
           path, built_for, kit_identity);
}

// So that deck.txt can hold it.
static bool is_plain(const char *name) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  return name && *name && !name[strspn(name, letters)] && strlen(name) <= LONGEST_NAME;
}

typedef struct {
  Path path;
  int count;
} KeyCount;

static void count_key(void *context, const Key *key) {
  KeyCount *found = context;
  found->count += strcmp(key->path, found->path.text) == 0;
}

static void check_names(const char *path, const Problem *problem) {
  if (!is_plain(problem->name))
    REFUSE("%s: give the problem a .name of 1 to %d letters, digits, _ or -", path, LONGEST_NAME);
  for (int k = 0; k < MAX_PROBLEM_KEYS && problem->keys[k].name; k++) {
    const char *name = problem->keys[k].name;
    if (!is_plain(name))
      REFUSE("%s: give the key \"%s\" a name of 1 to %d letters, digits, _ or -", path, name,
             LONGEST_NAME);
    KeyCount found = {path_of("setup.%s", name), 0};
    keys_visit(&(Deck){.problem = problem}, count_key, &found);
    if (found.count > 1) REFUSE("%s: there is already a key setup.%s; rename it", path, name);
  }
}

void generator_load(const char *path) {
  enum { TOO_LARGE = 1 << 28 };
  const Bytes file = bytes_share_file("the generator", path, TOO_LARGE);
  refuse_if_any(file.size == TOO_LARGE, "%s is too large for a generator; is it the right file?",
                path);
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
  check_names(path, loaded.problem);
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
  const Bytes code = compile_kernels(source_path, loaded.source, loaded.hooks_found, dim);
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

GeneratorTraits generator_traits(const Deck *deck) {
  const Generator *generator = generator_of(deck);
  const Setup setup = deck_setup(deck);
  return (GeneratorTraits){generator->density_bound(&setup), generator->inflow_varies,
                           generator->field_varies};
}

uint64_t generator_digest(const Deck *deck) {
  uint64_t digest = 0;
  for (const char *c = generator_of(deck)->source; *c; c++)
    digest = hash_add(digest, (unsigned char)*c);
  return digest;
}
