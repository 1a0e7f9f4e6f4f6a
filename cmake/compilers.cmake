# The back end's language, and the target `settings`, with the flags that every source shares.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
add_library(settings INTERFACE)
target_include_directories(settings INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_BINARY_DIR}/generated)

if(NOT FORESHOCK_PRECISION MATCHES "^(single|double)$")
  message(FATAL_ERROR "FORESHOCK_PRECISION is '${FORESHOCK_PRECISION}'; use single or double")
endif()
target_compile_definitions(settings INTERFACE $<$<COMPILE_LANGUAGE:C>:_DEFAULT_SOURCE>
  FORESHOCK_DOUBLE=$<STREQUAL:${FORESHOCK_PRECISION},double>)

# Contraction is off everywhere: a formula must round alike wherever it is inlined.
set(c_flags -Wall -Wextra -Wshadow -Wno-psabi -ffp-contract=off -fno-math-errno)
if(FORESHOCK_WERROR)
  list(APPEND c_flags -Werror)
endif()
if(FORESHOCK_SANITIZE)
  # Integer vectors wrap on purpose, in lanes whose values are then thrown away.
  list(APPEND c_flags -fsanitize=address,undefined -fno-sanitize-recover=all -fwrapv -O1 -g)
  target_link_options(settings INTERFACE -fsanitize=address,undefined)
endif()

if(FORESHOCK_BACKEND STREQUAL cpu)
  set(kernel_extension c)
  find_package(OpenMP REQUIRED)
  target_link_libraries(settings INTERFACE OpenMP::OpenMP_C)
  if(NOT FORESHOCK_PORTABLE)
    list(APPEND c_flags -march=native)
  endif()
elseif(FORESHOCK_BACKEND STREQUAL hip)
  set(kernel_extension hip)
  set(CMAKE_HIP_ARCHITECTURES gfx942 CACHE STRING "")
  set(CMAKE_HIP_STANDARD 17)
  enable_language(HIP)
  target_compile_options(settings INTERFACE $<$<COMPILE_LANGUAGE:HIP>:-ffp-contract=off>)
elseif(FORESHOCK_BACKEND STREQUAL cuda)
  set(kernel_extension cu)
  set(CMAKE_CUDA_ARCHITECTURES 80 90 CACHE STRING "")
  set(CMAKE_CUDA_STANDARD 17)
  enable_language(CUDA)
  # Warning 177 is about helpers that one dimension has no use for.
  target_compile_options(settings INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--diag-suppress=177>")
else()
  message(FATAL_ERROR "FORESHOCK_BACKEND is '${FORESHOCK_BACKEND}'; use cpu, hip or cuda")
endif()
target_compile_options(settings INTERFACE "$<$<COMPILE_LANGUAGE:C>:${c_flags}>")
