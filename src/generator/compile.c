#define _GNU_SOURCE
#include "generator/compile.h"

#include "base/files.h"
#include "base/ranks.h"
#include "generator/kit.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *path, *source;
  const char *template; // the file of the kit that follows the source
  int dim;
  const char *macros;
} Unit;

// The #line makes the compiler's messages name the user's own file and lines.
static void print_unit(FILE *file, const Unit *unit) {
  fprintf(file, "#define COMPILED_AT_START\n#define GENERATOR " LOADED_PREFIX "\n");
  fprintf(file, "#define FORESHOCK_DOUBLE %d\n#define DIM %d\n", FORESHOCK_DOUBLE, unit->dim);
  fputs(unit->macros, file);
  fprintf(file, "#include \"backend/jit_prelude.h\"\n#include \"generator/before.h\"\n");
  fprintf(file, "#line 1 \"");
  for (const char *c = unit->path; *c; c++)
    fprintf(file, strchr("\"\\?", *c) ? "\\%c" : *c == '\n' ? "\\n" : "%c", *c);
  fprintf(file, "\"\n%s\n#include \"%s\"\n", unit->source, unit->template);
}

static bool unpack(const char *folder, const Unit *unit) {
  for (const KitFile *part = kit_files; part->name; part++) {
    const Path path = path_of("%s/%s", folder, part->name);
    Path parent = path;
    FILE *file = make_folders(dirname(parent.text)) ? fopen(path.text, "w") : NULL;
    if (!file) return false;
    const bool written = fputs(part->text, file) >= 0;
    if (fclose(file) != 0 || !written) return false;
  }
  FILE *file = fopen(path_of("%s/" JIT_UNIT, folder).text, "w");
  if (!file) return false;
  print_unit(file, unit);
  const bool written = !ferror(file);
  return fclose(file) == 0 && written;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

// In a private folder that is gone afterwards. Returns 0, or the error number of writing there.
static int compile_in(const char *parent, const Unit *unit, JitCompiler *compiler,
                      JitResult *result) {
  Path folder = path_of("%s/foreshock-XXXXXX", parent), own = path_of("%s", unit->path);
  if (!mkdtemp(folder.text)) return errno;
  const int error = unpack(folder.text, unit) ? 0 : errno;
  if (!error) *result = compiler(&(JitSource){folder.text, dirname(own.text)});
  nftw(folder.text, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  return error;
}

static Bytes compile(const Unit *unit, JitCompiler *compiler) {
  const char *tmpdir = getenv("TMPDIR"), *parent = tmpdir && *tmpdir ? tmpdir : P_tmpdir;
  JitResult result = {0};
  const int error = this_rank() == 0 ? compile_in(parent, unit, compiler, &result) : 0;
  fail_if_any(error, "cannot compile %s in %s: %s. Set TMPDIR to a folder that can be written",
              unit->path, parent, strerror(error));
  fail_if_any(*result.fault, "cannot compile %s: %s", unit->path, result.fault);
  const bool refused = this_rank() == 0 && !result.code.data;
  if (refused && result.messages.data) fputs(result.messages.data, stderr);
  refuse_if_any(refused, "the generator %s does not compile; see above", unit->path);
  free(result.messages.data);
  return bytes_share(result.code);
}

Bytes compile_entry(const char *path, const char *source) {
  return compile(&(Unit){path, source, "generator/entry.c", 0, ""}, jit_compile_host);
}

Bytes compile_kernels(const char *path, const char *source, const char *hooks_found, int dim) {
  return compile(&(Unit){path, source, "particles/generator.kernels.c", dim, hooks_found},
                 jit_compile_kernels);
}
