# The kit: the files that a generator is compiled with, found by following includes. The program
# carries it for --pgen FILE.c, and it is installed for modules.

# Each file has a name to include it by in kit_names, and a path in kit_paths.
set(kit_names generator/entry.c particles/generator.kernels.c backend/jit_prelude.h)
list(TRANSFORM kit_names PREPEND ${foreshock_sources}/ OUTPUT_VARIABLE kit_paths)
set(system_headers float.h limits.h stdlib.h)

function(kit_add includer header)
  get_filename_component(folder ${includer} DIRECTORY)
  set(places ${foreshock_sources} ${PROJECT_SOURCE_DIR}/include)
  foreach(name ${header} ${folder}/${header})
    if(name MATCHES "^Random123/")
      set(places ${RANDOM123_INCLUDE_DIR})
    endif()
    foreach(place ${places})
      if(NOT EXISTS ${place}/${name})
        continue()
      elseif(NOT name IN_LIST kit_names)
        set(kit_names ${kit_names} ${name} PARENT_SCOPE)
        set(kit_paths ${kit_paths} ${place}/${name} PARENT_SCOPE)
      endif()
      return()
    endforeach()
  endforeach()
  set(system_headers ${system_headers} ${header} PARENT_SCOPE)
endfunction()

function(kit_embed name text)
  string(HEX "${text}" hex)
  foreshock_c_string(literal "${hex}")
  set(kit_entries "${kit_entries}{\"${name}\", ${literal}},\n" PARENT_SCOPE)
endfunction()

set(kit_entries "")
set(kit_count 0)
while(NOT kit_count EQUAL kit_found)
  list(GET kit_names ${kit_count} name)
  list(GET kit_paths ${kit_count} path)
  file(READ ${path} text)
  string(REGEX MATCHALL "\n# *include *[<\"][^>\"]+" includes "\n${text}")
  list(TRANSFORM includes REPLACE ".*[<\"]" "")
  foreach(header ${includes})
    kit_add(${name} ${header})
  endforeach()
  # Random123's C++ interface needs the standard library, which hipRTC and NVRTC lack.
  if(name MATCHES "^Random123/")
    string(REPLACE __cplusplus R123_CPLUSPLUS text "${text}")
  endif()
  kit_embed(${name} "${text}")
  math(EXPR kit_count "${kit_count} + 1")
  list(LENGTH kit_names kit_found)
endwhile()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kit_paths})

include(${CMAKE_CURRENT_LIST_DIR}/names.cmake)
foreshock_write_renames(${PROJECT_BINARY_DIR}/generated ${kit_paths})
foreach(name generator/rename.h generator/rename_end.h)
  list(REMOVE_ITEM system_headers ${name})
  list(APPEND kit_names ${name})
  list(APPEND kit_paths ${PROJECT_BINARY_DIR}/generated/${name})
  file(READ ${PROJECT_BINARY_DIR}/generated/${name} text)
  kit_embed(${name} "${text}")
endforeach()

string(SHA256 digest "${kit_entries}")
string(SUBSTRING ${digest} 0 12 digest)
string(CONCAT kit_identity "Foreshock ${PROJECT_VERSION}, ${FORESHOCK_BACKEND} back end, "
  "${FORESHOCK_PRECISION} precision, headers ${digest}")

# See backend/jit_prelude.h.
list(REMOVE_DUPLICATES system_headers)
foreach(header ${system_headers})
  string(APPEND kit_entries "{\"stand_ins/${header}\", \"\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/kit.c @ONLY CONTENT [[
#include "generator/kit.h"
const char kit_identity[] = "@kit_identity@";
const KitFile kit_files[] = {
@kit_entries@{0}};
]])

# The compilers' flags at start-up. None is for one CPU, since the code goes to every node.
separate_arguments(jit_c_flags UNIX_COMMAND "${OpenMP_C_FLAGS}")
list(APPEND jit_c_flags ${foreshock_c_flags} -std=c11 -D_DEFAULT_SOURCE -O2 -fPIC -shared
  -Wl,-Bsymbolic -Werror=implicit-function-declaration -Werror=return-type)
set(jit_gpu_flags ${foreshock_gpu_flags} ${foreshock_generator_flags})
if(FORESHOCK_BACKEND STREQUAL hip)
  list(APPEND jit_gpu_flags -std=c++17 -O3)
  string(REGEX MATCH "gfx[0-9a-f]+" jit_gpu "${architectures}")
else()
  list(APPEND jit_gpu_flags -std=c++20 -default-device) # C++20 has designated initializers
  string(REGEX MATCH "[0-9]+" jit_gpu "${architectures};80") # for "native" and "all"
endif()
list(JOIN jit_c_flags "\", \"" jit_c_flags)
list(JOIN jit_gpu_flags "\", \"" jit_gpu_flags)
file(CONFIGURE OUTPUT generated/jit_settings.h @ONLY CONTENT [[
#define JIT_CC "@CMAKE_C_COMPILER@"
#define JIT_C_FLAGS "@jit_c_flags@"
#define JIT_GPU "@jit_gpu@"
#define JIT_GPU_FLAGS "@jit_gpu_flags@"
]])
