// The innermost loops: the only code that is compiled for each primitive, type
// and instruction set.

#pragma once

#include <cstddef>
#include <cstdint>

#include "framework/tensor/data_type.h"
#include "operators/engines/elementwise/primitive.h"
#include "platform/cpu/isa.h"

namespace paddle::operators {

// No loop takes more elements at once. Every width is a power of two.
inline constexpr int kMaxLoopWidth = 64;

// The elements of one of a loop's arguments or results.
struct Run {
  std::byte* data;
  // 1, or 0 if all are alike. Then `data` holds a loop's width of copies.
  int32_t step;
  // For a result on a cache line's boundary: the loop may write past the cache.
  bool is_streamed;
};

struct Loop {
  // `runs` are the arguments, then the results, each of which is apart from an
  // argument or exactly on it. There is no code for a tail: `count` is rounded
  // up to a multiple of `width`.
  using Function = void (*)(const Run* runs, int64_t count);

  Function function;
  int width;
};

// These return a null function where there is no such loop. A cast from a
// 16-bit float goes only to float32, and a cast to the same type copies.
Loop FindLoop(platform::Isa isa, Primitive primitive,
              framework::DataType dtype);
Loop FindCastLoop(platform::Isa isa, framework::DataType from,
                  framework::DataType to);

// Its results are those of kFloorDiv and kMod.
Loop FindDivModLoop(platform::Isa isa, framework::DataType dtype);

// What isa_loops.cc defines, in each set's namespace. It is constant data, so
// none of a set's code runs until a loop is called.
struct LoopTable {
  static constexpr size_t kTypes = framework::kAllDataTypes.size();
  Loop primitives[kPrimitives.size()][kTypes];
  Loop casts[kTypes][kTypes];
  Loop div_mod[kTypes];
};

}  // namespace paddle::operators
