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

# Generated sources have the same path from the top of every build folder, and ccache makes
# that path relative. So the presets, the wheel and a parent project share their objects.
set(PADDLET_GENERATED_DIR ${CMAKE_BINARY_DIR}/paddlet_generated)
find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
  if(NOT DEFINED ENV{CCACHE_BASEDIR})
    list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_BINARY_DIR})
  endif()
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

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
paddlet_machine_code_options(machine_code)
set(cuda_options ${PADDLET_CUDA_OPTIONS} ${machine_code} -Xfatbin=-compress-all)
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
