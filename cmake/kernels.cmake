# One source serves every back end and dimension through small generated files, which set a few
# macros, include it, and have the extension of the back end's language.

function(add_wrapper target name source)
  list(TRANSFORM ARGN REPLACE "(.+)" "#define \\1\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" defines)
  set(wrapper ${PROJECT_BINARY_DIR}/generated/${name})
  file(CONFIGURE OUTPUT ${wrapper} CONTENT "${defines}#include \"${source}\" // NOLINT\n")
  target_sources(${target} PRIVATE ${wrapper})
endfunction()

# Further arguments are macro definitions.
function(add_kernels target source)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  string(MAKE_C_IDENTIFIER ${target}_${name} name)
  foreach(dim 1 2 3)
    add_wrapper(${target} ${name}_${dim}d.${kernel_extension} ${source} "DIM ${dim}" ${ARGN})
  endforeach()
endfunction()

function(add_device target)
  if(FORESHOCK_BACKEND STREQUAL cpu)
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/backend/device_cpu.c)
  else()
    add_wrapper(${target} device.${kernel_extension} ${PROJECT_SOURCE_DIR}/src/backend/device_gpu.c)
  endif()
endfunction()

# The solver with a main function and the problem generators in the further arguments.
function(add_program program main)
  add_executable(${program} ${main})
  target_link_libraries(${program} PRIVATE solver)
  foreach(file ${ARGN})
    get_filename_component(name ${file} NAME_WE)
    string(MAKE_C_IDENTIFIER pgen_${name} name)
    if(NOT TARGET ${name})
      set(folder ${PROJECT_SOURCE_DIR}/src/particles)
      set(defines "GENERATOR ${name}" "GENERATOR_FILE \"${file}\"")
      add_library(${name} OBJECT)
      target_link_libraries(${name} PRIVATE settings)
      add_kernels(${name} ${folder}/generator.kernels.c ${defines})
      add_wrapper(${name} ${name}_entry.c ${folder}/generator_entry.c ${defines})
    endif()
    target_link_libraries(${program} PRIVATE ${name})
    string(APPEND declarations
      "extern const Problem ${name}_problem;\nextern const Generator ${name}_generator;\n")
    string(APPEND problem_list "&${name}_problem, ")
    string(APPEND generator_list "&${name}_generator, ")
  endforeach()

  set(table ${PROJECT_BINARY_DIR}/generated/${program}_generators.c)
  file(CONFIGURE OUTPUT ${table} CONTENT "#include \"particles/generator.h\"
${declarations}
const Problem *const built_in_problems[] = {${problem_list}NULL};
const Generator *const built_in_generators[] = {${generator_list}NULL};
")
  target_sources(${program} PRIVATE ${table})
endfunction()
