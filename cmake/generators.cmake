# How kernels and generators are compiled, in Foreshock's build and against an installed one.
# foreshock_sources names the folder that holds backend/, generator/ and the rest.

# One source serves every back end and dimension through small generated files, which set a few
# macros, include it, and have the extension of the back end's language.
function(foreshock_add_wrapper target name source)
  list(TRANSFORM ARGN REPLACE "(.+)" "#define \\1\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" defines)
  set(wrapper ${PROJECT_BINARY_DIR}/generated/${name})
  file(CONFIGURE OUTPUT ${wrapper} CONTENT "@defines@#include \"@source@\" // NOLINT\n" @ONLY)
  target_sources(${target} PRIVATE ${wrapper})
endfunction()

# Further arguments are macro definitions.
function(foreshock_add_kernels target source)
  file(RELATIVE_PATH name ${foreshock_sources} ${source})
  string(MAKE_C_IDENTIFIER ${target}_${name} name)
  foreach(dim 1 2 3)
    foreshock_add_wrapper(${target} ${name}_${dim}d.${foreshock_extension} ${source} "DIM ${dim}"
      ${ARGN})
  endforeach()
endfunction()

# The C string literal of some hexadecimal bytes.
function(foreshock_c_string variable hex)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  set(${variable} "\"${escaped}\"" PARENT_SCOPE)
endfunction()

# Its symbols begin with `prefix`. Further arguments are macro definitions for generator/entry.c.
function(foreshock_compile_generator target prefix file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} hex HEX)
  foreshock_c_string(source "${hex}")
  set(defines "GENERATOR ${prefix}" "GENERATOR_FILE \"${file}\"")
  foreshock_add_kernels(${target} ${foreshock_sources}/particles/generator.kernels.c ${defines})
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:HIP>:${foreshock_generator_flags}>")
  foreshock_add_wrapper(${target} ${target}_entry.c ${foreshock_sources}/generator/entry.c
    ${defines} "GENERATOR_SOURCE ${source}" ${ARGN})
endfunction()
