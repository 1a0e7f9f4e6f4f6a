set(here ${CMAKE_CURRENT_LIST_DIR})

# Renaming the allocators in a copy of the solver tells our calls from those of any library, even
# one that is linked statically.
set(allocators malloc calloc realloc aligned_alloc posix_memalign strdup strndup mmap MPI_Alloc_mem)
add_program(foreshock_audited ${PROJECT_SOURCE_DIR}/src/run/main.c ${generators})
target_sources(foreshock_audited PRIVATE ${here}/audit.c)
if(NOT FORESHOCK_BACKEND STREQUAL cpu)
  list(APPEND allocators ${FORESHOCK_BACKEND}Malloc)
  target_compile_definitions(foreshock_audited PRIVATE GPU_MALLOC=${FORESHOCK_BACKEND}Malloc)
endif()
list(TRANSFORM allocators REPLACE "(.+)" "--redefine-sym=\\1=counted_\\1")
set(counted ${CMAKE_CURRENT_BINARY_DIR}/libsolver_counted.a)
add_custom_command(OUTPUT ${counted} DEPENDS solver
  COMMAND ${CMAKE_OBJCOPY} ${allocators} $<TARGET_FILE:solver> ${counted})
target_sources(foreshock_audited PRIVATE ${counted})
set(wrapped device_allocate device_allocate_pinned store_settle exchange_begin transport_exchange
  progress_start simulation_stop)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(foreshock_audited PRIVATE ${wrapped}
  LINKER:--whole-archive,${counted},--no-whole-archive)
set_target_properties(foreshock_audited PROPERTIES LINK_DEPENDS ${counted})

foreach(name far_offsets judge_memory level_slabs list_traps)
  add_executable(${name} ${here}/${name}.c)
  target_link_libraries(${name} PRIVATE solver)
endforeach()

add_library(faulty_mpi MODULE ${here}/faulty_mpi.c)
target_link_libraries(faulty_mpi PRIVATE MPI::MPI_C)
target_compile_definitions(faulty_mpi PRIVATE _DEFAULT_SOURCE)
