# The back end's language, and the target Foreshock::backend, with the flags that decide how kernels
# compute. Installed too, so that modules are compiled as the program was.
if(NOT FORESHOCK_PRECISION MATCHES "^(single|double)$")
  message(FATAL_ERROR "FORESHOCK_PRECISION is '${FORESHOCK_PRECISION}'; use single or double")
endif()
add_library(Foreshock::backend INTERFACE IMPORTED)
target_compile_definitions(Foreshock::backend INTERFACE $<$<COMPILE_LANGUAGE:C>:_DEFAULT_SOURCE>
  FORESHOCK_DOUBLE=$<STREQUAL:${FORESHOCK_PRECISION},double>)

# Contraction is off everywhere: a formula must round alike wherever it is inlined.
set(foreshock_c_flags -Wno-psabi -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(FORESHOCK_BACKEND STREQUAL cpu)
  set(foreshock_extension c)
  find_package(OpenMP REQUIRED COMPONENTS C)
  target_link_libraries(Foreshock::backend INTERFACE OpenMP::OpenMP_C)
elseif(FORESHOCK_BACKEND STREQUAL hip)
  set(foreshock_extension hip)
  set(foreshock_gpu_flags -ffp-contract=off)
  # Around a generator's sines, the default allocator reserves scratch that no instruction uses.
  set(foreshock_generator_flags -mllvm -sgpr-regalloc=basic)
  set(CMAKE_HIP_STANDARD 17)
  enable_language(HIP)
elseif(FORESHOCK_BACKEND STREQUAL cuda)
  set(foreshock_extension cu)
  # Warning 177 is about helpers that one dimension has no use for.
  set(foreshock_gpu_flags --fmad=false --diag-suppress=177)
  set(CMAKE_CUDA_STANDARD 17)
  enable_language(CUDA)
else()
  message(FATAL_ERROR "FORESHOCK_BACKEND is '${FORESHOCK_BACKEND}'; use cpu, hip or cuda")
endif()
target_compile_options(Foreshock::backend INTERFACE
  "$<$<COMPILE_LANGUAGE:C>:${foreshock_c_flags}>"
  "$<$<COMPILE_LANGUAGE:HIP,CUDA>:${foreshock_gpu_flags}>")
