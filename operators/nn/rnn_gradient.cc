// Backpropagation through time, as two loops for each layer and direction: one
// that finds every state again, and one that differentiates the steps in
// reverse.

#include "operators/nn/rnn_gradient.h"

#include <optional>
#include <utility>
#include <vector>

#include "framework/autodiff/backward.h"
#include "operators/control/blocks.h"
#include "operators/index/indexing.h"
#include "operators/nn/rnn_cells.h"

namespace paddle::operators::gradient {
namespace {

using rnn::Cell;
using rnn::Network;
using sym::Extent;

Var Times(const Var& x, const Var& y, const char* transposed) {
  return x.Emit("matmul_v2", {{"X", x}, {"Y", y}}, {{transposed, true}});
}

// The tensors of an array, which all have `shape`, along a new first axis.
Var Stacked(const Var& array, const Var& like, const Extent& count) {
  const Var all =
      array.Then("tensor_array_to_tensor", {{"dtype", like.dtype()},
                                            {"rank", int64_t{like.rank()}},
                                            {"use_stack", true}});
  return sym::ReshapeTo(all, sym::Shape{count} + sym::ShapeOf(like));
}

// One layer in one direction. Its members are in the order of its own steps.
class RnnSweep {
 public:
  RnnSweep(framework::GradContext& ctx, int64_t index, const Var& x)
      : ctx_(ctx),
        network_(ctx),
        index_(index),
        steps_(x, 0),
        x_(InOwnOrder(x)),
        terms_(Times(x_, Weight(0), "trans_y") + Bias(0)),
        is_live_(InOwnOrder(LiveSteps(x))) {
    Vars state = {sym::Number(x, 0, DataType::kInt64)};
    for (size_t i = 0; i < count(); ++i)
      state.push_back(Own(ctx.Value("PreState", i)));
    for (size_t i = 0; i < count(); ++i)
      state.push_back(WithElement(EmptyArray(x), state[0], state[1 + i]));
    const Vars first = state;
    const auto step = [&](const Vars& now) {
      Vars next =
          Step(now[0], sym::Take(terms_, now[0]), Weight(1), Bias(1),
               {now.begin() + 1, now.begin() + 1 + std::ssize(now) / 2});
      for (size_t i = 0; i < count(); ++i)
        next.push_back(WithElement(now[1 + count() + i], now[0] + 1, next[i]));
      next.insert(next.begin(), now[0] + 1);
      return next;
    };
    state = WhileLoop([&](const Vars& now) { return now[0] < steps_; }, step,
                      state);
    for (size_t i = 0; i < count(); ++i)
      history_.push_back(
          Stacked(state[1 + count() + i], first[1 + i], steps_ + 1));
  }

  Var Output() const {
    return InOwnOrder(Where(is_live_, sym::Slice(history_[0], 0, 1), 0));
  }

  // Gives the weights their gradients. Returns those of the first states, and
  // then of the input.
  Vars Backward(const Var& upstream) const {
    const Var by_step = Where(is_live_, InOwnOrder(upstream), 0);
    const Var no_terms =
        sym::Filled(x_, sym::ShapeOf(terms_, 1), 0, x_.dtype());
    // The steps that are left, the terms' gradients so far, and the sums that
    // go on.
    Vars state = {steps_.In(x_),
                  WithElement(EmptyArray(x_),
                              sym::Number(x_, 0, DataType::kInt64), no_terms),
                  sym::FullLike(Weight(1), 0, x_.dtype()),
                  sym::FullLike(Bias(1), 0, x_.dtype())};
    constexpr size_t kFirstState = 4;
    for (size_t i = 0; i < count(); ++i)
      state.push_back(
          ctx_.HasOutput("State")
              ? Own(ctx_.Upstream(1 + i))
              : sym::FullLike(Own(ctx_.Value("PreState", i)), 0, x_.dtype()));
    const auto step_back = [&](const Vars& now) {
      const Var t = now[0] - 1;
      Vars inputs = {sym::Take(terms_, t), Weight(1).Then("assign"),
                     Bias(1).Then("assign")};
      for (const Var& states : history_) inputs.push_back(sym::Take(states, t));
      std::vector<framework::WeightedOutput> outputs;
      for (const Var& after : Step(t, inputs[0], inputs[1], inputs[2],
                                   {inputs.begin() + 3, inputs.end()}))
        outputs.push_back({after, now[kFirstState + outputs.size()]});
      outputs[0].upstream = outputs[0].upstream + sym::Take(by_step, t);
      const auto found = Differentiate(outputs, inputs);
      Vars next = {t, WithElement(now[1], steps_.In(t) - t, found[0].value())};
      for (size_t i = 1; i < found.size(); ++i) {
        const Var gradient = sym::ReshapeLike(found[i].value(), now[1 + i]);
        next.push_back(1 + i < kFirstState ? now[1 + i] + gradient : gradient);
      }
      return next;
    };
    state =
        WhileLoop([](const Vars& now) { return now[0] > 0; }, step_back, state);

    const Var of_terms =
        Flip(sym::Slice(Stacked(state[1], no_terms, steps_ + 1), 0, 1), {0});
    const auto rows = [](const Var& x) {
      return x.Then("flatten2", {{"axis", int64_t{2}}});
    };
    ctx_.Give(
        "WeightList",
        [&] { return Times(rows(of_terms), rows(x_), "trans_x"); },
        Network::Matrix(index_, 0));
    ctx_.Give(
        "WeightList", [&] { return state[2]; }, Network::Matrix(index_, 1));
    if (has_biases()) {
      ctx_.Give(
          "WeightList", [&] { return Sum(of_terms, {0, 1}); },
          network_.Bias(index_, 0));
      ctx_.Give(
          "WeightList", [&] { return state[3]; }, network_.Bias(index_, 1));
    }
    Vars gradients(state.begin() + kFirstState, state.end());
    gradients.push_back(InOwnOrder(MatMul(of_terms, Weight(0))));
    return gradients;
  }

