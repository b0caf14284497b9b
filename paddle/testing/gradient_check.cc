#include "paddle/testing/gradient_check.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <random>
#include <span>

#include "paddle/paddlet.h"

namespace paddle::test {
namespace {

// The differences are then off by about 1e-10, both from curvature and from
// rounding.
constexpr double kStep = 1e-5;

std::span<double> Elements(Tensor& dense) {
  return {dense.data<double>(), static_cast<size_t>(dense.numel())};
}

// A program that grows by one order of derivatives at a time.
class Derivatives {
 public:
  Derivatives(const GradientCase& op, Sizes sizes, Place place)
      : declares_sizes_(sizes == Sizes::kDeclared),
        place_(place),
        program_(op.program.With(sizes)) {
    const framework::Strings& inputs = program_.desc().inputs();
    for (size_t i = 0; i < inputs.size(); ++i)
      feed_[inputs[i]] = op.program.inputs[i].tensor.Clone();
    for (const size_t i : op.by) {
      variables_.push_back(program_.Find(inputs[i]));
      labels_.push_back(op.program.inputs[i].name);
    }
    for (const std::string& name : program_.desc().outputs()) {
      if (IsFloat(program_.Find(name).dtype()))
        results_.push_back(program_.Find(name));
    }
  }

  // Weighs the results at random, and checks the gradients of their sum. Those
  // are the next results, and the weights are variables too from then on.
  Mismatch CheckNextOrder(const Comparison& compare) {
    const auto is_double = [](const Var& var) {
      return var.dtype() == DataType::kFloat64;
    };
    if (variables_.empty() || results_.empty() ||
        !std::ranges::all_of(variables_, is_double) ||
        !std::ranges::all_of(results_, is_double))
      return "expected float64 inputs and results";

    const PreparedProgram forward = Prepare(results_, CPUPlace(), {"all"});
    std::vector<Var> weights;
    std::optional<Var> total;
    for (const Tensor& result : Run(forward)) {
      weights.push_back(Feed(StrCat("weight.", feed_.size()), Noise(result)));
      const Var term = Sum(results_[weights.size() - 1] * weights.back());
      total = total ? *total + term : term;
    }
    results_ = Gradients(total.value(), variables_);
    std::vector<Tensor> slopes;
    slopes.reserve(variables_.size());
    for (const Var& variable : variables_)
      slopes.push_back(Differences(forward, weights, feed_[variable.name()]));
    for (const framework::Strings& skipped :
         {framework::Strings{"all"}, framework::Strings()}) {
      const std::vector<Tensor> gradients =
          Run(Prepare(results_, place_, skipped));
      for (size_t i = 0; i < gradients.size(); ++i) {
        if (const Mismatch mismatch = compare(gradients[i], slopes[i]))
          return StrCat("by ", labels_[i],
                        skipped.empty() ? ", optimised: " : ": ", *mismatch);
      }
    }
    variables_.insert(variables_.end(), weights.begin(), weights.end());
    labels_.resize(variables_.size(), "an upstream gradient");
    return std::nullopt;
  }

 private:
  Var Feed(const std::string& name, const Tensor& value) {
    feed_[name] = value;
    return program_.Input(
        name, value.dtype(),
        declares_sizes_ ? value.dims()
                        : Dims::Filled(value.rank(), framework::kUnknownSize));
  }

  Tensor Noise(const Tensor& like) {
    Tensor noise(like.dtype(), like.dims());
    std::ranges::generate(Elements(noise), [this] {
      return std::uniform_real_distribution(-1.0, 1.0)(engine_);
    });
    return noise;
  }

  PreparedProgram Prepare(const std::vector<Var>& results, Place place,
                          const framework::Strings& skipped) const {
    framework::Strings names;
    for (const Var& result : results) names.push_back(result.name());
    Executor executor(place);
    executor.SkipPasses(skipped);
    return executor.Prepare(program_, names);
  }

  std::vector<Tensor> Run(const PreparedProgram& prepared) const {
    FeedMap feed;
    for (const std::string& name : prepared.input_names())
      feed[name] = feed_.at(name);
    return prepared.Run(feed);
  }

  // `x` is one of the feed's tensors.
  Tensor Differences(const PreparedProgram& forward,
                     const std::vector<Var>& weights, Tensor x) {
    const auto total = [&] {
      double sum = 0;
      for (size_t i = 0; Tensor result : Run(forward)) {
        sum = std::inner_product(
            Elements(result).begin(), Elements(result).end(),
            Elements(feed_[weights[i++].name()]).begin(), sum);
      }
      return sum;
    };
    Tensor slopes(x.dtype(), x.dims());
    for (size_t i = 0; double& element : Elements(x)) {
      const double middle = element;
      element = middle + kStep;
      const double above = total();
      element = middle - kStep;
      Elements(slopes)[i++] = (above - total()) / (2 * kStep);
      element = middle;
    }
    return slopes;
  }

  const bool declares_sizes_;
  const Place place_;
  std::mt19937_64 engine_;  // NOLINT(*-random-generator-seed): tests repeat.
  Program program_;
  FeedMap feed_;
  std::vector<Var> variables_;
  framework::Strings labels_;  // For each of those.
  std::vector<Var> results_;
};

}  // namespace

Mismatch CheckGradients(const GradientCase& op,
                        const std::vector<Place>& places,
                        const Comparison& compare) {
  for (const Place place : places) {
    for (const Sizes sizes : {Sizes::kDeclared, Sizes::kUnknown}) {
      const std::string how = StrCat(
          "on ", place,
          sizes == Sizes::kDeclared ? ", " : ", with sizes declared unknown, ");
      try {
        Derivatives derivatives(op, sizes, place);
        for (int order = 0; order < op.orders; ++order) {
          if (const Mismatch mismatch = derivatives.CheckNextOrder(compare))
            return StrCat(how, "the ", order == 0 ? "first" : "second",
                          " derivative ", *mismatch);
        }
      } catch (const Error& error) {
        return StrCat(how, "threw ", error.what());
      }
    }
  }
  return std::nullopt;
}

}  // namespace paddle::test
