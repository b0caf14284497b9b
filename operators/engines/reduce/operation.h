// What an op of this family is asked to do, as its attributes say.

#pragma once

#include <cstdint>

#include "framework/op/op_context.h"
#include "operators/engines/reduce/pass.h"

namespace paddle::operators::reduce {

// The trait of each op.
enum class Operation : uint8_t {
  kSum,
  kMean,
  kProd,
  kMax,
  kMin,
  kAll,
  kAny,
  kArgMax,
  kArgMin,
  kCumsum,
  kSumTo,
  kNorm,
  kSquaredDeviations,
};

inline Operation OperationOf(const framework::OpContext& ctx) {
  return *ctx.def().trait<Operation>();
}

constexpr bool Accumulates(Operation operation) {
  using enum Operation;
  return operation == kSum || operation == kMean || operation == kProd ||
         operation == kCumsum;
}

constexpr bool FindsPosition(Operation operation) {
  return operation == Operation::kArgMax || operation == Operation::kArgMin;
}

// The axes that the op works along. Throws ValueError for a bad one.
Axes AxesOf(const framework::OpContext& ctx, const framework::Dims& x);

}  // namespace paddle::operators::reduce
