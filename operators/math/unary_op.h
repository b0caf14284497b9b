// For the records of elementwise ops on one operand.

#pragma once

#include <functional>
#include <string>
#include <utility>

#include "operators/engines/elementwise/elementwise_op.h"
#include "operators/engines/elementwise/promotion.h"

namespace paddle::operators {

using UnaryRule = std::function<Value(const Lowering&, Value)>;

inline framework::OpDef UnaryOp(std::string type, std::string doc,
                                UnaryRule rule) {
  auto lower = [rule = std::move(rule)](const Lowering& to) {
    return rule(to, to.Input("X"));
  };
  return ElementwiseOp(std::move(type), std::move(doc), {std::move(lower)})
      .Input("X")
      .Ignores({"is_test"});
}

inline UnaryRule OfFloats(Primitive primitive) {
  return [primitive](const Lowering& to, Value x) {
    return to.Apply(primitive, PromoteToFloat(x.dtype), x);
  };
}

}  // namespace paddle::operators
