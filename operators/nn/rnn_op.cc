// Stacked recurrent layers. One product applies the input weights to all of a
// sequence; each step is then a product with the state, and a functor.

#include <cmath>
#include <optional>
#include <vector>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/engines/conv/cpu/recurrent.h"
#include "operators/engines/gemm/matmul.h"
#include "operators/families.h"
#include "operators/index/indices.h"
#include "operators/nn/rnn_cells.h"
#include "operators/nn/rnn_gradient.h"
#include "platform/for_range.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::kUnknownSize;
using framework::Tensor;

using rnn::Cell;
using rnn::Network;

template <typename DeviceContext, typename T>
class RnnKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  explicit RnnKernel(const InferContext& ctx) : network_(ctx) {}

  void Compute(const ExecutionContext& ctx) const override {
    std::vector<Tensor> states;
    for (size_t i = 0; i < network_.states(); ++i) {
      const Tensor& initial = ctx.Input("PreState", i);
      states.push_back(
          ctx.HasOutput("State")
              ? ctx.Output("State", i)
              : Tensor(initial.dtype(), initial.dims(), ctx.GetPlace()));
      states.back().CopyFrom(initial);
    }
    const Tensor& last = ctx.Output("Out");
    if (last.numel() == 0) return;
    Tensor x = ctx.Input("Input");
    for (int64_t layer = 0; layer < network_.layers; ++layer) {
      Tensor y = layer + 1 == network_.layers
                     ? last
                     : Tensor(last.dtype(), last.dims(), ctx.GetPlace());
      if (!TryLoops(ctx, layer, x, states, y))
        RunLayer(ctx, layer, x, states, y);
      x = y;
    }
  }

 private:
  template <typename Element>
  const Element* BiasOf(const ExecutionContext& ctx, int64_t sweep,
                        int of_state) const {
    const size_t index = network_.Bias(sweep, of_state);
    return index < ctx.InputCount("WeightList")
               ? ctx.Input("WeightList", index).data<Element>()
               : nullptr;
  }

  // They pack the weights first, which a few steps would not repay.
  bool TryLoops(const ExecutionContext& ctx, int64_t layer, const Tensor& x,
                const std::vector<Tensor>& states, Tensor& y) const {
    constexpr int64_t kLeastSteps = 4;
    const bool is_lstm = network_.cell == Cell::kLstm;
    if (loops_ == nullptr || (!is_lstm && network_.cell != Cell::kGru) ||
        ctx.HasInput("SequenceLength") || x.dims()[0] < kLeastSteps ||
        x.numel() == 0)
      return false;
    std::vector<RecurrentSweep> sweeps;
    for (int64_t i = layer * network_.directions;
         i < (layer + 1) * network_.directions; ++i) {
      sweeps.push_back({{ctx.Input("WeightList", Network::Matrix(i, 0)),
                         ctx.Input("WeightList", Network::Matrix(i, 1))},
                        {BiasOf<float>(ctx, i, 0), BiasOf<float>(ctx, i, 1)},
                        states.front().Slice(0, i, 1).data<float>(),
                        states.back().Slice(0, i, 1).data<float>()});
    }
    RunRecurrentLayer(*loops_, is_lstm ? loops_->lstm : loops_->gru, sweeps, x,
                      y);
    return true;
  }

  // One direction of a layer, with the inputs' products made.
  struct Sweep {
    Tensor of_inputs;
    Tensor of_state;
    Tensor state;
    Tensor weights;  // [hidden, gates]
    rnn::StepFunctor<T> step;
  };

  Sweep Start(const ExecutionContext& ctx, int64_t sweep, const Tensor& x,
              const std::vector<Tensor>& states, Tensor& y) const {
    const auto matrix = [&](int of_state) {
      return Transposed(
          ctx.Input("WeightList", Network::Matrix(sweep, of_state)));
    };
    const int64_t batch = x.dims()[1];
    Tensor of_inputs(x.dtype(), {x.dims()[0], batch, network_.gates()},
                     x.place());
    Tensor of_state(x.dtype(), {1, batch, network_.gates()}, x.place());
    MatMul(x, matrix(0), of_inputs);
    Tensor state = states.front().Slice(0, sweep, 1);
    rnn::StepFunctor<T> step = {
        network_,
        {of_inputs.data<T>(), BiasOf<T>(ctx, sweep, 0)},
        {of_state.data<T>(), BiasOf<T>(ctx, sweep, 1)},
        state.data<T>(),
        states.back().Slice(0, sweep, 1).data<T>(),
        y.data<T>() + sweep % network_.directions * network_.hidden};
    if (ctx.HasInput("SequenceLength"))
      step.lengths = Indices(ctx, "SequenceLength");
    return {of_inputs, of_state, state, matrix(1), step};
  }

  void RunLayer(const ExecutionContext& ctx, int64_t layer, const Tensor& x,
                const std::vector<Tensor>& states, Tensor& y) const {
    const auto& device = ctx.device_context<DeviceContext>();
    const int64_t steps = x.dims()[0];
    const int64_t batch = x.dims()[1];
    const int64_t first = layer * network_.directions;
    constexpr double kUnitNs = 40;
    if constexpr (DeviceContext::kType == DeviceType::kCUDA) {
      // With more, one block takes longer to read them than two launches do.
      constexpr int64_t kMostWeights = 1 << 16;
      if (network_.gates() <= kMostWeights / network_.hidden) {
        std::vector<Sweep> sweeps;
        for (int64_t i = 0; i < network_.directions; ++i) {
          sweeps.push_back(Start(ctx, first + i, x, states, y));
          sweeps.back().weights = sweeps.back().weights.Contiguous();
        }
        const Sweep& forward = sweeps.front();
        const Sweep& backward = sweeps.back();
        return ForRows(device, network_.directions * batch, network_.gates(),
                       kUnitNs,
                       rnn::SweepsFunctor<T>{
                           {forward.step, forward.weights.template data<T>()},
                           {backward.step, backward.weights.template data<T>()},
                           steps,
                           batch});
      }
    }
    const platform::ForRange<DeviceContext> for_range(
        device, batch * network_.hidden, kUnitNs);
    for (int64_t direction = 0; direction < network_.directions; ++direction) {
      const Sweep sweep = Start(ctx, first + direction, x, states, y);
      for (int64_t i = 0; i < steps; ++i) {
        MatMul(sweep.state, sweep.weights, sweep.of_state);
        for_range(sweep.step.At(direction == 0 ? i : steps - 1 - i, batch));
      }
    }
  }

  Network network_;
  const NetworkLoops* const loops_ = ActiveLoopsFor<DeviceContext, T>();
};

