cmake_minimum_required(VERSION 3.25)
project(paddlet VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Exact, fast tensor programs in PaddlePaddle's style")

include(CheckLanguage)
include(GNUInstallDirs)

if(NOT DEFINED WITH_GPU)
  check_language(CUDA)
endif()
if(CMAKE_CUDA_COMPILER)
  find_package(CUDAToolkit 12.8 QUIET)
  set(nvcc_found ${CUDAToolkit_FOUND})
endif()
option(WITH_GPU "Build the CUDA kernels" ${nvcc_found})
option(PADDLET_WITH_GLOG "Log through glog, and take settings from gflags" ON)
option(PADDLET_BUILD_PYTHON "Build the Python package's extension" OFF)
option(PADDLET_BUILD_TESTS "Build the tests" OFF)
option(PADDLET_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(PADDLET_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(PADDLET_WERROR "Treat warnings as errors" OFF)

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Isa.cmake)

# Each folder adds its sources to these objects, which make up both libraries.
add_library(paddlet_objects OBJECT)
target_link_libraries(paddlet_objects PRIVATE paddlet_options paddlet_dependencies)
target_compile_definitions(paddlet_objects PRIVATE PADDLET_VERSION="${PROJECT_VERSION}")
add_library(paddlet SHARED $<TARGET_OBJECTS:paddlet_objects>)
add_library(paddlet_static STATIC $<TARGET_OBJECTS:paddlet_objects>)
foreach(library paddlet paddlet_static)
  add_library(paddlet::${library} ALIAS ${library})
  target_compile_features(${library} PUBLIC cxx_std_20)
  target_include_directories(${library} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/paddlet>)
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:paddlet_dependencies>)
endforeach()
set_target_properties(paddlet PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
# nodelete: worker threads outlive a dlclose.
target_link_options(paddlet PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-z,nodelete)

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
include(cmake/Install.cmake)
