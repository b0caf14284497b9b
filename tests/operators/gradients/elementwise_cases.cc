#include "tests/operators/gradients/cases.h"

namespace paddle::test {
namespace {

void AddUnary(Cases& cases) {
  for (const char* type :
       {"abs",        "negative", "square",  "relu",       "relu6",
        "tanh",       "erf",      "sigmoid", "leaky_relu", "hard_sigmoid",
        "hard_swish", "swish",    "silu",    "gelu",       "sign",
        "floor",      "ceil",     "trunc",   "round",      "fill_any_like"})
    cases.emplace_back(OpTest(type).Input("X", Reals({3, 7}, -8, 8)));
  for (const char* type : {"reciprocal", "sqrt", "exp", "log"})
    cases.emplace_back(OpTest(type).Input("X", Reals({2, 3}, 0.5, 3)));
  const OpTest dropout = OnX("dropout", {2, 2}).Attr("dropout_prob", 0.25);
  cases.insert(
      cases.end(),
      {OnX("tanh", {}), OnX("tanh", {0, 2}),
       OnX("cast", {3}).Attr("out_dtype", kFloat64),
       OnX("gelu", {9}).Attr("approximate", true),
       OnX("swish", {9}).Attr("beta", 1.7), dropout.Attr("is_test", true),
       dropout.Input("Keep", MakeTensor(kBool, {2, 2}, {1, 0, 0, 1}))
           .Attr("dropout_implementation", "upscale_in_train")});
}

void AddBinary(Cases& cases, const char* type, Number low) {
  const auto on = [&](const Dims& x, const Dims& y) {
    return OpTest(type)
        .Input("X", Reals(x, low, 2))
        .Input("Y", Reals(y, 0.5, 2));
  };
  cases.insert(
      cases.end(),
      {on({2, 3}, {2, 3}), on({2, 1, 3}, {4, 1}), on({}, {3}), on({3}, {}),
       on({0, 3}, {1, 3}), on({2, 3, 2}, {3}).Attr("axis", 1),
       on({2}, {2, 3}).Attr("axis", 0), on({2, 2, 3}, {3, 1}).Attr("axis", 2),
       on({7}, {7}).Attr("act", "relu"), on({7}, {1}).Attr("act", "relu6"),
       OpTest(type).Input("X", Reals({4}, low, 3)).Attr("scalar_y", 2),
       OpTest(type).Input("X", Reals({4}, low, 3)).Attr("scalar_y", 1.5),
       OpTest(type).Input("Y", Reals({4}, 0.5, 2)).Attr("scalar_x", 1.5)});
}

void AddTernary(Cases& cases) {
  const OpTest scale = OnX("scale", {2, 3}).Attr("bias", 0.5);
  const OpTest where =
      OpTest("where").Input("Condition", MakeTensor(kBool, {3}, {1, 0, 1}));
  const OpTest prelu = OnX("prelu", {2, 3, 2});
  cases.insert(
      cases.end(),
      {scale.Attr("scale", 3), scale.Input("ScaleTensor", Reals({1})),
       scale.Input("ScaleTensor", Reals({})).Attr("bias_after_scale", false),
       OnX("clip", {9}).Attr("min", -1).Attr("max", 0.5),
       OnX("clip", {9}).Input("Min", Reals({})),
       OnX("clip", {4, 5}).Input("Min", Reals({5})).Input("Max", Reals({4, 1})),
       where.Input("X", Reals({2, 1})).Input("Y", Reals({})),
       where.Input("Y", Reals({3})).Attr("scalar_x", 1),
       prelu.Input("Alpha", Reals({1})),
       prelu.Input("Alpha", Reals({3})).Attr("mode", "channel"),
       prelu.Input("Alpha", Reals({1, 3, 2})).Attr("mode", "element")});
}

void AddReductions(Cases& cases) {
  for (const char* type : {"reduce_sum", "reduce_mean", "reduce_prod",
                           "reduce_max", "reduce_min"}) {
    const OpTest op = OnX(type, {2, 3, 2});
    cases.insert(cases.end(),
                 {op, op.Attr("dim", Ints{-1, 0}), op.Attr("keep_dim", true),
                  op.Attr("dim", Ints{1}).Attr("keep_dim", true),
                  op.Attr("dim", Ints{1}).Attr("reduce_all", true),
                  OnX(type, {}), OnX(type, {0, 2}).Attr("dim", Ints{1})});
  }
  const OpTest cumsum = OnX("cumsum", {3, 2});
  cases.insert(
      cases.end(),
      {OpTest("reduce_prod")
           .Input("X",
                  MakeTensor(kFloat64, {3, 3}, {2, 0, 3, 0, 0, 5, 0, 0, 0}))
           .Attr("dim", Ints{1}),
       cumsum, cumsum.Attr("flatten", true).Attr("reverse", true),
       cumsum.Attr("axis", 0).Attr("exclusive", true),
       OnX("sum_to", {2, 3, 2}).Attr("shape", Ints{3, 1}),
       OnX("sum", {3}).Input("X", Reals({3})), OnX("c_allreduce_sum", {3})});
}

}  // namespace

void AddElementwiseCases(Cases& cases) {
  AddUnary(cases);
  for (const char* type :
       {"elementwise_add", "elementwise_sub", "elementwise_mul",
        "elementwise_div", "elementwise_floordiv", "elementwise_mod",
        "elementwise_fmod", "elementwise_max", "elementwise_min",
        "elementwise_fmax", "elementwise_fmin"})
    AddBinary(cases, type, -2);
  AddBinary(cases, "elementwise_pow", 0.5);
  AddTernary(cases);
  AddReductions(cases);
}

}  // namespace paddle::test
