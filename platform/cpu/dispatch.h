// Reaches the code that paddlet_isa_sources compiles once for each instruction
// set, into a namespace with the set's name:
//
//   PADDLET_DECLARE_IN_EACH_ISA(void Fill(float*, int64_t))
//   PADDLET_IN_VECTOR_ISA(ActiveIsa(), Fill)(data, count);

#pragma once

#include "platform/cpu/isa.h"

#define PADDLET_DECLARE_IN_EACH_ISA(declaration) \
  namespace scalar {                             \
  declaration;                                   \
  }                                              \
  namespace sse2 {                               \
  declaration;                                   \
  }                                              \
  namespace avx2 {                               \
  declaration;                                   \
  }                                              \
  namespace avx512 {                             \
  declaration;                                   \
  }                                              \
  namespace neon {                               \
  declaration;                                   \
  }

// `name` in the namespace of `isa`, which is supported and is not kScalar.
#if defined(PADDLET_ONLY_ISA)
#define PADDLET_IN_VECTOR_ISA(isa, name) \
  (static_cast<void>(isa), PADDLET_ONLY_ISA::name)
#elif defined(__x86_64__)
#define PADDLET_IN_VECTOR_ISA(isa, name)                    \
  ((isa) == ::paddle::platform::Isa::kAvx512 ? avx512::name \
   : (isa) == ::paddle::platform::Isa::kAvx2 ? avx2::name   \
                                             : sse2::name)
#else
#define PADDLET_IN_VECTOR_ISA(isa, name) (static_cast<void>(isa), neon::name)
#endif

// The same, for code that has a scalar form too.
#define PADDLET_IN_ISA(isa, name)            \
  ((isa) == ::paddle::platform::Isa::kScalar \
       ? scalar::name                        \
       : PADDLET_IN_VECTOR_ISA(isa, name))
