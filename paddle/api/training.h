// Makes a program that computes a loss into one step of training:
//
//   Var loss = Mean(CrossEntropy(Linear(x, 10), labels));
//   Minimize(loss, {.optimizer = AdamW(), .learning_rate = 1e-3});
//   executor.Run(program.startup());
//   executor.Run(program, batch, {loss.name()});

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "paddle/api/gradients.h"
#include "paddle/api/schedules.h"
#include "paddle/api/types.h"
#include "platform/base/export.h"
#include "platform/distributed/world.h"

namespace paddle {

using platform::LocalRank;
using platform::WorldRank;
using platform::WorldSize;

// docs/training.md has the formulas.
struct Sgd {
  double weight_decay = 0;
};

struct Momentum {
  double momentum = 0.9;
  bool nesterov = false;
  double weight_decay = 0;
};

// Its weight decay joins the gradient, where AdamW's does not.
struct Adam {
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weight_decay = 0;
};

struct AdamW {
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weight_decay = 0.01;
};

// For float16. A step whose gradients overflow is skipped and halves the scale,
// down to 1, and so many good ones in a row double it.
struct LossScaling {
  double initial = 32768;
  int64_t growth_interval = 1000;
};

struct TrainingOptions {
  std::variant<Sgd, Momentum, AdamW, Adam> optimizer;
  Operand learning_rate = 1e-3;  // A 0-D variable may be fed, or computed.
  std::vector<Var> parameters;   // See AppendBackward.

  // What the optimiser's variables start with; by default "optimizer_0" and so
  // on.
  std::string name;

  // Bounds on each element of the gradients, and then on their joint length.
  std::optional<double> clip_value;
  std::optional<double> clip_norm;

  DataType precision = DataType::kFloat32;  // See UseMixedPrecision.
  LossScaling loss_scaling;

  // Whether the ranks start from rank 0's parameters and average their
  // gradients.
  bool data_parallel = false;
  int64_t bucket_bytes = 25 << 20;

  Schedule schedule;  // If given, its factor is on the learning rate.
};

// Appends the gradients and the updates, and returns the gradients as the
// updates take them. The optimiser's state is persistable, and startup() sets
// it.
PADDLET_API std::vector<ParameterGradient> Minimize(const Var& loss,
                                                    TrainingOptions options);

// Makes the ops so far run in float16 or bfloat16 where that suits them. Every
// variable keeps its type, so the parameters stay float32.
PADDLET_API void UseMixedPrecision(const Program& program, DataType half);

// A new program with only what `outputs` need. It drops nothing out,
// normalises by the running statistics, and stores no state but the counts of
// its random numbers.
PADDLET_API Program ForInference(const std::vector<Var>& outputs);

}  // namespace paddle
