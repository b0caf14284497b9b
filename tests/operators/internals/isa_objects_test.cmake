# Code compiled for one instruction set must not reach a CPU without it. It could
# in two ways: a static initialiser, or a function that the linker takes for the
# same one in another object.

execute_process(COMMAND ${NM} --defined-only ${OBJECTS}
                OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(LENGTH ${ISA} length)
set(own_namespace "6paddle9operators${length}${ISA}")
if(NOT listing MATCHES "${own_namespace}6kLoops")
  message(FATAL_ERROR "These objects do not hold the loops for ${ISA}.")
endif()

string(REGEX MATCHALL " [TW] [^\n]+| t _GLOBAL__[^\n]+" shared "${listing}")
list(FILTER shared EXCLUDE REGEX " _ZNK?${own_namespace}")
# Eigen has an initialiser for NEON, which every AArch64 CPU can run.
if(ISA STREQUAL neon)
  list(FILTER shared EXCLUDE REGEX "_GLOBAL__sub_I_isa_gemm")
endif()
if(shared)
  list(JOIN shared "\n" shared)
  message(FATAL_ERROR "Code for ${ISA} outside its namespace:\n${shared}")
endif()
