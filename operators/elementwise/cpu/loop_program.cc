#include "operators/elementwise/cpu/loop_program.h"

#include <algorithm>
#include <cstring>

#include "platform/logging.h"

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
  Compiler(const Chain& chain, platform::Isa isa, LoopProgram& program)
      : chain_(chain),
        isa_(isa),
        program_(program),
        slots_(chain.steps().size()),
        last_use_(chain.steps().size()) {}

  void Compile() {
    const std::vector<Chain::Step>& steps = chain_.steps();
    for (size_t i = 0; i < steps.size(); ++i) {
      for (int j = 0; j < steps[i].arity; ++j)
        last_use_[steps[i].arguments[j].step] = i;
    }
    // A computed output is written straight to its tensor. Others are copies.
    std::vector<std::pair<Chain::Value, Slot>> copies;
    auto operand = static_cast<int>(chain_.inputs().size());
    for (const Chain::Value output : chain_.outputs()) {
      const Slot slot = {Slot::kOperand, operand++};
      if (steps[output.step].arity > 0 &&
          slots_[output.step].space == Slot::kUnset) {
        slots_[output.step] = slot;
      } else {
        copies.emplace_back(output, slot);
      }
    }
    for (size_t i = 0; i < steps.size(); ++i) CompileStep(i);
    for (const auto& [value, slot] : copies) {
      Emit({.loop = FindCastLoop(isa_, value.dtype, value.dtype),
            .arity = 1,
            .arguments = {slots_[value.step]},
            .result = slot},
           /*cost=*/1);
    }
  }

 private:
  void CompileStep(size_t index) {
    const Chain::Step& step = chain_.steps()[index];
    if (step.kind == Chain::Kind::kInput) {
      slots_[index] = {Slot::kOperand, step.input};
      return;
    }
    if (step.kind == Chain::Kind::kConstant) {
      slots_[index] = AddConstant(step);
      return;
    }
    if (step.kind != Chain::Kind::kCheck &&
        slots_[index].space == Slot::kUnset) {
      slots_[index] = TakeScratch(step.dtype);
    }
    Instruction instruction = {
        .fault = step.fault, .arity = step.arity, .result = slots_[index]};
    for (int i = 0; i < step.arity; ++i) {
      instruction.arguments[i] = slots_[step.arguments[i].step];
    }
    const DataType on = step.arguments[step.arity - 1].dtype;
    if (step.kind == Chain::Kind::kCheck) {
      program_.instructions_.push_back(instruction);
    } else if (step.kind == Chain::Kind::kCast) {
      instruction.loop = FindCastLoop(isa_, on, step.dtype);
      Emit(instruction, /*cost=*/4);
    } else {
      instruction.loop = FindLoop(isa_, step.primitive, on);
      Emit(instruction, InfoOf(step.primitive).cost);
    }
    for (int i = 0; i < step.arity; ++i) {
      if (last_use_[step.arguments[i].step] == index)
        Release(step.arguments[i]);
    }
  }

  void Emit(const Instruction& instruction, int cost) {
    platform::Check(instruction.loop.function != nullptr,
                    "every step has a loop");
    program_.instructions_.push_back(instruction);
    program_.width_ = std::max(program_.width_, instruction.loop.width);
    // The widest vectors are seldom twice as quick as the next.
    constexpr int kMostUsefulWidth = 8;
    program_.element_ns_ += cost * kInstructionNs /
                            std::min(instruction.loop.width, kMostUsefulWidth);
  }

  Slot AddConstant(const Chain::Step& step) {
    VisitDataType(step.dtype, [&]<typename T>() {
      const T value = step.constant.To<T>();
      program_.constants_.emplace_back().Fill(&value, sizeof(T), kMaxLoopWidth);
    });
    return {Slot::kConstant, static_cast<int>(program_.constants_.size()) - 1};
  }

  Slot TakeScratch(DataType dtype) {
    std::vector<Slot>& idle = idle_[SizeOf(dtype)];
    if (idle.empty()) {
      idle.push_back(
          {Slot::kScratch, static_cast<int>(program_.scratch_per_element_)});
      program_.scratch_per_element_ += SizeOf(dtype);
    }
    const Slot slot = idle.back();
    idle.pop_back();
    return slot;
  }

  void Release(Chain::Value value) {
    Slot& slot = slots_[value.step];
    if (slot.space != Slot::kScratch) return;
    idle_[SizeOf(value.dtype)].push_back(slot);
    slot = {};
  }

  const Chain& chain_;
  const platform::Isa isa_;
  LoopProgram& program_;
  std::vector<Slot> slots_;                                 // By step.
  std::vector<size_t> last_use_;                            // By step.
  std::array<std::vector<Slot>, sizeof(double) + 1> idle_;  // By element size.
};

LoopProgram::LoopProgram(const Chain& chain, platform::Isa isa) {
  Compiler(chain, isa, *this).Compile();
}

void LoopProgram::Compute(const Run* operands, std::byte* scratch,
                          int64_t count) const {
  const int64_t padded = (count + kMaxLoopWidth - 1) & -kMaxLoopWidth;
  const auto resolve = [&](Slot slot) -> Run {
    if (slot.space == Slot::kOperand) return operands[slot.index];
    if (slot.space == Slot::kScratch) return {scratch + slot.index * padded, 1};
    return {const_cast<std::byte*>(constants_[slot.index].bytes.data()), 0};
  };
  for (const Instruction& instruction : instructions_) {
    std::array<Run, kMaxArity> arguments;
    for (int i = 0; i < instruction.arity; ++i) {
      arguments[i] = resolve(instruction.arguments[i]);
    }
    if (instruction.loop.function != nullptr) {
      instruction.loop.function(resolve(instruction.result).data,
                                arguments.data(), count);
    } else if (std::memchr(resolve(instruction.arguments[0]).data, 1, count) !=
               nullptr) {
      ThrowFault(instruction.fault);
    }
  }
}

}  // namespace paddle::operators
