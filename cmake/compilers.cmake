# The target `settings`, with the flags that every source shares.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
if(FORESHOCK_BACKEND STREQUAL hip)
  set(CMAKE_HIP_ARCHITECTURES gfx942 CACHE STRING "")
elseif(FORESHOCK_BACKEND STREQUAL cuda)
  set(CMAKE_CUDA_ARCHITECTURES 80 90 CACHE STRING "")
endif()
include(${CMAKE_CURRENT_LIST_DIR}/backend.cmake)
string(TOUPPER ${FORESHOCK_BACKEND} gpu_language)
set(architectures ${CMAKE_${gpu_language}_ARCHITECTURES})

add_library(settings INTERFACE)
target_link_libraries(settings INTERFACE Foreshock::backend)
target_include_directories(settings INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_BINARY_DIR}/generated)

set(c_flags -Wall -Wextra -Wshadow)
if(FORESHOCK_WERROR)
  list(APPEND c_flags -Werror)
endif()
if(FORESHOCK_SANITIZE)
  # Integer vectors wrap on purpose, in lanes whose values are then thrown away.
  list(APPEND c_flags -fsanitize=address,undefined -fno-sanitize-recover=all -fwrapv -O1 -g)
  target_link_options(settings INTERFACE -fsanitize=address,undefined)
endif()
if(FORESHOCK_BACKEND STREQUAL cpu AND NOT FORESHOCK_PORTABLE)
  list(APPEND c_flags -march=native)
endif()
target_compile_options(settings INTERFACE "$<$<COMPILE_LANGUAGE:C>:${c_flags}>")
