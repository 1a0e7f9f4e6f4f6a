set(here ${CMAKE_CURRENT_LIST_DIR})
add_program(foreshock_physics ${PROJECT_SOURCE_DIR}/src/run/main.c ${here}/pgens/probe.c)

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(CMOCKA_INCLUDE_DIR AND CMOCKA_LIBRARY)
  add_program(exactness ${here}/exactness.c ${PROJECT_SOURCE_DIR}/pgens/shock.c
    ${PROJECT_SOURCE_DIR}/pgens/uniform.c)
  target_include_directories(exactness SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
  target_link_libraries(exactness PRIVATE ${CMOCKA_LIBRARY})
  add_test(NAME exactness COMMAND exactness ${here}/exactness.txt)
else()
  message(STATUS "cmocka is missing, so the tests in C are left out")
endif()
