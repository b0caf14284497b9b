#pragma once

#include <vector>

#include "platform/place.h"

namespace paddle::test {

// The places that get this test's next case, of those that are available. See
// the variables in op_test.h.
std::vector<Place> PlacesForNextCase(bool compiles_kernels = false);

}  // namespace paddle::test
