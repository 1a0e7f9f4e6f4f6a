# A library to preload, which makes the system misbehave.
add_library(restart_meddle MODULE ${CMAKE_CURRENT_LIST_DIR}/meddle.c)
target_link_libraries(restart_meddle PRIVATE ${CMAKE_DL_LIBS} rt)

# The program itself, with a hand in its state.
add_program(restart_tamper ${PROJECT_SOURCE_DIR}/src/run/main.c
  ${PROJECT_SOURCE_DIR}/pgens/shock.c ${PROJECT_SOURCE_DIR}/pgens/uniform.c)
target_sources(restart_tamper PRIVATE ${CMAKE_CURRENT_LIST_DIR}/tamper.c)
target_link_options(restart_tamper PRIVATE LINKER:--wrap=simulation_step)
