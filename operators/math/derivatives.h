// The gradient makers of the elementwise ops.

#pragma once

#include "framework/op/op_def.h"
#include "operators/symbols.h"

namespace paddle::operators::derivative {

// For an op Y = f(X): `rule` gives X's gradient from Y's, which is `g`.
using UnaryRule = framework::Symbol (*)(framework::Symbol g,
                                        framework::Symbol x,
                                        framework::Symbol y);
framework::OpDef::GradMaker Unary(UnaryRule rule);

// Each is right wherever the product is in range, even if its factor is not.
framework::Symbol TimesExp(const framework::Symbol& g,
                           const framework::Symbol& x);
framework::Symbol TimesSigmoidSlope(const framework::Symbol& g,
                                    const framework::Symbol& x);

// Rules that the attribute `act` shares. They look only at Y, so that X need
// not be kept.
framework::Symbol Relu(framework::Symbol g, framework::Symbol x,
                       framework::Symbol y);
framework::Symbol Relu6(framework::Symbol g, framework::Symbol x,
                        framework::Symbol y);

void Add(framework::GradContext& ctx);
void Subtract(framework::GradContext& ctx);
void Multiply(framework::GradContext& ctx);
void Divide(framework::GradContext& ctx);
void Remainder(framework::GradContext& ctx);
void Fmod(framework::GradContext& ctx);
void Power(framework::GradContext& ctx);
void Maximum(framework::GradContext& ctx);
void Minimum(framework::GradContext& ctx);
void Fmax(framework::GradContext& ctx);
void Fmin(framework::GradContext& ctx);
void CopySign(framework::GradContext& ctx);
void Atan2(framework::GradContext& ctx);

void Scale(framework::GradContext& ctx);
void Clip(framework::GradContext& ctx);
void Where(framework::GradContext& ctx);

void LeakyRelu(framework::GradContext& ctx);
void PRelu(framework::GradContext& ctx);
void HardSigmoid(framework::GradContext& ctx);
void HardSwish(framework::GradContext& ctx);
void Silu(framework::GradContext& ctx);
void Swish(framework::GradContext& ctx);
void Gelu(framework::GradContext& ctx);
void Mish(framework::GradContext& ctx);
void Dropout(framework::GradContext& ctx);

}  // namespace paddle::operators::derivative
