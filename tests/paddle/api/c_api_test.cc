#include "paddle/c_api.h"

#include <gmock/gmock.h>

#include <array>
#include <cstdlib>
#include <span>
#include <thread>

#include "framework/op/op_kernel.h"
#include "framework/op/op_registry.h"
#include "tests/scratch.h"

namespace paddle {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class CApiTest : public ::testing::Test {
 protected:
  void SetUp() override {
    WriteFile("divide.json", R"({
      "inputs": {"x": {"dtype": "int32", "shape": [-1]},
                 "y": {"dtype": "int32", "shape": []}},
      "ops": [{"type": "elementwise_floordiv", "inputs": {"X": "x", "Y": "y"},
               "outputs": {"Out": "q"}, "attrs": {"zero_division": "error"}}],
      "outputs": ["q"]})");
    ASSERT_EQ(paddlet_load("divide.json", nullptr, &model_), PADDLET_OK);
  }
  void TearDown() override {
    paddlet_free_results(results_);
    paddlet_free_model(model_);
  }

  paddlet_status Feed(std::vector<paddlet_tensor> inputs) {
    paddlet_free_results(results_);
    return paddlet_run(model_, inputs.data(), inputs.size(), &results_);
  }

  void ExpectRefused(std::vector<paddlet_tensor> inputs, paddlet_status status,
                     const std::string& cause) {
    EXPECT_EQ(Feed(std::move(inputs)), status) << paddlet_last_error();
    EXPECT_THAT(paddlet_last_error(), HasSubstr(cause));
    EXPECT_EQ(results_, nullptr);
  }

  const ScratchFolder scratch_;
  const std::array<int32_t, 3> values_ = {7, -7, 0};
  const int64_t count_ = 3;
  int32_t divisor_ = 2;
  const paddlet_tensor x_ = {"x", "int32", 1, &count_, values_.data()};
  const paddlet_tensor y_ = {"y", "int32", 0, nullptr, &divisor_};
  paddlet_model* model_ = nullptr;
  paddlet_results* results_ = nullptr;
};

TEST_F(CApiTest, LoadsAnArchive) {
  ASSERT_EQ(std::system("tar -czf model.tgz divide.json && rm divide.json"), 0);
  paddlet_free_model(model_);
  ASSERT_EQ(paddlet_load("model.tgz", nullptr, &model_), PADDLET_OK);
  EXPECT_EQ(Feed({x_, y_}), PADDLET_OK);
}

TEST_F(CApiTest, DescribesTheInputs) {
  size_t count = 0;
  const paddlet_tensor* inputs = paddlet_inputs(model_, &count);
  ASSERT_EQ(count, 2);
  EXPECT_STREQ(inputs[0].name, "x");
  EXPECT_STREQ(inputs[0].dtype, "int32");
  EXPECT_THAT(std::vector(inputs[0].shape, inputs[0].shape + inputs[0].rank),
              ElementsAre(-1));
  EXPECT_EQ(inputs[1].rank, 0);
}

TEST_F(CApiTest, RunsABatchOfSequences) {
  paddlet_free_model(std::exchange(model_, nullptr));
  ASSERT_EQ(paddlet_load_with_lod(PADDLET_TINY_MODELS "/paddle2/sequences",
                                  nullptr, &model_),
            PADDLET_OK);
  const std::array<int64_t, 3> words = {3, 1, 4};
  const std::array<int64_t, 3> offsets = {0, 1, 3};
  ASSERT_EQ(Feed({{"words", "int64", 1, &count_, words.data()},
                  {"words.lod", "int64", 1, &count_, offsets.data()}}),
            PADDLET_OK);
  size_t count = 0;
  const paddlet_tensor* outputs = paddlet_outputs(results_, &count);
  ASSERT_EQ(count, 3);
  EXPECT_EQ(outputs[0].shape[0], 2);
  EXPECT_THAT(std::span(static_cast<const int64_t*>(outputs[2].data), 3),
              ElementsAre(0, 4, 12));
}

