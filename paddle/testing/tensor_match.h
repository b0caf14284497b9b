#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "paddle/testing/mismatch.h"

namespace paddle::test {

// Whether the two have the same type, shape and bits, except that any NaN
// matches any other, and that a finite float may be up to `max_ulps` values
// away on the same side of zero. So -0 never matches +0.
//
// A float may instead be up to `max_error` away, on either side.
//
// A failure lists the first few wrong elements, each with the elements of
// `sources` that broadcast to it.
::testing::AssertionResult TensorsMatch(
    const framework::Tensor& actual, const framework::Tensor& expected,
    int max_ulps = 0, const std::vector<NamedTensor>& sources = {},
    double max_error = 0);

}  // namespace paddle::test
