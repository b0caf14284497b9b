// The functions of one float that libraries supply: C's for single values and
// on a GPU, and SLEEF's for vectors. Each row makes a function of the
// vocabulary, a functor and a primitive.

#pragma once

// F(X, name, name in C and SLEEF, SLEEF's accuracy, cost; see primitive.h)
#define PADDLET_FOR_EACH_LIBRARY_FUNCTION(F, X) \
  F(X, Log, log, u35, 30)                       \
  F(X, Log1p, log1p, u10, 50)                   \
  F(X, Sin, sin, u35, 30)                       \
  F(X, Cos, cos, u35, 30)                       \
  F(X, Tan, tan, u35, 40)                       \
  F(X, Asin, asin, u35, 30)                     \
  F(X, Acos, acos, u35, 30)                     \
  F(X, Atan, atan, u35, 30)                     \
  F(X, Sinh, sinh, u10, 80)                     \
  F(X, Cosh, cosh, u10, 80)                     \
  F(X, Asinh, asinh, u10, 120)                  \
  F(X, Acosh, acosh, u10, 120)                  \
  F(X, Atanh, atanh, u10, 100)                  \
  F(X, Expm1, expm1, u10, 60)                   \
  F(X, Log2, log2, u10, 50)                     \
  F(X, Log10, log10, u10, 50)                   \
  F(X, Lgamma, lgamma, u10, 300)                \
  F(X, Erfc, erfc, u15, 150)
