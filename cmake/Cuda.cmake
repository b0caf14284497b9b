# How nvcc compiles ops. This is installed too, for plugins.

# Functors call constexpr host functions, and must round as they do on a CPU.
set(PADDLET_CUDA_OPTIONS --fmad=false --expt-relaxed-constexpr CACHE INTERNAL "")

# Takes find_package's options. Debian 12's CMake fails on a toolkit without nvToolsExt, such as
# CUDA 13, unless the project asks for an older CMake than 3.25.
macro(paddlet_find_cuda_toolkit)
  set(paddlet_minimum_cmake ${CMAKE_MINIMUM_REQUIRED_VERSION})
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
  find_package(CUDAToolkit 12.8 ${ARGN})
  set(CMAKE_MINIMUM_REQUIRED_VERSION ${paddlet_minimum_cmake})
endmacro()

# Unless CMAKE_CUDA_ARCHITECTURES or CUDAARCHS says otherwise, device code is compiled once, to
# PTX for Turing, which a driver can compile for any later GPU. A driver that is older than the
# toolkit refuses PTX, so paddlet_machine_code_options adds machine code too.
macro(paddlet_enable_cuda)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
  endif()
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 20)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # Debian 12's does not know that nvcc has C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
  endif()
endmacro()

# nvcc's options for machine code that is made from that PTX, which CMAKE_CUDA_ARCHITECTURES has no
# way to ask for. It is for PADDLET_CUDA_TARGETS; or in a native build for this machine's GPUs; or
# else for every generation, as a package needs.
function(paddlet_machine_code_options result)
  set(targets ${PADDLET_CUDA_TARGETS})
  if(NOT targets AND PADDLET_NATIVE)
    string(REGEX MATCHALL "[0-9]+" targets "${CMAKE_CUDA_ARCHITECTURES_NATIVE}")
  endif()
  if(NOT targets)
    set(targets 75 80 90 100 120)
  endif()
  list(TRANSFORM targets PREPEND --generate-code=arch=compute_75,code=sm_)
  if(NOT CMAKE_CUDA_ARCHITECTURES STREQUAL 75-virtual)
    set(targets "")
  endif()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# For the sources of a target that define ops. They keep to Paddlet's rounding,
# and get CUDA kernels too if Paddlet has them and nvcc is found.
macro(paddlet_op_sources target)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
  if(PADDLET_HAS_CUDA)
    include(CheckLanguage)
    check_language(CUDA)
  endif()
  if(PADDLET_HAS_CUDA AND CMAKE_CUDA_COMPILER)
    paddlet_enable_cuda()
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
    set_target_properties(${target} PROPERTIES
      CUDA_STANDARD 20 CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
    paddlet_machine_code_options(paddlet_machine_code)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CUDA>:${PADDLET_CUDA_OPTIONS};${paddlet_machine_code};-Xcompiler=-ffp-contract=off>")
  endif()
endmacro()
