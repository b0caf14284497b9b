# Which GPUs get machine code.

include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/Cuda.cmake)

function(expect_targets)
  paddlet_machine_code_options(options)
  string(REPLACE --generate-code=arch=compute_75,code=sm_ "" targets "${options}")
  if(NOT targets STREQUAL "${ARGN}")
    message(FATAL_ERROR "got '${targets}'; expected '${ARGN}'")
  endif()
endfunction()

set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
set(CMAKE_CUDA_ARCHITECTURES_NATIVE 86-real 89-real)
expect_targets(75 80 90 100 120)
set(PADDLET_NATIVE ON)
expect_targets(86 89)
set(PADDLET_CUDA_TARGETS 90)
expect_targets(90)
set(CMAKE_CUDA_ARCHITECTURES 80)
expect_targets()
