# How the project's own targets compile. They link paddlet_options.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)
set(PADDLET_HAS_CUDA ${WITH_GPU} CACHE INTERNAL "For paddlet_op_sources in a parent project")
if(WITH_GPU)
  paddlet_enable_cuda()
  set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
endif()

# Contracting a * b + c into an FMA would change results from one CPU to the
# next. Ignoring errno and the exception flags changes none, and lets the
# compiler vectorise selects and square roots.
set(host_options -ffp-contract=off -fno-math-errno -fno-trapping-math
                 -Wall -Wextra -Wno-missing-field-initializers)
set(cuda_options ${PADDLET_CUDA_OPTIONS} -Xfatbin=-compress-all)
# Another compiler has warnings of its own, which must not stop a newcomer.
if(PADDLET_WERROR AND CMAKE_CXX_COMPILER_ID STREQUAL GNU
   AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  list(APPEND host_options -Werror)
  list(APPEND cuda_options -Werror=all-warnings)
endif()
list(JOIN host_options "," host_options_for_nvcc)

if(PADDLET_SANITIZERS)
  add_compile_options(-fsanitize=${PADDLET_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${PADDLET_SANITIZERS})
endif()

add_library(paddlet_options INTERFACE)
target_include_directories(paddlet_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(paddlet_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${host_options}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options};-Xcompiler=${host_options_for_nvcc}>")

# Adds sources to a target, for nvcc to compile if WITH_GPU is on. That is what
# gives their OpDef::Kernels a CUDA half.
function(paddlet_device_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(WITH_GPU)
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CUDA)
  endif()
endfunction()
