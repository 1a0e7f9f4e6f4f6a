# The back end's part of the solver, and programs.

# Adds src/backend/NAME_cpu.c or NAME_gpu.c.
function(add_backend_source target name)
  set(stem ${foreshock_sources}/backend/${name})
  if(FORESHOCK_BACKEND STREQUAL cpu)
    target_sources(${target} PRIVATE ${stem}_cpu.c)
  else()
    foreshock_add_wrapper(${target} ${name}.${foreshock_extension} ${stem}_gpu.c)
  endif()
endfunction()

# The solver with a main function and the problem generators in the further arguments.
function(add_program program main)
  add_executable(${program} ${main})
  target_link_libraries(${program} PRIVATE solver)
  target_link_options(${program} PRIVATE
    LINKER:--dynamic-list=${PROJECT_SOURCE_DIR}/cmake/exports.list)
  foreach(file ${ARGN})
    get_filename_component(name ${file} NAME_WE)
    string(MAKE_C_IDENTIFIER pgen_${name} name)
    if(NOT TARGET ${name})
      add_library(${name} OBJECT)
      target_link_libraries(${name} PRIVATE settings)
      foreshock_compile_generator(${name} ${name} ${file})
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
