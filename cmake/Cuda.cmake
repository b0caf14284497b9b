# How nvcc compiles ops. This is installed too, for plugins.

# Functors call constexpr host functions, and must round as they do on a CPU.
set(PADDLET_CUDA_OPTIONS --fmad=false --expt-relaxed-constexpr CACHE INTERNAL "")

macro(paddlet_enable_cuda)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Machine code for Hopper, and PTX that a driver can compile for any GPU
    # from Turing on.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
  endif()
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 20)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # Debian 12's does not know that nvcc has C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
  endif()
endmacro()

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
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CUDA>:${PADDLET_CUDA_OPTIONS};-Xcompiler=-ffp-contract=off>")
  endif()
endmacro()
