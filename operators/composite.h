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
#include <vector>

#include "framework/builder/composite_context.h"
#include "framework/op/op_def.h"
#include "operators/symbols.h"
#include "platform/base/export.h"

namespace paddle::operators {

using framework::CompositeContext;
using UnaryDecomposition = std::function<Var(CompositeContext&, const Var& x)>;

// For an op whose first input or output has another name.
struct MainSlots {
  framework::Key input = "X";
  framework::Key output = "Out";
};

PADDLET_API framework::OpDef Composite(std::string type, std::string doc,
                                       UnaryDecomposition decompose,
                                       MainSlots slots = {});

// The same, for an op that takes only floats. It computes a 16-bit float in
// float32, and the result has the input's type.
PADDLET_API framework::OpDef FloatComposite(std::string type, std::string doc,
                                            UnaryDecomposition decompose,
                                            MainSlots slots = {});

// The same for further slots: an input that must be floats, widened, and an
// output in the type of the op's first input.
PADDLET_API Var FloatInput(const CompositeContext& ctx, framework::Key slot,
                           size_t index = 0);
PADDLET_API void SetFloats(CompositeContext& ctx, framework::Key slot,
                           const Var& value, size_t index = 0);

// All the inputs in a slot.
PADDLET_API std::vector<Var> ValuesIn(const CompositeContext& ctx,
                                      framework::Key slot);

// For a function of floats whose parts are all elementwise, so that it becomes
// one loop with its neighbours. Like the built-in functions, it gives float32
// for integers, and rounds a 16-bit float once, at the end.
PADDLET_API framework::OpDef ElementwiseFormula(std::string type,
                                                std::string doc,
                                                UnaryDecomposition formula);

}  // namespace paddle::operators
