// Short forms for the commonest composite ops, from X to Out. Add attributes to
// the result, and read them from the context:
//
//   ops.Add(ElementwiseFormula("mish", "X * tanh(softplus(X)).",
//                              [](const CompositeContext&, const Var& x) {
//                                return x * Tanh(Softplus(x));
//                              }));

#pragma once

#include <functional>
#include <string>

#include "framework/builder/composite_context.h"
#include "framework/op/op_def.h"
#include "operators/symbols.h"
#include "platform/base/export.h"

namespace paddle::operators {

using framework::CompositeContext;
using UnaryDecomposition =
    std::function<Var(const CompositeContext&, const Var& x)>;

PADDLET_API framework::OpDef Composite(std::string type, std::string doc,
                                       UnaryDecomposition decompose);

// For a function of floats whose parts are all elementwise, so that it becomes
// one loop with its neighbours. Like the built-in functions, it gives float32
// for integers, and rounds a 16-bit float once, at the end.
PADDLET_API framework::OpDef ElementwiseFormula(std::string type,
                                                std::string doc,
                                                UnaryDecomposition formula);

}  // namespace paddle::operators
