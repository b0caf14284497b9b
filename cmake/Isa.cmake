# The instruction sets that CPU loops are compiled for. The flags must agree
# with what platform/cpu/isa.cc detects.

set(PADDLET_ISA_FLAGS_scalar -fno-tree-vectorize -fno-tree-slp-vectorize)
set(PADDLET_ISA_FLAGS_avx2 -mavx2 -mfma -mf16c -mbmi2)
set(PADDLET_ISA_FLAGS_avx512 ${PADDLET_ISA_FLAGS_avx2}
    -mavx512f -mavx512cd -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(PADDLET_ISAS scalar sse2 avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(PADDLET_ISAS scalar neon)
else()
  message(FATAL_ERROR "Paddlet supports x86-64 and AArch64, not ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

# Compiles the sources once for each set, into both libraries. They are always
# optimised: an inline function that was not inlined could reach, through the
# linker, a CPU that cannot run it.
function(paddlet_isa_sources)
  foreach(isa IN LISTS PADDLET_ISAS)
    set(objects paddlet_${isa})
    if(NOT TARGET ${objects})
      add_library(${objects} OBJECT)
      target_link_libraries(${objects} PRIVATE paddlet_options paddlet_dependencies)
      string(TOUPPER ${isa} macro)
      target_compile_definitions(${objects} PRIVATE PADDLET_ISA=${isa} PADDLET_ISA_${macro})
      target_compile_options(${objects} PRIVATE ${PADDLET_ISA_FLAGS_${isa}})
      if(NOT PADDLET_SANITIZERS)
        target_compile_options(${objects} PRIVATE -O3)
      endif()
      target_sources(paddlet PRIVATE $<TARGET_OBJECTS:${objects}>)
      target_sources(paddlet_static PRIVATE $<TARGET_OBJECTS:${objects}>)
    endif()
    target_sources(${objects} PRIVATE ${ARGN})
  endforeach()
endfunction()
