#include "operators/engines/elementwise/cpu/loop_program.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace paddle::operators {
namespace {

using framework::DataType;

// About what one vector instruction takes, beside its loads and stores.
constexpr double kInstructionNs = 0.25;

template <typename T>
void FillWith(std::byte* to, const void* element, int count) {
  T value;
  std::memcpy(&value, element, sizeof(T));
  for (int i = 0; i < count; ++i)
    std::memcpy(to + i * sizeof(T), &value, sizeof(T));
}

}  // namespace

void Splat::Fill(const void* element, int64_t element_size, int width) {
  if (element_size == 1) FillWith<uint8_t>(bytes.data(), element, width);
  if (element_size == 2) FillWith<uint16_t>(bytes.data(), element, width);
  if (element_size == 4) FillWith<uint32_t>(bytes.data(), element, width);
  if (element_size == 8) FillWith<uint64_t>(bytes.data(), element, width);
}

// Gives each value a slot, reusing scratch as values die.
class LoopProgram::Compiler {
 public:
  Compiler(const ElementwiseExpr& expr, LoopProgram& program)
      : expr_(expr),
        steps_(expr.steps()),
        program_(program),
        slots_(steps_.size()),
        last_uses_(steps_.size(), -1) {}

  void Compile(const std::vector<LoopCall>& calls, platform::Isa isa) {
    for (int i = 0; i < std::ssize(calls); ++i) {
      for (const int step : calls[i].arguments) last_uses_[step] = i;
    }
    // A computed output is written straight to its tensor. Others are copies.
    std::vector<std::pair<ElementwiseExpr::Value, Slot>> copies;
    auto operand = static_cast<int>(expr_.inputs().size());
    for (const ElementwiseExpr::Value output : expr_.outputs()) {
      const Slot slot = {.space = Slot::kOperand, .index = operand++};
      Slot& home = slots_[output.step];
      if (steps_[output.step].arity > 0 && home.space == Slot::kUnset) {
        home = slot;
        home.is_read_later = last_uses_[output.step] >= 0;
      } else {
        home.is_read_later = true;
        copies.emplace_back(output, slot);
      }
    }
    for (int i = 0; i < std::ssize(calls); ++i) CompileCall(calls[i], i);
    for (const auto& [value, slot] : copies) {
      Emit({.loop = FindCastLoop(isa, value.dtype, value.dtype),
            .num_arguments = 1,
            .num_runs = 2,
            .runs = {SlotOf(value.step), slot}},
           /*cost=*/1);
    }
  }

 private:
  void CompileCall(const LoopCall& call, int index) {
    Instruction instruction = {.loop = call.loop,
                               .check = call.check,
                               .num_arguments = call.arguments.size()};
    for (const std::vector<int>* steps : {&call.arguments, &call.results}) {
      for (const int step : *steps)
        instruction.runs[instruction.num_runs++] = SlotOf(step);
    }
    Emit(instruction, call.cost);
    for (const int step : call.arguments) {
      if (last_uses_[step] == index) Release(step);
    }
  }

  void Emit(const Instruction& instruction, int cost) {
    program_.instructions_.push_back(instruction);
    if (instruction.loop.function == nullptr) return;
    program_.width_ = std::max(program_.width_, instruction.loop.width);
    // The widest vectors are seldom twice as quick as the next.
    constexpr int kMostUsefulWidth = 8;
    program_.element_ns_ += cost * kInstructionNs /
                            std::min(instruction.loop.width, kMostUsefulWidth);
  }

  Slot SlotOf(int index) {
    const ElementwiseExpr::Step& step = steps_[index];
    Slot& slot = slots_[index];
    if (slot.space != Slot::kUnset) return slot;
    if (step.kind == ElementwiseExpr::Kind::kInput)
      return slot = {.space = Slot::kOperand, .index = step.input};
    return slot = step.kind == ElementwiseExpr::Kind::kConstant
                      ? AddConstant(step)
                      : TakeScratch(step.dtype);
  }

  Slot AddConstant(const ElementwiseExpr::Step& step) {
    VisitDataType(step.dtype, [&]<typename T>() {
      const T value = step.constant.To<T>();
      program_.constants_.emplace_back().Fill(&value, sizeof(T), kMaxLoopWidth);
    });
    return {.space = Slot::kConstant,
            .index = static_cast<int>(program_.constants_.size()) - 1};
  }

