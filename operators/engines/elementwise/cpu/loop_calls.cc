#include "operators/engines/elementwise/cpu/loop_calls.h"

#include <algorithm>
#include <climits>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "operators/engines/elementwise/jit/trace.h"
#include "platform/base/logging.h"

namespace paddle::operators {
namespace {

using Step = ElementwiseExpr::Step;

// Tracing is quadratic, and a longer loop would gain nothing.
constexpr size_t kMostGeneratedSteps = 64;

int CostOf(const Step& step) {
  constexpr int kCastCost = 2;
  return step.kind == ElementwiseExpr::Kind::kApply
             ? InfoOf(step.primitive).cost
             : kCastCost;
}

class LoopChooser {
 public:
  LoopChooser(const ElementwiseExpr& expr, platform::Isa isa,
              Generation generation)
      : expr_(expr),
        steps_(expr.steps()),
        isa_(isa),
        generates_(generation == Generation::kOn &&
                   jit::GeneratedWidth(isa, 4) > 0),
        last_uses_(steps_.size()) {
    for (int i = 0; i < std::ssize(steps_); ++i) {
      for (int j = 0; j < steps_[i].arity; ++j)
        last_uses_[steps_[i].arguments[j].step] = i;
    }
    for (const ElementwiseExpr::Value output : expr.outputs())
      last_uses_[output.step] = INT_MAX;
  }

  // Nothing, if generated code may not run.
  std::optional<LoopCalls> Choose() && {
    for (int i = 0; i < std::ssize(steps_); ++i) {
      if (steps_[i].arity > 0) Take(i);
    }
    FinishTraceable();
    if (machine_code_.empty()) return LoopCalls{std::move(calls_)};
    auto memory = std::make_unique<platform::ExecutableMemory>(machine_code_);
    if (memory->data() == nullptr) return std::nullopt;
    for (const auto& [call, offset] : entries_) {
      calls_[call].loop.function =
          reinterpret_cast<Loop::Function>(memory->data() + offset);
    }
    return LoopCalls{std::move(calls_), std::move(memory)};
  }

 private:
  void Take(int index) {
    if (JoinsDivision(index)) return;
    const std::optional<int> lane_bytes =
        generates_ && !expr_.DividesByConstant(steps_[index])
            ? jit::TraceableLaneBytes(steps_[index])
            : std::nullopt;
    if (!lane_bytes) {
      FinishTraceable();
      AddCompiled(index);
      return;
    }
    const bool lanes_differ =
        *lane_bytes != 0 && lane_bytes_ != 0 && *lane_bytes != lane_bytes_;
    if (lanes_differ || traceable_.size() == kMostGeneratedSteps)
      FinishTraceable();
    traceable_.push_back(index);
    lane_bytes_ = std::max(lane_bytes_, *lane_bytes);
  }

  // Gives the step to the call that already divides its operands, if any does.
  bool JoinsDivision(int index) {
    const Step& step = steps_[index];
    const bool is_quotient = step.primitive == Primitive::kFloorDiv;
    if (step.kind != ElementwiseExpr::Kind::kApply ||
        (!is_quotient && step.primitive != Primitive::kMod)) {
      return false;
    }
    const auto partner =
        divisions_.find({is_quotient ? Primitive::kMod : Primitive::kFloorDiv,
                         step.arguments[0].step, step.arguments[1].step});
    if (partner == divisions_.end()) return false;
    LoopCall& call = calls_[partner->second];
    call.loop = FindDivModLoop(isa_, step.dtype);
    call.results.insert(is_quotient ? call.results.begin() : call.results.end(),
                        index);
    divisions_.erase(partner);
    return true;
  }

  void AddCompiled(int index) {
    const Step& step = steps_[index];
    LoopCall& call = calls_.emplace_back(
        LoopCall{.check = step.check, .cost = CostOf(step)});
    for (int i = 0; i < step.arity; ++i)
      call.arguments.push_back(step.arguments[i].step);
    if (step.kind == ElementwiseExpr::Kind::kCheck) return;
    const framework::DataType on = step.arguments[step.arity - 1].dtype;
    call.loop = step.kind == ElementwiseExpr::Kind::kCast
                    ? FindCastLoop(isa_, on, step.dtype)
                    : FindLoop(isa_, step.primitive, on);
    platform::Check(call.loop.function != nullptr, "every step has a loop");
    call.results = {index};
    if (step.primitive == Primitive::kFloorDiv ||
        step.primitive == Primitive::kMod) {
      divisions_[{step.primitive, call.arguments[0], call.arguments[1]}] =
          calls_.size() - 1;
    }
  }

  void FinishTraceable() {
    AddTraceable(traceable_);
    traceable_.clear();
    lane_bytes_ = 0;
  }

  // What does not fit the registers is halved until it does.
  void AddTraceable(std::span<const int> steps) {
    if (steps.size() == 1) AddCompiled(steps[0]);
    if (steps.size() <= 1 || AddGenerated(steps)) return;
    AddTraceable(steps.first(steps.size() / 2));
    AddTraceable(steps.subspan(steps.size() / 2));
  }

  bool AddGenerated(std::span<const int> steps) {
    const int lane_bytes = std::max(lane_bytes_, 4);
    LoopCall call{};
    for (const int index : steps) {
      const Step& step = steps_[index];
      call.cost += CostOf(step);
      if (last_uses_[index] > steps.back()) call.results.push_back(index);
      for (const ElementwiseExpr::Value argument :
           std::span(step.arguments).first(step.arity)) {
        if (!expr_.AsConstant(argument) &&
            !std::ranges::binary_search(steps, argument.step) &&
            std::ranges::count(call.arguments, argument.step) == 0) {
          call.arguments.push_back(argument.step);
        }
      }
    }
    if (call.arguments.size() + call.results.size() > kMaxLoopRuns)
      return false;
    const jit::VectorCode code =
        jit::Trace(expr_, lane_bytes, call.arguments, steps, call.results);
    const size_t offset = machine_code_.size();
    for (const int vectors : {4, 2, 1}) {
      if (!Assemble(Interleave(code, vectors), isa_, machine_code_)) continue;
      call.loop.width = vectors * jit::GeneratedWidth(isa_, lane_bytes);
      entries_.emplace_back(calls_.size(), offset);
      calls_.push_back(std::move(call));
      return true;
    }
    return false;
  }

  const ElementwiseExpr& expr_;
  const std::vector<Step>& steps_;
  const platform::Isa isa_;
  const bool generates_;
  std::vector<int> last_uses_;  // By step.
  std::vector<LoopCall> calls_;

  // The calls that make only a quotient or only a remainder, by their operands.
  std::map<std::tuple<Primitive, int, int>, size_t> divisions_;

  std::vector<int> traceable_;  // Steps that await a call.
  int lane_bytes_ = 0;
  std::vector<uint8_t> machine_code_;
  // Each generated call, and where its code starts.
  std::vector<std::pair<size_t, size_t>> entries_;
};

}  // namespace

LoopCalls ChooseLoops(const ElementwiseExpr& expr, platform::Isa isa,
                      Generation generation) {
  std::optional<LoopCalls> calls = LoopChooser(expr, isa, generation).Choose();
  return calls ? *std::move(calls) : ChooseLoops(expr, isa, Generation::kOff);
}

}  // namespace paddle::operators
