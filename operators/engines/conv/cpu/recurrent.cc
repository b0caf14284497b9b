#include "operators/engines/conv/cpu/recurrent.h"

#include <algorithm>
#include <vector>

#include "operators/engines/conv/cpu/packed_filter.h"
#include "operators/engines/conv/cpu/panels.h"
#include "operators/engines/conv/cpu/scratch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

Tensor AsFilter(const Tensor& matrix) {
  return matrix.Reshape({matrix.dims()[0], matrix.dims()[1], 1, 1});
}

std::vector<float> PaddedBias(const float* bias, int64_t gates) {
  std::vector<float> padded(gates + kWidestPanel);
  if (bias != nullptr) std::copy_n(bias, gates, padded.begin());
  return padded;
}

// The sums of the input's part, for every step at once.
Tensor Project(const NetworkLoops& loops, const RecurrentSweep& sweep,
               const Tensor& x) {
  const int64_t rows = x.dims()[0] * x.dims()[1];
  const int64_t gates = sweep.matrices[0].dims()[0];
  Tensor sums(x.dtype(), {rows, gates});
  PackDirect({loops, AsFilter(sweep.matrices[0]), 1})
      ->Convolve(Pointwise(1, rows),
                 x.Reshape({1, 1, rows, x.dims()[2]}).Transpose({0, 3, 1, 2}),
                 {.pixels = sums.data<float>(),
                  .stride = gates,
                  .bias = PaddedBias(sweep.biases[0], gates).data()});
  return sums;
}

}  // namespace

// Samples and directions are independent, so threads never meet between steps.
void RunRecurrentLayer(const NetworkLoops& loops, void (*cell)(const CellStep&),
                       std::span<const RecurrentSweep> sweeps, const Tensor& x,
                       Tensor& y) {
  const int64_t steps = x.dims()[0];
  const int64_t batch = x.dims()[1];
  const int64_t directions = std::ssize(sweeps);
  const int64_t gates = sweeps[0].matrices[1].dims()[0];
  const int64_t hidden = sweeps[0].matrices[1].dims()[1];
  std::vector<Tensor> of_inputs;
  std::vector<Panels> recurrent;
  for (const RecurrentSweep& sweep : sweeps) {
    of_inputs.push_back(Project(loops, sweep, x));
    recurrent.push_back(Panels::Of(loops, AsFilter(sweep.matrices[1]), 1, {}));
  }

  const auto run = [&](int64_t direction, Interval samples) {
    const RecurrentSweep& sweep = sweeps[direction];
    const std::vector<float> bias = PaddedBias(sweep.biases[1], gates);
    float* of_state = Scratch<RecurrentSweep>(samples.size() * gates);
    PanelProduct product = EvenlySpaced(samples.size(), hidden, hidden);
    product.input = sweep.state + samples.begin * hidden;
    for (int64_t step = 0; step < steps; ++step) {
      for (int64_t i = 0; i < recurrent[direction].size(); ++i)
        recurrent[direction].Multiply(
            i, product,
            {.pixels = of_state, .stride = gates, .bias = bias.data()});
      for (int64_t sample = samples.begin; sample < samples.end; ++sample) {
        const int64_t row =
            (direction == 0 ? step : steps - 1 - step) * batch + sample;
        float* state = sweep.state + sample * hidden;
        cell({of_inputs[direction].data<float>() + row * gates,
              of_state + (sample - samples.begin) * gates, state,
              sweep.memory + sample * hidden, hidden});
        std::copy_n(state, hidden,
                    y.data<float>() + (row * directions + direction) * hidden);
      }
    }
  };
  const int64_t group = loops.pixel_multiple;
  const int64_t groups = CeilDiv(batch, group);
  platform::ParallelFor(
      directions * groups,
      kPanelTermNs * static_cast<double>(steps * group * gates * hidden),
      [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          const int64_t first = i % groups * group;
          run(i / groups, {first, std::min(first + group, batch)});
        }
      });
}

}  // namespace paddle::operators