 private:
  size_t count() const { return ctx_.InputCount("PreState"); }
  bool has_biases() const {
    return ctx_.InputCount("WeightList") > network_.Bias(0, 0);
  }

  Var InOwnOrder(const Var& x) const {
    return index_ % network_.directions == 1 ? Flip(x, {0}) : x;
  }
  Var Own(const Var& states) const {
    return sym::AtLeastFloat32(sym::Pick(states, 0, index_));
  }

  // Those of the input, for 0, or of the state.
  Var Weight(int side) const {
    return sym::AtLeastFloat32(
        ctx_.Value("WeightList", Network::Matrix(index_, side)));
  }
  Var Bias(int side) const {
    if (has_biases())
      return sym::AtLeastFloat32(
          ctx_.Value("WeightList", network_.Bias(index_, side)));
    return sym::Filled(x_, {{Weight(side), 0}}, 0, x_.dtype());
  }

  Var LiveSteps(const Var& x) const {
    const Var steps = sym::Positions(x, 0);
    return ctx_.HasInput("SequenceLength")
               ? steps < sym::AlongAxis(ctx_.Value("SequenceLength"), 1, 3)
               : steps >= 0;
  }

  Vars Step(const Var& t, const Var& terms, const Var& weight, const Var& bias,
            const Vars& before) const {
    const int64_t size = network_.hidden;
    const auto part = [size](const Var& x, int64_t i) {
      return sym::Slice(x, 1, i * size, (i + 1) * size);
    };
    const Var own = Times(before[0], weight, "trans_y") + bias;
    const Var sums = terms + own;
    const auto gate = [&](int64_t i) { return Sigmoid(part(sums, i)); };
    Vars after;
    if (network_.cell == Cell::kLstm) {
      const Var cell = gate(1) * before[1] + gate(0) * Tanh(part(sums, 2));
      after = {gate(3) * Tanh(cell), cell};
    } else if (network_.cell == Cell::kGru) {
      const Var fresh = Tanh(part(terms, 2) + gate(0) * part(own, 2));
      after = {fresh + gate(1) * (before[0] - fresh)};
    } else {
      after = {network_.cell == Cell::kTanh ? Tanh(sums) : Relu(sums)};
    }
    for (size_t i = 0; i < after.size(); ++i)
      after[i] = sym::ReshapeLike(
          Where(sym::Take(is_live_, t), after[i], before[i]), before[i]);
    return after;
  }

  framework::GradContext& ctx_;
  Network network_;
  int64_t index_;
  Extent steps_;
  Var x_;
  Var terms_;     // What the input adds to the gates.
  Var is_live_;   // Whether a step is within its sequence.
  Vars history_;  // Each state before each step, and after the last.
};

}  // namespace

void OfRnn(framework::GradContext& ctx) {
  const size_t directions = ctx.Attr<bool>("is_bidirec") ? 2 : 1;
  const int64_t size = ctx.Attr<int64_t>("hidden_size");
  std::vector<RnnSweep> sweeps;
  Var x = sym::AtLeastFloat32(ctx.Value("Input"));
  for (int64_t layer = 0; layer < ctx.Attr<int64_t>("num_layers"); ++layer) {
    Vars outputs;
    for (size_t i = 0; i < directions; ++i)
      outputs.push_back(
          sweeps.emplace_back(ctx, std::ssize(sweeps), x).Output());
    x = Concat(outputs, 2);
  }
  std::vector<Vars> of_states(ctx.InputCount("PreState"));
  Var upstream = sym::AtLeastFloat32(ctx.Upstream());
  std::optional<Var> of_input;
  for (size_t i = sweeps.size(); i-- > 0;) {
    const auto side = static_cast<int64_t>(i % directions);
    const Vars gradients = sweeps[i].Backward(
        sym::Slice(upstream, 2, side * size, (side + 1) * size));
    for (size_t k = 0; k < of_states.size(); ++k)
      of_states[k].insert(of_states[k].begin(), gradients[k]);
    of_input = of_input ? *of_input + gradients.back() : gradients.back();
    if (side == 0) upstream = std::exchange(of_input, std::nullopt).value();
  }
  ctx.Give("Input", [&] { return upstream; });
  for (size_t k = 0; k < of_states.size(); ++k)
    ctx.Give("PreState", [&] { return Stack(of_states[k]); }, k);
}

}  // namespace paddle::operators::gradient