  Slot TakeScratch(DataType dtype) {
    std::vector<Slot>& idle = idle_[SizeOf(dtype)];
    if (idle.empty()) {
      idle.push_back(
          {.space = Slot::kScratch,
           .index = static_cast<int>(program_.scratch_per_element_)});
      program_.scratch_per_element_ += SizeOf(dtype);
    }
    const Slot slot = idle.back();
    idle.pop_back();
    return slot;
  }

  void Release(int step) {
    Slot& slot = slots_[step];
    if (slot.space != Slot::kScratch) return;
    idle_[SizeOf(steps_[step].dtype)].push_back(slot);
    slot = {};
  }

  const ElementwiseExpr& expr_;
  const std::vector<ElementwiseExpr::Step>& steps_;
  LoopProgram& program_;
  std::vector<Slot> slots_;                                 // By step.
  std::vector<int> last_uses_;                              // By step: a call.
  std::array<std::vector<Slot>, sizeof(double) + 1> idle_;  // By element size.
};

LoopProgram::LoopProgram(const ElementwiseExpr& expr, platform::Isa isa,
                         Generation generation)
    : num_inputs_(expr.inputs().size()) {
  for (const auto* values : {&expr.inputs(), &expr.outputs()}) {
    for (const ElementwiseExpr::Value value : *values)
      element_sizes_.push_back(SizeOf(value.dtype));
  }
  LoopCalls chosen = ChooseLoops(expr, isa, generation);
  Compiler(expr, *this).Compile(chosen.calls, isa);
  generated_ = std::move(chosen.generated);
  lone_loop_ = FindLoneLoop();
}

Loop::Function LoopProgram::FindLoneLoop() const {
  if (instructions_.size() != 1) return nullptr;
  const Instruction& only = instructions_[0];
  for (int i = 0; std::cmp_less(i, only.num_runs); ++i) {
    if (only.runs[i].space != Slot::kOperand || only.runs[i].index != i)
      return nullptr;
  }
  return only.loop.function;
}

void LoopProgram::Interpret(const Run* operands, std::byte* scratch,
                            int64_t count) const {
  const int64_t padded = Padded(count);
  // What follows from uniform values alone, such as the test of a lone divisor,
  // is computed for one vector. This has a bit for each such slot of scratch.
  uint64_t uniform = 0;
  const auto bit_of = [](Slot slot) -> uint64_t {
    const bool has_one = slot.space == Slot::kScratch && slot.index < 64;
    return has_one ? uint64_t{1} << slot.index : 0;
  };
  const auto resolve = [&](Slot slot) -> Run {
    if (slot.space == Slot::kOperand) {
      const Run& operand = operands[slot.index];
      return {operand.data, operand.step,
              operand.is_streamed && !slot.is_read_later};
    }
    if (slot.space == Slot::kConstant)
      return {const_cast<std::byte*>(constants_[slot.index].bytes.data()), 0};
    return {scratch + slot.index * padded, (uniform & bit_of(slot)) ? 0 : 1};
  };
  for (const Instruction& instruction : instructions_) {
    std::array<Run, kMaxLoopRuns> runs;
    bool is_uniform = true;
    uint64_t results = 0;
    for (size_t i = 0; i < instruction.num_runs; ++i) {
      const Slot slot = instruction.runs[i];
      if (i < instruction.num_arguments) {
        runs[i] = resolve(slot);
        is_uniform &= runs[i].step == 0;
      } else {
        uniform &= ~bit_of(slot);
        runs[i] = resolve(slot);
        results |= bit_of(slot);
        is_uniform &= bit_of(slot) != 0;
      }
    }
    if (is_uniform) uniform |= results;
    if (instruction.loop.function != nullptr) {
      instruction.loop.function(runs.data(), is_uniform ? width_ : count);
    } else if (std::memchr(resolve(instruction.runs[0]).data, 1,
                           is_uniform ? 1 : count)) {
      throw ElementwiseExpr::Check(instruction.check);
    }
  }
}

}  // namespace paddle::operators