void InferRnnType(InferContext& ctx) {
  const framework::DataType dtype = ctx.Input("Input").dtype;
  RequireType(ctx, "PreState", dtype);
  RequireType(ctx, "WeightList", dtype);
  RequireIndices(ctx, "SequenceLength");
  KeepType(ctx);
  for (size_t i = 0; i < ctx.OutputCount("State"); ++i)
    ctx.Output("State", i).dtype = dtype;
}

void CheckWeights(const InferContext& ctx, const Network& network,
                  int64_t features) {
  const auto count = static_cast<int64_t>(ctx.InputCount("WeightList"));
  if (count != 2 * network.sweeps() && count != 4 * network.sweeps()) {
    throw ValueError("WeightList has ", count, " tensors; expected ",
                     4 * network.sweeps(), ", or half as many without biases");
  }
  for (int64_t sweep = 0; sweep < network.sweeps(); ++sweep) {
    const int64_t inputs = sweep < network.directions
                               ? features
                               : network.directions * network.hidden;
    for (const int of_state : {0, 1}) {
      RequireShape(ctx, "WeightList",
                   {network.gates(), of_state == 1 ? network.hidden : inputs},
                   Network::Matrix(sweep, of_state));
      if (count == 4 * network.sweeps())
        RequireShape(ctx, "WeightList", {network.gates()},
                     network.Bias(sweep, of_state));
    }
  }
}

void InferRnnShape(InferContext& ctx) {
  const Network network(ctx);
  RequireRank(ctx, "Input", 3);
  const Dims& x = ctx.Input("Input").dims;
  const int64_t features = ctx.Attr<int64_t>("input_size");
  RequireShape(ctx, "Input", {x[0], x[1], features});
  RequireShape(ctx, "SequenceLength", {x[1]});
  CheckWeights(ctx, network, x[2] == kUnknownSize ? features : x[2]);
  if (ctx.InputCount("PreState") != network.states() ||
      (ctx.HasOutput("State") &&
       ctx.OutputCount("State") != network.states())) {
    throw ValueError("PreState and State must each have ",
                     network.states() == 2 ? "two tensors" : "one tensor");
  }
  const Dims state = {network.sweeps(), x[1], network.hidden};
  for (size_t i = 0; i < network.states(); ++i) {
    RequireShape(ctx, "PreState", state, i);
    if (ctx.HasOutput("State")) ctx.Output("State", i).dims = state;
  }
  ctx.Output("Out").dims = {x[0], x[1], network.directions * network.hidden};
}

}  // namespace

void RegisterRnn(framework::OpRegistry& ops) {
  ops.Add(
      framework::OpDef("rnn", "Recurrent layers over [time, batch, features].")
          .Input("Input")
          .Input("PreState", Arity::kList)
          .Input("WeightList", Arity::kList)
          .Input("SequenceLength", Arity::kOptional)
          .Output("Out")
          .Output("State", Arity::kOptionalList,
                  [](const InferContext& ctx) {
                    return ctx.InputCount("PreState");
                  })
          .ChoiceAttr("mode", "The kind of cell.",
                      {"LSTM", "GRU", "RNN_TANH", "RNN_RELU"})
          .Attr<int64_t>("hidden_size", "The size of a state.")
          .Attr<int64_t>("input_size", "If not -1, the number of features.", -1)
          .Attr<int64_t>("num_layers", "How many layers are stacked.", 1)
          .Attr<bool>("is_bidirec",
                      "Whether each layer also runs backwards in time.", false)
          .InferType(InferRnnType)
          .InferShape(InferRnnShape)
          .Grad(gradient::OfRnn)
          .Trait(framework::FlushesSubnormals())
          .Precision(framework::PrecisionClass::kFloat32)
          .Kernels<RnnKernel>(framework::FloatTypes())
          .Pir({.name = "rnn",
                .operands = {"Input", "PreState", "WeightList",
                             "SequenceLength", "DropoutState"},
                .results = {"Out", "DropoutState", "State"}})
          .Ignores({"seed"})
          .SideOutputs({"DropoutState", "Reserve"}));
}

}  // namespace paddle::operators
