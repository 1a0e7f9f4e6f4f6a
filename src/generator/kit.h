// The files that a generator is compiled with. cmake/kit.cmake puts them into the program, so it
// needs no files of its own to compile one.
#pragma once

typedef struct {
  const char *name, *text;
} KitFile;

// Ends in an entry with no name.
extern const KitFile kit_files[];

// The version, back end, precision and a digest of the kit: all that a module must agree on.
extern const char kit_identity[];
