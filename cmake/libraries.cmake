# MPI and HDF5 come from the system. inih and Random123, which clusters rarely have, are fetched
# where they are missing; docs/building.md says how to supply them offline.
include(FetchContent)

find_package(MPI REQUIRED COMPONENTS C)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "The HDF5 in ${HDF5_INCLUDE_DIRS} is serial; set HDF5_ROOT to a parallel one")
endif()

find_path(INIH_INCLUDE_DIR ini.h)
find_library(INIH_LIBRARY inih)
if(INIH_INCLUDE_DIR AND INIH_LIBRARY)
  add_library(inih INTERFACE)
  target_include_directories(inih SYSTEM INTERFACE ${INIH_INCLUDE_DIR})
  target_link_libraries(inih INTERFACE ${INIH_LIBRARY})
else()
  FetchContent_Declare(inih GIT_REPOSITORY https://github.com/benhoyt/inih GIT_TAG r55)
  FetchContent_MakeAvailable(inih)
  add_library(inih STATIC ${inih_SOURCE_DIR}/ini.c)
  target_include_directories(inih SYSTEM INTERFACE ${inih_SOURCE_DIR})
endif()

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
if(NOT RANDOM123_INCLUDE_DIR)
  FetchContent_Declare(random123 GIT_REPOSITORY https://github.com/DEShawResearch/random123
    GIT_TAG v1.14.0 SOURCE_SUBDIR include)
  FetchContent_MakeAvailable(random123)
  set(RANDOM123_INCLUDE_DIR ${random123_SOURCE_DIR}/include)
endif()
target_include_directories(settings SYSTEM INTERFACE ${RANDOM123_INCLUDE_DIR})

# Compiles a generator's kernels at start-up. Before ROCm 5.3 the runtime's own library did.
if(FORESHOCK_BACKEND STREQUAL hip)
  find_library(FORESHOCK_RTC_LIBRARY NAMES hiprtc amdhip64 NAMES_PER_DIR REQUIRED
    HINTS ${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib ${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib64)
elseif(FORESHOCK_BACKEND STREQUAL cuda)
  find_package(CUDAToolkit REQUIRED)
  set(FORESHOCK_RTC_LIBRARY ${CUDA_nvrtc_LIBRARY}) # CUDA::nvrtc would link the driver too
endif()

# Cray MPICH reaches GPU memory through its GTL library, which only Cray's own compiler wrappers
# link. The cray-mpich module names it for each GPU. Nothing calls it, so the linker must keep it.
if(FORESHOCK_BACKEND STREQUAL hip)
  string(REGEX MATCH "gfx[0-9a-f]+" gpu "${CMAKE_HIP_ARCHITECTURES}")
  set(gpu amd_${gpu})
elseif(FORESHOCK_BACKEND STREQUAL cuda)
  string(REGEX MATCH "[0-9]+" gpu "${CMAKE_CUDA_ARCHITECTURES}")
  set(gpu nvidia${gpu})
endif()
if(DEFINED ENV{PE_MPICH_GTL_LIBS_${gpu}})
  string(REGEX REPLACE "^-l" "" gtl_name "$ENV{PE_MPICH_GTL_LIBS_${gpu}}")
  string(REGEX REPLACE "^-L" "" gtl_folder "$ENV{PE_MPICH_GTL_DIR_${gpu}}")
  find_library(FORESHOCK_GTL_LIBRARY ${gtl_name} HINTS ${gtl_folder} REQUIRED)
endif()
if(FORESHOCK_GTL_LIBRARY)
  message(STATUS "Linking Cray's GTL: ${FORESHOCK_GTL_LIBRARY}")
  separate_arguments(xpmem UNIX_COMMAND "$ENV{CRAY_XPMEM_POST_LINK_OPTS}")
  if(xpmem)
    list(APPEND xpmem -lxpmem)
  endif()
  target_link_libraries(MPI::MPI_C INTERFACE
    -Wl,--push-state,--no-as-needed ${FORESHOCK_GTL_LIBRARY} ${xpmem} -Wl,--pop-state)
endif()
