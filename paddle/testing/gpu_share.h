#pragma once

namespace paddle::test {

// Whether a GPU gets this test's next case. See PADDLET_TEST_GPU_ONE_IN in
// op_test.h.
bool IsGpusTurn();

}  // namespace paddle::test
