// The arithmetic of recurrent layers.

#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "framework/op/op_context.h"
#include "operators/common/on_device.h"
#include "operators/index/indices.h"
#include "platform/errors.h"

namespace paddle::operators::rnn {

enum class Cell : uint8_t { kLstm, kGru, kTanh, kRelu };

// A "sweep" is one layer in one direction.
struct Network {
  explicit Network(const framework::OpContext& ctx)
      : cell(ctx.Choice<Cell>("mode")),
        layers(ctx.Attr<int64_t>("num_layers")),
        directions(ctx.Attr<bool>("is_bidirec") ? 2 : 1),
        hidden(ctx.Attr<int64_t>("hidden_size")) {
    if (std::min(layers, hidden) < 1 || std::max(layers, hidden) > INT32_MAX) {
      throw ValueError("num_layers is ", layers, " and hidden_size is ", hidden,
                       "; expected from 1 to ", INT32_MAX);
    }
  }

  int64_t sweeps() const { return layers * directions; }
  size_t states() const { return cell == Cell::kLstm ? 2 : 1; }
  HOSTDEVICE int64_t gates() const {
    return (cell == Cell::kLstm ? 4 : cell == Cell::kGru ? 3 : 1) * hidden;
  }

  // Where in WeightList: each sweep's two matrices, then each one's two biases.
  static size_t Matrix(int64_t sweep, int of_state) {
    return 2 * sweep + of_state;
  }
  size_t Bias(int64_t sweep, int of_state) const {
    return Matrix(sweeps() + sweep, of_state);
  }

  Cell cell;
  int64_t layers;
  int64_t directions;
  int64_t hidden;
};

template <typename T>
struct StepFunctor {
  using Real = ComputeType<T>;

  struct Projection {
    T* products;    // [batch, gates]
    const T* bias;  // Or null.
  };

  HOSTDEVICE static Real Sigmoid(Real x) { return 1 / (1 + std::exp(-x)); }

  HOSTDEVICE void operator()(int64_t i) const {
    const int64_t sample = i / network.hidden;
    const int64_t unit = i % network.hidden;
    T& output = out[sample * network.directions * network.hidden + unit];
    if (lengths && time >= (*lengths)[sample]) {
      output = T(0);
      return;
    }
    const auto part = [&](const Projection& projection, int gate) {
      const int64_t column = gate * network.hidden + unit;
      const auto product = static_cast<Real>(
          projection.products[sample * network.gates() + column]);
      return projection.bias
                 ? product + static_cast<Real>(projection.bias[column])
                 : product;
    };
    const auto sum = [&](int gate) {
      return part(of_input, gate) + part(of_state, gate);
    };
    Real next = 0;
    if (network.cell == Cell::kLstm) {
      const Real memory = Sigmoid(sum(1)) * static_cast<Real>(memories[i]) +
                          Sigmoid(sum(0)) * std::tanh(sum(2));
      memories[i] = T(memory);
      next = Sigmoid(sum(3)) * std::tanh(memory);
    } else if (network.cell == Cell::kGru) {
      const Real candidate =
          std::tanh(part(of_input, 2) + Sigmoid(sum(0)) * part(of_state, 2));
      next = (static_cast<Real>(state[i]) - candidate) * Sigmoid(sum(1)) +
             candidate;
    } else {
      next = network.cell == Cell::kTanh ? std::tanh(sum(0))
             : sum(0) < 0                ? 0
                                         : sum(0);
    }
    output = state[i] = T(next);
  }

  // The same for a later time.
  HOSTDEVICE StepFunctor At(int64_t later, int64_t batch) const {
    StepFunctor step = *this;
    step.time = later;
    step.of_input.products += later * batch * network.gates();
    step.out += later * batch * network.directions * network.hidden;
    return step;
  }

  Network network;
  Projection of_input;
  Projection of_state;
  T* state;
  T* memories;
  T* out;
  int64_t time;
  std::optional<Indices> lengths;
};

// A row is one sample in one direction, whose team goes through all its steps.
// That is one launch on a GPU, where each step would otherwise be two.
template <typename T>
struct SweepsFunctor {
  struct Sweep {
    StepFunctor<T> step;  // For time 0.
    const T* weights;     // [hidden, gates]
  };

  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    using Real = ComputeType<T>;
    const bool goes_back = row >= batch;
    const int64_t sample = goes_back ? row - batch : row;
    const Sweep sweep = goes_back ? backward : forward;
    const auto hidden = static_cast<int>(sweep.step.network.hidden);
    const auto gates = static_cast<int>(sweep.step.network.gates());
    const T* state = sweep.step.state + sample * hidden;
    for (int64_t i = 0; i < steps; ++i) {
      for (int gate = team.lane; gate < gates; gate += team.size) {
        Real sum = 0;
        for (int unit = 0; unit < hidden; ++unit) {
          sum += static_cast<Real>(state[unit]) *
                 static_cast<Real>(sweep.weights[unit * gates + gate]);
        }
        sweep.step.of_state.products[sample * gates + gate] = T(sum);
      }
      team.Sync();
      const StepFunctor<T> step =
          sweep.step.At(goes_back ? steps - 1 - i : i, batch);
      for (int unit = team.lane; unit < hidden; unit += team.size)
        step(sample * hidden + unit);
      team.Sync();
    }
  }

  Sweep forward;
  Sweep backward;
  int64_t steps;
  int64_t batch;
};

}  // namespace paddle::operators::rnn
