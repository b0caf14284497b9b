// paddle_inference_api.h, against the answers that PaddlePaddle saved.

#include <gmock/gmock.h>

#include <thread>

#include "paddle/inference/paddle_inference_api.h"
#include "paddle/paddlet.h"
#include "platform/memory/host_pool.h"
#include "tests/scratch.h"
#include "tests/throws.h"

namespace paddle {
namespace {

using paddle_infer::Config;
using paddle_infer::CreatePredictor;
using paddle_infer::PlaceType;
using paddle_infer::PrecisionType;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::Pointwise;
using Handle = std::unique_ptr<paddle_infer::Tensor>;

const std::string kClassifier = PADDLET_TINY_MODELS "/paddle2/classifier";
const std::string kSequences = PADDLET_TINY_MODELS "/paddle2/sequences";

template <typename T = float>
std::vector<T> Saved(const std::string& folder, const std::string& name) {
  return LoadNpy(folder + "/" + name + ".npy").ToVector<T>();
}

std::vector<float> Read(const Handle& handle) {
  size_t count = 1;
  for (const int size : handle->shape()) count *= size;
  std::vector<float> values(count);
  handle->CopyToCpu(values.data());
  return values;
}

auto IsNear(const std::vector<float>& expected) {
  return Pointwise(FloatNear(1e-5), expected);
}

Handle OutputOf(paddle_infer::Predictor& predictor, size_t index = 0) {
  return predictor.GetOutputHandle(predictor.GetOutputNames()[index]);
}

// The classifier, with its handles taken before any run.
class InferenceTest : public ::testing::Test {
 protected:
  void ExpectClassifies(paddle_infer::Predictor& other) const {
    const Handle input = other.GetInputHandle("x0");
    input->Reshape(shape);
    input->CopyFromCpu(images.data());
    EXPECT_TRUE(other.Run());
    EXPECT_THAT(Read(OutputOf(other)), IsNear(scores));
  }

