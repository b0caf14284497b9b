cmake_minimum_required(VERSION 3.25)
project(paddlet VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Exact, fast tensor programs in PaddlePaddle's style")

include(CheckLanguage)
include(GNUInstallDirs)
include(cmake/Cuda.cmake)

option(PADDLET_NATIVE "Without WITH_GPU, build only what this machine runs" OFF)
# Not cached, so that the folder gets CUDA when it is configured without PADDLET_NATIVE.
if(PADDLET_NATIVE AND NOT DEFINED WITH_GPU AND NOT EXISTS /dev/nvidiactl AND NOT EXISTS /dev/dxg)
  set(WITH_GPU OFF)
endif()

if(NOT DEFINED WITH_GPU)
  check_language(CUDA)
endif()
if(CMAKE_CUDA_COMPILER)
  paddlet_find_cuda_toolkit(QUIET)
  set(nvcc_found ${CUDAToolkit_FOUND})
  if(NOT nvcc_found AND NOT DEFINED WITH_GPU)
    message(WARNING "Building without CUDA: ${CMAKE_CUDA_COMPILER} is not of CUDA 12.8 or later")
  endif()
endif()
option(WITH_GPU "Build the CUDA kernels" ${nvcc_found})
option(PADDLET_WITH_GLOG "Log through glog, and take settings from gflags" ON)
option(PADDLET_BUILD_PYTHON "Build the Python package's extension" OFF)
option(PADDLET_BUILD_TESTS "Build the tests" OFF)
option(PADDLET_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(PADDLET_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(PADDLET_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
set(PADDLET_CUDA_TARGETS "" CACHE STRING "The GPUs to hold machine code for, such as 80;90")
set(PADDLET_SANITIZERS "" CACHE STRING "What to give -fsanitize")
option(PADDLET_WERROR "Treat the warnings of GCC 12 as errors" OFF)

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Exports.cmake)
include(cmake/Isa.cmake)
include(cmake/Licences.cmake)
include(cmake/Sources.cmake)

# Each layer adds its objects to both.
add_library(paddlet SHARED)
add_library(paddlet_static STATIC)
foreach(library paddlet paddlet_static)
  add_library(paddlet::${library} ALIAS ${library})
  target_compile_features(${library} PUBLIC cxx_std_20)
  target_include_directories(${library} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/paddlet>)
  target_link_libraries(${library} PRIVATE
    $<BUILD_INTERFACE:paddlet_dependencies> $<BUILD_INTERFACE:paddlet_logging>)
endforeach()
set_target_properties(paddlet PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PADDLET_SOVERSION})
paddlet_export_api(paddlet)
# Nothing calls this function, which installs the ops, so a linker would drop it.
target_link_options(paddlet_static INTERFACE LINKER:--undefined=paddlet_install_builtins)

add_subdirectory(platform)
add_subdirectory(framework)
add_subdirectory(operators)
add_subdirectory(paddle)

if(PADDLET_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(PADDLET_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(PADDLET_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PADDLET_BUILD_TESTS OR PADDLET_SANITIZERS MATCHES fuzzer)
  add_subdirectory(tests/fuzz)
endif()
if(PADDLET_INSTALL)
  include(cmake/Install.cmake)
  include(cmake/Package.cmake)
endif()
