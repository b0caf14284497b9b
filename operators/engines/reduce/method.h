// Names a reducer at run time. The visitors here are the list of those that
// each device compiles.

#pragma once

#include <cstdint>

#include "framework/tensor/data_type.h"
#include "operators/engines/reduce/reducers.h"

namespace paddle::operators::reduce {

using framework::DataType;

enum class Rule : uint8_t {
  kWrappingSum,      // Of integers and bools, in 64 bits.
  kFloatSum,         // Of floats narrower than float64, in float64.
  kCompensatedSum,   // Of float32 and float64.
  kUnwrappedSum,     // Of 32-bit and 64-bit integers, in float64.
  kWrappingProduct,  // Of int32 and 64-bit integers.
  kFloatProduct,     // In float64.
  kGreatest,
  kFirstGreatest,
};

struct Method {
  Rule rule;
  DataType input;
  // For the keys of extremes; only the input's own bits count.
  int64_t mask = -1;
  int64_t flip = 0;
  // The input is what an earlier pass of this method left.
  bool reads_totals = false;

  Method ForTotals() const { return {rule, input, -1, 0, true}; }
};

// Calls `visit` with the reducer for whichever of `Inputs` the method reads.
template <typename Arithmetic, typename... Inputs, typename Visitor>
void VisitWidening(const Method& method, const Visitor& visit) {
  const auto try_input = [&]<typename T>() {
    if (method.reads_totals || method.input != framework::kDataTypeOf<T>) {
      return false;
    }
    using Stored = std::conditional_t<std::is_same_v<T, bool>, BoolByte, T>;
    visit(Widening<Arithmetic, Stored>());
    return true;
  };
  // What is left has the totals' own format.
  if (!(try_input.template operator()<Inputs>() || ...)) {
    visit(Widening<Arithmetic>());
  }
}

template <typename Key, typename Visitor>
void VisitExtreme(const Method& method, const Visitor& visit) {
  const auto flip = static_cast<Key>(method.flip);
  const bool wants_position = method.rule == Rule::kFirstGreatest;
  if (wants_position && method.reads_totals) {
    return visit(Widening<BestCandidate<Key>>());
  }
  if constexpr (sizeof(Key) == 1) {
    if (wants_position && method.input == DataType::kBool) {
      return visit(FirstGreatest<BoolKeys>{{}, {flip}});
    }
  } else if (IsFloat(method.input) && !method.reads_totals) {
    const auto infinity =
        static_cast<Key>(method.input == DataType::kFloat16    ? 0x7c00
                         : method.input == DataType::kBFloat16 ? 0x7f80
                         : method.input == DataType::kFloat32  ? 0x7f800000
                                                               : 0x7ffLL << 52);
    return wants_position
               ? visit(
                     FirstGreatest<FloatKeys<Key, true>>{{}, {infinity, flip}})
               : visit(Greatest<FloatKeys<Key, false>>{{infinity, flip}});
  }
  using Keys = IntegerKeys<Key>;
  const Keys keys = {static_cast<Key>(method.mask), flip};
  return wants_position ? visit(FirstGreatest<Keys>{{}, keys})
                        : visit(Greatest<Keys>{keys});
}

// For the first three rules, which are those that scans use.
template <typename Visitor>
void VisitSum(const Method& method, const Visitor& visit) {
  if (method.rule == Rule::kWrappingSum) {
    VisitWidening<Sum<uint64_t>, bool, int8_t, int16_t, int32_t, uint8_t,
                  uint16_t, uint32_t>(method, visit);
  } else if (method.rule == Rule::kFloatSum) {
    VisitWidening<Sum<double>, float16, bfloat16, float>(method, visit);
  } else {
    VisitWidening<Sum<Compensated>, float, double>(method, visit);
  }
}

template <typename Visitor>
void VisitReducer(const Method& method, const Visitor& visit) {
  switch (method.rule) {
    case Rule::kWrappingSum:
    case Rule::kFloatSum:
    case Rule::kCompensatedSum:
      return VisitSum(method, visit);
    case Rule::kUnwrappedSum:
      return VisitWidening<Sum<double>, int32_t, int64_t, uint32_t, uint64_t>(
          method, visit);
    case Rule::kWrappingProduct:
      return VisitWidening<Product<uint64_t>, int32_t>(method, visit);
    case Rule::kFloatProduct:
      return VisitWidening<Product<double>, float16, bfloat16, float>(method,
                                                                      visit);
    case Rule::kGreatest:
    case Rule::kFirstGreatest:
      if (SizeOf(method.input) == 1) return VisitExtreme<int8_t>(method, visit);
      if (SizeOf(method.input) == 2)
        return VisitExtreme<int16_t>(method, visit);
      if (SizeOf(method.input) == 4)
        return VisitExtreme<int32_t>(method, visit);
      return VisitExtreme<int64_t>(method, visit);
  }
}

}  // namespace paddle::operators::reduce
