#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "operators/engines/elementwise/cpu/loop_calls.h"
#include "operators/engines/elementwise/expr.h"
#include "platform/memory.h"

// Clang's check of a call reads a tag that generated code does not have.
#ifdef __clang__
#define PADDLET_CALLS_GENERATED_CODE [[clang::no_sanitize("function")]]
#else
#define PADDLET_CALLS_GENERATED_CODE
#endif

namespace paddle::operators {

// Room for the copies of one element that a uniform Run needs.
struct alignas(platform::kAlignment) Splat {
  // Fills `width` elements.
  void Fill(const void* element, int64_t element_size, int width);

  std::array<std::byte, kMaxLoopWidth * sizeof(double)> bytes;
};

// Rounds up to a multiple of any loop's width.
constexpr int64_t Padded(int64_t count) {
  return (count + kMaxLoopWidth - 1) & -kMaxLoopWidth;
}

// An expression as a list of loops, each run in turn over one tile.
class LoopProgram {
 public:
  LoopProgram(const ElementwiseExpr& expr, platform::Isa isa,
              Generation generation);

  size_t num_loops() const { return instructions_.size(); }

  // Its operands are the inputs, then the outputs.
  size_t num_inputs() const { return num_inputs_; }
  int64_t element_size(size_t operand) const { return element_sizes_[operand]; }

  // The widest loop's width.
  int width() const { return width_; }

  // What one element needs of the scratch memory.
  int64_t scratch_per_element() const { return scratch_per_element_; }

  // A rough time for one element's arithmetic.
  double element_ns() const { return element_ns_; }

  // Computes `count` elements, rounded up to a multiple of width(). Throws a
  // ElementwiseExpr::Check that fails.
  PADDLET_CALLS_GENERATED_CODE void Compute(const Run* operands,
                                            std::byte* scratch,
                                            int64_t count) const {
    if (lone_loop_ != nullptr) return lone_loop_(operands, count);
    Interpret(operands, scratch, count);
  }

 private:
  // Where a value is kept.
  struct Slot {
    enum Space : uint8_t { kUnset, kOperand, kConstant, kScratch };
    Space space = kUnset;
    bool is_read_later = false;  // So it should stay in the cache.
    int index = 0;               // In scratch: an offset, in bytes per element.
  };

  struct Instruction {
    Loop loop;
    ElementwiseExpr::Check check;  // If the loop has no function.
    size_t num_arguments;
    size_t num_runs;
    std::array<Slot, kMaxLoopRuns> runs;
  };

  class Compiler;

  Loop::Function FindLoneLoop() const;
  PADDLET_CALLS_GENERATED_CODE void Interpret(const Run* operands,
                                              std::byte* scratch,
                                              int64_t count) const;

  size_t num_inputs_;
  std::vector<int64_t> element_sizes_;
  std::vector<Instruction> instructions_;
  Loop::Function lone_loop_ = nullptr;  // If it takes the operands as they are.
  std::vector<Splat> constants_;
  std::unique_ptr<platform::ExecutableMemory> generated_;
  int width_ = 1;
  int64_t scratch_per_element_ = 0;
  double element_ns_ = 0;
};

}  // namespace paddle::operators
