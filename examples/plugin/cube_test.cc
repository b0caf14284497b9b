#include <gtest/gtest.h>
#include <paddle/paddlet.h>
#include <paddle/testing/op_test.h>

namespace {

using paddle::Tensor;

class CubeTest : public testing::Test {
 protected:
  CubeTest() { paddle::LoadPlugin("cube.so"); }

  const paddle::test::OpTest cube{"example.cube"};
};

TEST_F(CubeTest, Cubes) {
  cube.Input("X", Tensor::Of<float>({2}, {-2, 3}))
      .Expect(Tensor::Of<float>({2}, {-8, 27}));
}

TEST_F(CubeTest, HasAGradient) {
  cube.Input("X", Tensor::Of<double>({3}, {-2, 0, 0.5})).CheckGrad();
}

TEST_F(CubeTest, TakesOnlyFloats) {
  cube.Input("X", Tensor::Of<bool>({}, {true}))
      .ExpectError<paddle::TypeError>("float32, float64");
}

}  // namespace
