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

# A native build has the scalar loops, and those of the best set that this CPU has.
if(PADDLET_NATIVE AND NOT WITH_GPU AND avx2 IN_LIST PADDLET_ISAS)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -march=native -dM -E -x c++ /dev/null
                  OUTPUT_VARIABLE native_macros COMMAND_ERROR_IS_FATAL ANY)
  set(best sse2)
  foreach(isa avx2 avx512)
    set(missing "")
    foreach(flag IN LISTS PADDLET_ISA_FLAGS_${isa})
      string(TOUPPER ${flag} flag)
      string(REGEX REPLACE "^-M([A-Z0-9]+)$" "__\\1__" macro ${flag})
      if(NOT macro STREQUAL flag AND NOT native_macros MATCHES "#define ${macro} ")
        list(APPEND missing ${macro})
      endif()
    endforeach()
    if(NOT missing)
      set(best ${isa})
    endif()
  endforeach()
  set(PADDLET_ISAS scalar ${best})
  target_compile_definitions(paddlet_options INTERFACE PADDLET_ONLY_ISA=${best})
endif()

# Compiles the sources once for each set, into both libraries. They are always
# optimised: an inline function that was not inlined could reach, through the
# linker, a CPU that cannot run it.
function(paddlet_isa_sources)
  foreach(isa IN LISTS PADDLET_ISAS)
    set(objects paddlet_${isa})
    if(NOT TARGET ${objects})
      paddlet_objects(${objects} operators)
      string(TOUPPER ${isa} macro)
      target_compile_definitions(${objects} PRIVATE PADDLET_ISA=${isa} PADDLET_ISA_${macro})
      target_compile_options(${objects} PRIVATE ${PADDLET_ISA_FLAGS_${isa}})
      if(NOT PADDLET_SANITIZERS)
        target_compile_options(${objects} PRIVATE -O3)
      endif()
    endif()
    target_sources(${objects} PRIVATE ${ARGN})
  endforeach()
endfunction()