TEST_F(CApiTest, ResultsOutliveTheModel) {
  ASSERT_EQ(Feed({y_, x_}), PADDLET_OK);
  paddlet_free_model(std::exchange(model_, nullptr));
  size_t count = 0;
  const paddlet_tensor* q = paddlet_outputs(results_, &count);
  ASSERT_EQ(count, 1);
  EXPECT_STREQ(q->name, "q");
  ASSERT_EQ(q->rank, 1);
  const auto* data = static_cast<const int32_t*>(q->data);
  EXPECT_THAT(std::vector(data, data + q->shape[0]), ElementsAre(3, -4, 0));
}

TEST_F(CApiTest, EachMistakeHasAStatusAndLeavesTheModelUsable) {
  const int64_t negative = -3;
  ExpectRefused({x_}, PADDLET_VALUE_ERROR, "\"y\"");
  ExpectRefused({x_, x_, y_}, PADDLET_VALUE_ERROR, "twice");
  ExpectRefused({{"x", "float32", 1, &count_, x_.data}, y_}, PADDLET_TYPE_ERROR,
                "float32");
  ExpectRefused({{"x", "int32", 1, &negative, x_.data}, y_},
                PADDLET_VALUE_ERROR, "-3");
  ExpectRefused({{"x", "int32", 1, &count_, nullptr}, y_}, PADDLET_VALUE_ERROR,
                "null");
  ExpectRefused({{"x", "int32", 1, nullptr, x_.data}, y_}, PADDLET_VALUE_ERROR,
                "null");
  ExpectRefused({{nullptr, "int32", 1, &count_, x_.data}, y_},
                PADDLET_VALUE_ERROR, "null");
  ExpectRefused({{"x", "int32", 17, &count_, x_.data}, y_}, PADDLET_VALUE_ERROR,
                "16");
  divisor_ = 0;
  ExpectRefused({x_, y_}, PADDLET_ARITHMETIC_ERROR, "zero");
  divisor_ = 1;
  EXPECT_EQ(Feed({x_, y_}), PADDLET_OK);
}

TEST_F(CApiTest, AFailedLoadGivesNoModel) {
  paddlet_model* model = model_;
  EXPECT_EQ(paddlet_load("absent.json", "cpu", &model), PADDLET_IO_ERROR);
  EXPECT_THAT(paddlet_last_error(), HasSubstr("absent.json"));
  EXPECT_EQ(model, nullptr);
  EXPECT_EQ(paddlet_load("divide.json", "cuda:99", &model),
            PADDLET_DEVICE_ERROR);
  EXPECT_EQ(paddlet_load(nullptr, nullptr, &model), PADDLET_VALUE_ERROR);
  EXPECT_EQ(paddlet_set_num_threads(-1), PADDLET_VALUE_ERROR);
}

TEST_F(CApiTest, EachThreadHasItsOwnLastError) {
  ExpectRefused({x_, x_, y_}, PADDLET_VALUE_ERROR, "twice");
  std::thread([] { paddlet_set_num_threads(-1); }).join();
  EXPECT_THAT(paddlet_last_error(), HasSubstr("twice"));
}

struct IdleKernel : framework::OpKernel<platform::CPUDeviceContext, float> {
  void Compute(const framework::ExecutionContext& /*ctx*/) const override {}
};

TEST_F(CApiTest, WhateverAnOpThrowsBecomesAStatus) {
  framework::OpDef rude("test.rude", "Throws an int.");
  rude.Output("Out")
      .InferType([](framework::InferContext&) { throw 1; })
      .InferShape([](framework::InferContext&) {})
      .Kernel<IdleKernel>();
  framework::OpRegistry::Global().Add(rude);
  WriteFile("rude.json", R"({"outputs": ["y"],
      "ops": [{"type": "test.rude", "outputs": {"Out": "y"}}]})");
  paddlet_model* model = nullptr;
  EXPECT_EQ(paddlet_load("rude.json", nullptr, &model), PADDLET_OTHER_ERROR);
}

}  // namespace
}  // namespace paddle
