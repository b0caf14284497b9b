// Compiles and runs the C++ in the docs. Each page's examples follow on from
// each other, and the test around them supplies what they take for granted.

#include <gmock/gmock.h>

#include <filesystem>
#include <iostream>

#include "operators/engines/elementwise/functors.h"
#include "paddle/inference/paddle_inference_api.h"
#include "paddle/plugin.h"
#include "paddle/testing/op_test.h"
#include "tests/scratch.h"
#include "tests/throws.h"

namespace paddle::operators::manual {

using enum DataType;

#include "pages/writing-an-op.inc"

TEST(PagesTest, WritingAnOp) {
  framework::OpRegistry ops;
  RegisterEye(ops);
  framework::OpRegistry::Global().Add(
      framework::OpDef("product", "")
          .Input("X")
          .Input("Y")
          .Output("Out")
          .InferType([](auto& ctx) { ctx.Output("Out").dtype = kFloat32; })
          .InferShape([](auto& ctx) { ctx.Output("Out").dims = {}; })
          .Grad(MultiplyGrad)
          .Kernels<EyeKernel>(framework::TypeList<float>()));
  Program program;
  const Var x = program.Input("x", kFloat32, {});
  const Var product = program.AppendOp("product", {{"X", x}, {"Y", x + 1}});
  const FeedMap feed = {{"x", Tensor::Of<float>({}, {3})}};
  const Var slope = Gradients(product, {x})[0];
  EXPECT_THAT(
      Executor().Run(program, feed, {slope.name()})[0].ToVector<float>(),
      ::testing::ElementsAre(7));
  EXPECT_EQ(ops.Get("eye").attrs().size(), 4);
  RegisterMish(ops);
  EXPECT_TRUE(ops.Get("mish").is_composite());
  EXPECT_EQ(Relu6Functor()(9), 6);
}

}  // namespace paddle::operators::manual

namespace paddle {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using enum DataType;

class PageTest : public ::testing::Test {
 protected:
  // A small model stands in for PaddleOCR's.
  PageTest() {
    const fs::path fixtures = PADDLET_TESTS "/fixtures/0.1";
    fs::copy(fixtures / "program.json", "program.json");
    fs::copy(fixtures / "x.npy", "input.npy");
    SaveModel("ppocr_v2_cls", LoadModel(fixtures / "model.json"));
    SaveNpy("x.npy", Tensor::Of<int32_t>({1, 3}, {7, 7, -7}));
  }

  const ScratchFolder scratch_;
};

TEST_F(PageTest, Cpp) {
  const Tensor blank = Tensor::Of<float>({1, 784}, std::vector<float>(784));
  const FeedMap batch = {{"images", blank},
                         {"labels", Tensor::Of<int64_t>({1}, {4})}};
#include "pages/cpp.inc"
  EXPECT_THAT(results[0].ToVector<int32_t>(), ElementsAre(3, -4, -2));
  EXPECT_THAT(outputs[1].ToVector<int32_t>(), ElementsAre(0, 0, 0));
  EXPECT_EQ(z.dtype(), kInt32);
  EXPECT_EQ(scores[0].dims(), Dims({3, 3}));
  EXPECT_EQ(Predictor("trained").Run({{"images", blank}})[0].dims(),
            Dims({1, 10}));
}

TEST_F(PageTest, Models) {
#include "pages/models.inc"
  EXPECT_EQ(outputs[0].dims(), Dims({3, 3}));
}

TEST_F(PageTest, PaddleInference) {
  const Tensor x = LoadNpy("input.npy");
  const std::vector<int> shape(x.dims().begin(), x.dims().end());
  const std::vector<float> pixels = x.ToVector<float>();
  std::vector<float> scores(9);
#include "pages/paddle-inference.inc"
  EXPECT_EQ(scores,
            Predictor("ppocr_v2_cls").Run({{"x", x}})[0].ToVector<float>());
}

TEST_F(PageTest, Programs) {
#include "pages/programs.inc"
  EXPECT_EQ(LoadProgram("copy.json"), program);
  EXPECT_EQ(ReadFile("copy.npy"), ReadFile("x.npy"));
}

TEST_F(PageTest, Gpu) {
  const ProgramDesc program = LoadProgram("program.json");
  const std::vector<Tensor> inputs = {Tensor::Of<int64_t>({1}, {400})};
  const FeedMap feed = {{"n", inputs[0]}};
  std::vector<Tensor> outputs(1);
  if (platform::AvailablePlaces().size() == 1)
    GTEST_SKIP() << "there is no GPU";
#include "pages/gpu.inc"
  EXPECT_THAT(results[0].ToVector<int64_t>(), ElementsAre(8));
  EXPECT_EQ(outputs[0].place(), CUDAPlace(0));
}

}  // namespace
}  // namespace paddle
