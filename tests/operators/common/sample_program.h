// A sample as a program. Its inputs are named in0, in1 and so on.

#pragma once

#include <cstdint>

#include "framework/runtime/executor.h"
#include "tests/operators/common/op_sample.h"

namespace paddle::test {

enum class InputKind : uint8_t {
  kKnownSizes,
  kUnknownSizes,
  kPersistable,  // So that passes may fold and pack them.
};

std::string InputName(size_t index);

framework::FeedMap FeedOf(const OpSample& sample);

// A program with the sample's inputs, and no ops.
framework::ProgramDesc InputsOf(const OpSample& sample,
                                InputKind kind = InputKind::kKnownSizes);

// Appends the op, whose outputs become the program's. An op that has a
// sub_block overwrites its inputs instead: block 1 makes the first false, and
// squares the others.
void AppendSample(const OpSample& sample, framework::ProgramDesc& program);

// Both of these.
framework::ProgramDesc ProgramOf(const OpSample& sample,
                                 InputKind kind = InputKind::kKnownSizes);

}  // namespace paddle::test
