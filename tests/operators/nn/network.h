// Builds models with seeded weights, and holds them to the plain kernels.

#pragma once

#include <algorithm>
#include <iterator>
#include <string>

#include "framework/passes/pass.h"
#include "framework/runtime/plan.h"
#include "paddle/testing/gpu_share.h"
#include "platform/cpu/isa.h"
#include "tests/operators/passes/plans.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {

inline const Dims kAnyImage = {-1, -1, -1, -1};

class Network {
 public:
  explicit Network(DataType dtype = kFloat32) : dtype_(dtype) {}

  Var Input(const std::string& name, const Dims& dims) {
    return program_.Input(name, dtype_, dims);
  }

  Var Weight(const Tensor& values) {
    const std::string name = StrCat("w", weights_.size());
    weights_[name] = values;
    return program_.Persistable(name, values.dtype(), values.dims());
  }

  // Whole numbers, whose sums are exact in any order.
  Var Weight(const Dims& dims) { return Weight(Whole(dims)); }
  Tensor Whole(const Dims& dims) {
    return Tabulate(dtype_, dims,
                    [this](const Ints&) { return sampler_.Between(-3, 3); });
  }

  Var Op(const std::string& type, const Var& x, AttributeMap attrs = {}) {
    return program_.AppendOp(type, {{"X", x}}, std::move(attrs));
  }
  Var Op(const std::string& type, const VarSlots& inputs,
         AttributeMap attrs = {}) {
    return program_.AppendOp(type, inputs, std::move(attrs));
  }

  Var Conv(const Var& x, const Dims& filter, AttributeMap attrs = {},
           const std::string& type = "conv2d") {
    return Op(type, {{"Input", x}, {"Filter", Weight(filter)}},
              std::move(attrs));
  }

  // With the default variance, each factor is exact.
  Var Norm(const Var& x, int64_t channels, const char* layout = "NCHW",
           Number variance = 4) {
    return Op(
        "batch_norm",
        {{"X", x},
         {"Scale", Weight({channels})},
         {"Bias", Weight({channels})},
         {"Mean", Weight({channels})},
         {"Variance", Weight(Vector(dtype_, Numbers(channels, variance)))}},
        {{"is_test", true}, {"epsilon", 0.0}, {"data_layout", layout}});
  }

  void Output(const Var& y) {
    program_.Output(StrCat("y", program_.desc().outputs().size()), y);
  }

  Model model() const { return {program_, weights_}; }

  PreparedProgram Prepare(const Strings& skipped = {},
                          Place place = CPUPlace()) const {
    Executor executor(place);
    executor.SkipPasses(skipped);
    return executor.Prepare(program_, program_.desc().outputs(), weights_);
  }

  // These three are on the baseline's loops, since the scalar set packs
  // nothing.

  Strings OpsLeft(const Strings& skipped = {}) const {
    return WithPlan(skipped, OpsOf);
  }

  Strings OpsLeftInBlocks() const {
    return WithPlan({}, [](const framework::Plan& plan) {
      Strings ops;
      for (const framework::Plan::Step& step : plan.steps) {
        if (step.block)
          std::ranges::copy(OpsOf(*step.block), std::back_inserter(ops));
      }
      return ops;
    });
  }

  // Whether the pass changes the first result's bits.
  bool Changes(const std::string& pass, const FeedMap& feed) const {
    const ScopedSettings settings;
    SetIsa(platform::ParseIsa("baseline"));
    return !TensorsMatch(Prepare().Run(feed)[0], Prepare({pass}).Run(feed)[0]);
  }

  // On a GPU; and on every instruction set, to the same bits on one thread as
  // on several. `tolerance` is a share of the largest finite result.
  void ExpectPlainResults(const FeedMap& feed, double tolerance = 0) const {
    const ScopedSettings settings;
    SetIsa(platform::Isa::kScalar);
    const std::vector<Tensor> expected = Prepare({"all"}).Run(feed);
    for (const Place place : PlacesForNextCase()) {
      if (!place.is_cpu()) {
        SCOPED_TRACE(place);
        ExpectNear(Prepare({}, place).Run(feed), expected, tolerance);
        continue;
      }
      for (const platform::Isa isa : platform::SupportedIsas()) {
        SCOPED_TRACE(IsaName(isa));
        SetIsa(isa);
        SetNumThreads(1);
        const std::vector<Tensor> actual = Prepare().Run(feed);
        ExpectNear(actual, expected, tolerance);
        SetNumThreads(3);
        ExpectSameBits(Prepare().Run(feed), actual);
        if (tolerance == 0)
          ExpectSameBits(Prepare({"layout"}).Run(feed), actual);
      }
    }
  }

 private:
  Strings WithPlan(const Strings& skipped,
                   Strings (*read)(const framework::Plan&)) const {
    const ScopedSettings settings;
    SetIsa(platform::ParseIsa("baseline"));
    framework::RequirePassNames(skipped);
    Scope scope;
    return read({program_, program_.desc().outputs(), CPUPlace(), scope,
                 skipped, weights_});
  }

  static void ExpectNear(const std::vector<Tensor>& actual,
                         const std::vector<Tensor>& expected,
                         double tolerance) {
    for (size_t i = 0; i < actual.size(); ++i) {
      // A sum of 0 may have either sign.
      const double error = std::max(tolerance * LargestIn(expected[i]), 1e-30);
      ASSERT_TRUE(TensorsMatch(actual[i], expected[i], 0, {}, error))
          << "output " << i;
    }
  }

  static double LargestIn(const Tensor& tensor) {
    Number largest = 0;
    for (const Number value : ValuesOf(tensor))
      largest =
          std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
    return static_cast<double>(largest);
  }

  DataType dtype_;
  Program program_;
  Weights weights_;
  Sampler sampler_;
};

}  // namespace paddle::test
