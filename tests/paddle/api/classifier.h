#pragma once

#include "paddle/paddlet.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {

// A network with every kind of state, and one batch to learn by heart.
struct Classifier {
  explicit Classifier(const TrainingOptions& options, Place place = CPUPlace())
      : executor(place) {
    const Var x = program.Input("x", kFloat32, {-1, 2, 6, 6});
    const Var features = MaxPool2d(Relu(BatchNorm(Conv2d(x, 8, {3, 3}))), 2);
    const Var logits = Linear(Dropout(Flatten(features), 0.1), 3);
    program.Output(
        "loss", Mean(CrossEntropy(logits, program.Input("y", kInt64, {-1}))));
    Minimize(program.Find("loss"), options);
    executor.Run(program.startup());
  }

  // The loss before the last of them.
  float Steps(int count) {
    float loss = 0;
    for (int i = 0; i < count; ++i)
      loss = executor.Run(program, batch)[0].ToVector<float>()[0];
    return loss;
  }

  std::vector<Tensor> State() const {
    std::vector<Tensor> state;
    for (const auto& [name, value] : WeightsOf(program, executor.scope()))
      state.push_back(value.To(CPUPlace()).Clone());
    return state;
  }

  Program program;
  Executor executor;
  FeedMap batch = {{"x", test::Steps(kFloat32, {6, 2, 6, 6}, 0.25)},
                   {"y", Vector(kInt64, {0, 1, 2, 2, 1, 0})}};
};

}  // namespace paddle::test