  const std::vector<int> shape = {2, 3, 8, 8};
  const std::vector<float> images = Saved(kClassifier, "x0");
  const std::vector<float> scores = Saved(kClassifier, "y");
  const std::vector<float> second_scores = {scores.begin() + 3, scores.end()};
  const float* const second_image = &images[images.size() / 2];
  std::shared_ptr<paddle_infer::Predictor> predictor =
      CreatePredictor(Config(kClassifier));
  const Handle x = predictor->GetInputHandle("x0");
  const Handle y = OutputOf(*predictor);
};

TEST_F(InferenceTest, AModelIsNamedInAnyOfPaddlesWays) {
  const std::string program = kClassifier + "/model.pdmodel";
  const std::string weights = kClassifier + "/model.pdiparams";
  ExpectClassifies(*CreatePredictor(Config(program, weights)));
  ExpectClassifies(*CreatePredictor(Config(kClassifier, "model")));

  Config config(kClassifier);
  config.SetModel("", "");  // As a program does whose flags for them are unset.
  ExpectClassifies(*CreatePredictor(config));

  {
    const std::string first = ReadFile(program);
    const std::string second = ReadFile(weights);
    config.SetModelBuffer(first.data(), first.size(), second.data(),
                          second.size());
  }
  ExpectClassifies(*CreatePredictor(Config(config)));

  config.SetModel(kSequences);
  EXPECT_THAT(CreatePredictor(config)->GetInputNames(), ElementsAre("words"));
  EXPECT_THAT([] { CreatePredictor(Config()); },
              ThrowsWith<ValueError>("names no model"));
}

TEST_F(InferenceTest, ItDescribesTheModel) {
  const std::string name = predictor->GetOutputNames().at(0);
  EXPECT_EQ(y->name(), name);
  EXPECT_THAT(predictor->GetInputTypes(),
              ElementsAre(Pair("x0", paddle_infer::FLOAT32)));
  EXPECT_THAT(predictor->GetOutputTypes(),
              ElementsAre(Pair(name, paddle_infer::FLOAT32)));
  EXPECT_THAT(predictor->GetInputTensorShape()["x0"],
              ElementsAre(-1, 3, -1, -1));
  EXPECT_THAT(predictor->GetOutputTensorShape()[name], ElementsAre(-1, 3));
  EXPECT_THAT([&] { predictor->GetInputHandle("x1"); },
              ThrowsWith<NameError>("no input \"x1\"", "\"x0\""));
}

TEST_F(InferenceTest, HandlesAreLiveAndOutliveThePredictor) {
  EXPECT_THAT(y->shape(), ElementsAre(0));
  ExpectClassifies(*predictor);
  EXPECT_EQ(x->shape(), shape);
  x->Reshape({1, 3, 8, 8});
  x->CopyFromCpu(second_image);
  predictor->Run();
  predictor.reset();
  EXPECT_THAT(y->shape(), ElementsAre(1, 3));
  EXPECT_THAT(Read(y), IsNear(second_scores));
}

TEST_F(InferenceTest, AnInputsMemoryStaysPutForSmallerShapes) {
  x->Reshape(shape);
  float* const memory = x->mutable_data<float>(PlaceType::kCPU);
  std::ranges::copy(images, memory);
  predictor->Run();
  EXPECT_THAT(Read(y), IsNear(scores));

  x->Reshape({1, 3, 8, 8});
  std::copy_n(second_image, images.size() / 2, memory);
  predictor->Run();
  PlaceType place = PlaceType::kUNK;
  int size = 0;
  const float* result = y->data<float>(&place, &size);
  EXPECT_EQ(place, PlaceType::kCPU);
  EXPECT_THAT(std::vector(result, result + size), IsNear(second_scores));
}

TEST_F(InferenceTest, RunsUseSharedMemory) {
  std::vector<float> input(images.size());
  std::vector<float> output(scores.size());
  x->ShareExternalData(input.data(), shape, PlaceType::kCPU);
  y->ShareExternalData(output.data(), {2, 3}, PlaceType::kCPU);
  std::ranges::copy(images, input.begin());
  predictor->Run();
  EXPECT_THAT(output, IsNear(scores));

  x->Reshape({1, 3, 8, 8});
  x->CopyFromCpu(second_image);
  predictor->Run();
  EXPECT_EQ(input, images);
  EXPECT_THAT(std::vector(output.data(), &output[3]), IsNear(second_scores));

  y->ShareExternalData(output.data(), {2}, PlaceType::kCPU);
  EXPECT_THAT([&] { predictor->Run(); },
              ThrowsWith<ValueError>("float32[1, 3]", "does not fit"));
}

TEST_F(InferenceTest, MisuseIsNamedAndLeavesNoStaleResult) {
  EXPECT_THAT([&] { predictor->Run(); },
              ThrowsWith<ValueError>("input \"x0\" has not been given data"));
  EXPECT_THAT([&] { x->CopyFromCpu(images.data()); },
              ThrowsWith<ValueError>("call Reshape first"));
  EXPECT_THAT([&] { x->Reshape({-1, 3}); }, ThrowsWith<ValueError>("[-1, 3]"));
  EXPECT_THAT([&] { y->Reshape({6}); }, ThrowsWith<ValueError>("the output"));
  EXPECT_THAT([&] { x->mutable_data<float>(PlaceType::kGPU); },
              ThrowsWith<DeviceError>("which is cpu"));
  ExpectClassifies(*predictor);
  std::vector<double> wide(scores.size());
  EXPECT_THAT([&] { y->CopyToCpu(wide.data()); },
              ThrowsWith<TypeError>("float32[2, 3]", "float64"));

  x->Reshape({3, 3, 8, 8});
  EXPECT_THAT([&] { predictor->Run(); },
              ThrowsWith<ValueError>("data of the shape [3, 3, 8, 8]"));
  EXPECT_THAT([&] { Read(y); }, ThrowsWith<ValueError>("has no value"));
  ExpectClassifies(*predictor);
}

TEST_F(InferenceTest, ClonesShareWeightsAndRunAtOnce) {
  const auto busy_bytes = [] {
    return platform::HostPool::Global().stats().busy_bytes;
  };
  Config config(kClassifier);
  config.SetCpuMathLibraryNumThreads(2);
  const size_t at_first = busy_bytes();
  const auto original = CreatePredictor(config);
  const size_t with_one = busy_bytes();
  const auto clone = original->Clone();
  EXPECT_GT(with_one, at_first);
  EXPECT_EQ(busy_bytes(), with_one);

  paddle_infer::services::PredictorPool pool(config, 3);
  EXPECT_THAT([&] { pool.Retrieve(3); }, ThrowsWith<IndexError>("it has 3"));
  std::vector<std::jthread> threads(3);
  for (size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([&, i] {
      for (int run = 0; run < 50; ++run) ExpectClassifies(*pool.Retrieve(i));
    });
  }
}

TEST_F(InferenceTest, ShrinkingKeepsTheHandlesData) {
  ExpectClassifies(*predictor);
  EXPECT_GT(predictor->TryShrinkMemory(), 0);
  EXPECT_EQ(predictor->TryShrinkMemory(), 0);
  EXPECT_THAT(Read(y), IsNear(scores));
  predictor->Run();
  EXPECT_THAT(Read(y), IsNear(scores));
}

TEST(InferenceLodTest, ABatchGivesPaddlesAnswersAndOffsets) {
  const auto predictor = CreatePredictor(Config(kSequences));
  ASSERT_EQ(predictor->GetOutputNames().size(), 2);
  const Handle words = predictor->GetInputHandle("words");
  EXPECT_EQ(words->type(), paddle_infer::INT64);
  words->Reshape({7});
  words->CopyFromCpu(Saved<int64_t>(kSequences, "words").data());
  words->SetLoD({{0, 2, 3, 7}});
  predictor->Run();
  EXPECT_THAT(Read(OutputOf(*predictor)), IsNear(Saved(kSequences, "pooled")));
  EXPECT_THAT(OutputOf(*predictor, 1)->lod(),
              ElementsAre(ElementsAre(0, 8, 12, 28)));
}

TEST(InferenceConfigTest, WhatWouldChangeResultsIsRefused) {
  Config config;
  EXPECT_THAT([&] { config.EnableUseGpu(100, 0, PrecisionType::kHalf); },
              ThrowsWith<ValueError>("to float16"));
  EXPECT_FALSE(config.use_gpu());
  EXPECT_THAT(
      [&] { config.EnableTensorRtEngine(1, 1, 3, PrecisionType::kInt8); },
      ThrowsWith<ValueError>("to int8"));
  EXPECT_THAT([&] { config.EnableOnednnBfloat16(); },
              ThrowsWith<ValueError>("to bfloat16"));
  EXPECT_THAT([&] { config.EnableXpu(1 << 20); },
              ThrowsWith<DeviceError>("\"XPU\""));
  config.SetCpuMathLibraryNumThreads(3);
  EXPECT_THAT(config.Summary(), HasSubstr("device: cpu\nthreads: 3\n"));
}

}  // namespace
}  // namespace paddle
