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
  F(X, Erf, erf, u10, 100)
