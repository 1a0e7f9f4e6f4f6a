cmake_minimum_required(VERSION 3.21)
project(Foreshock VERSION 0.2.1 LANGUAGES C)

set(FORESHOCK_BACKEND cpu CACHE STRING "cpu, hip or cuda")
set(FORESHOCK_PRECISION single CACHE STRING "single or double")
option(FORESHOCK_PORTABLE "Do not tune for the CPU of the machine that builds" OFF)
option(FORESHOCK_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(FORESHOCK_WERROR "Treat warnings as errors" OFF)
option(FORESHOCK_TESTS "Build the programs that the tests need" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(foreshock_sources ${PROJECT_SOURCE_DIR}/src)
include(cmake/compilers.cmake)
include(cmake/libraries.cmake)
include(cmake/generators.cmake)
include(cmake/kernels.cmake)
include(cmake/kit.cmake)

file(GLOB host_sources CONFIGURE_DEPENDS src/*/*.c diagnostics/*.c)
set(kernel_sources ${host_sources})
list(FILTER kernel_sources INCLUDE REGEX "\\.kernels\\.c$")
list(FILTER kernel_sources EXCLUDE REGEX "/generator\\.kernels\\.c$")
list(FILTER host_sources EXCLUDE REGEX "(\\.kernels|/generator/entry|/backend/[a-z]+_.pu|/main)\\.c$")

add_library(solver STATIC ${host_sources} ${PROJECT_BINARY_DIR}/generated/kit.c)
target_link_libraries(solver PUBLIC settings MPI::MPI_C HDF5::HDF5 inih m ${CMAKE_DL_LIBS}
  ${FORESHOCK_RTC_LIBRARY})
target_compile_definitions(solver PRIVATE FORESHOCK_VERSION="${PROJECT_VERSION}")
foreach(source ${kernel_sources})
  foreshock_add_kernels(solver ${source})
endforeach()
add_backend_source(solver device)
add_backend_source(solver jit)

add_custom_target(commit BYPRODUCTS generated/commit.h COMMAND ${CMAKE_COMMAND}
  -D SOURCE=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/commit.cmake)
add_dependencies(solver commit)

file(GLOB generators CONFIGURE_DEPENDS pgens/*.c)
add_program(foreshock src/run/main.c ${generators})
include(cmake/install.cmake)

if(FORESHOCK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
