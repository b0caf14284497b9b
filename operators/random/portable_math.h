// The functions that Box and Muller's method needs, from IEEE's basic
// operations alone. The maths libraries of CPUs and GPUs differ in their last
// bits, and these do not. Each is within 3 ULPs.

#pragma once

#include <cmath>
#include <numbers>

#include "platform/base/hostdevice.h"

namespace paddle::operators {

// For a positive x. With s = (m - 1) / (m + 1), log m = 2 (s + s^3 / 3 + ...).
HOSTDEVICE inline double PortableLog(double x) {
  int exponent = 0;
  double m = frexp(x, &exponent);
  if (m < std::numbers::sqrt2 / 2) {
    m *= 2;
    --exponent;
  }
  const double s = (m - 1) / (m + 1);
  double series = 0;
  for (int power = 23; power > 1; power -= 2)
    series = (series + 1.0 / power) * (s * s);
  return exponent * std::numbers::ln2 + (2 * s + 2 * s * series);
}

// sin(2 pi (turns + quarters / 4)), for `turns` from 0 to 1. Taking off the
// nearest quarter turn is exact, and leaves a short Taylor series.
HOSTDEVICE inline double PortableSine(double turns, int quarters) {
  const auto nearest = static_cast<int>(floor(4 * turns + 0.5));
  const double x = (turns - nearest / 4.0) * (2 * std::numbers::pi);
  const int quadrant = (nearest + quarters) % 4;
  const bool is_cosine = quadrant % 2 == 1;
  double series = 1;
  for (int n = 18; n > 0; n -= 2) {
    const double factor = is_cosine ? 1.0 / (n * (n - 1)) : 1.0 / (n * (n + 1));
    series = 1 - series * (x * x) * factor;
  }
  const double size = is_cosine ? series : x * series;
  return quadrant < 2 ? size : -size;
}

}  // namespace paddle::operators
