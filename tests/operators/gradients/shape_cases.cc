#include "tests/operators/gradients/cases.h"

namespace paddle::test {
namespace {

void AddViews(Cases& cases) {
  cases.insert(
      cases.end(),
      {OnX("assign", {3}),
       OnX("reshape2", {2, 6}).Attr("shape", Ints{0, -1, 2}),
       OnX("reshape2", {3, 0}).Attr("shape", Ints{-1}),
       OnX("reshape_to", {2, 3})
           .Attr("shape", Ints{-1, -1})
           .Input("Shape", Indices({2}, {3, 2})),
       OnX("flatten_contiguous_range", {2, 3, 2}).Attr("stop_axis", 2),
       OnX("flatten2", {2, 3, 2}).Attr("axis", 2),
       OnX("squeeze2", {2, 1, 3}).Attr("axes", Ints{1}),
       OnX("unsqueeze2", {2, 3}).Attr("axes", Ints{0, -1}),
       OnX("expand_v2", {1, 3}).Attr("shape", Ints{2, 2, -1}),
       OnX("expand_v2", {1}).Attr("shape", Ints{0}),
       OnX("transpose2", {2, 3, 4}).Attr("axis", Ints{1, -1, 0}),
       OnX("flip", {2, 3}).Attr("axis", Ints{1}),
       OnX("tile", {2, 3}).Attr("repeat_times", Ints{2, 1, 2}),
       OnX("tril_triu", {3, 4}).Attr("lower", true).Attr("diagonal", 1)});
}

void AddMakers(Cases& cases) {
  cases.insert(cases.end(), {OpTest("fill_constant")
                                 .Input("ValueTensor", Reals({1}))
                                 .Attr("shape", Ints{2, 2})
                                 .Attr("dtype", kFloat64),
                             OpTest("range")
                                 .Input("Start", Reals({}, 0, 1))
                                 .Input("End", Reals({1}, 4, 5))
                                 .Input("Step", Reals({1}, 0.5, 1))});
}

void AddJoins(Cases& cases) {
  const OpTest concat =
      OnX("concat", {2, 1}).Input("X", Reals({2, 0})).Input("X", Reals({2, 3}));
  const OpTest split = OnX("split", {2, 4});
  cases.insert(
      cases.end(),
      {concat.Attr("axis", -1),
       concat.Input("AxisTensor", Indices({1}, {1})),
       OnX("stack", {2, 3}).Input("X", Reals({2, 3})).Attr("axis", -1),
       {split.Attr("axis", 1).Attr("sections", Ints{1, -1}), {"Out", "Out"}},
       {split.Input("AxisTensor", Indices({1}, {1})).Attr("num", 2),
        {"Out", "Out"}},
       {OnX("unstack", {3, 2}).Attr("axis", -1), {"Y", "Y"}}});
}

void AddSlices(Cases& cases) {
  const auto of = [](const char* type) {
    return OpTest(type)
        .Input("Input", Reals({3, 5}))
        .Attr("axes", Ints{1})
        .Attr("starts", Ints{1})
        .Attr("ends", Ints{-1});
  };
  const OpTest row = of("set_value").Attr("steps", Ints{1});
  cases.insert(
      cases.end(),
      {of("slice"), of("slice").Attr("ends", Ints{0}),
       of("slice").Attr("ends", Ints{2}).Attr("decrease_axis", Ints{1}),
       of("slice").Input("StartsTensor", Indices({1}, {-3})),
       of("slice").Input("EndsTensorList", Indices({1}, {3})),
       of("strided_slice").Attr("strides", Ints{2}),
       of("strided_slice")
           .Attr("starts", Ints{4})
           .Attr("ends", Ints{-9})
           .Attr("strides", Ints{-2}),
       row.Input("ValueTensor", Reals({3})),
       row.Input("ValueTensor", Reals({1, 3, 1})),
       row.Input("ValueTensor", Reals({3, 1, 3})).Attr("none_axes", Ints{1}),
       row.Input("ValueTensor", Reals({3}))
           .Attr("ends", Ints{2})
           .Attr("decrease_axes", Ints{1}),
       OnX("pad", {2, 3}).Attr("paddings", Ints{1, 0, 0, 2}),
       OnX("pad", {2})
           .Input("Paddings", Indices({2}, {1, 2}))
           .Attr("pad_value", 2.5)});
  for (const char* mode : {"constant", "reflect", "replicate", "circular"}) {
    cases.emplace_back(OnX("pad3d", {1, 1, 1, 2, 3})
                           .Attr("paddings", Ints{2, 1, 0, 1, 0, 0})
                           .Attr("mode", mode)
                           .Attr("value", 0.5));
  }
}

void AddIndexing(Cases& cases) {
  const Tensor repeating = Indices({4}, {2, 0, 2, -1});
  const OpTest gather = OnX("gather", {2, 3});
  const OpTest lookup = OpTest("lookup_table_v2")
                            .Input("W", Reals({3, 2}))
                            .Input("Ids", Indices({2, 2}, {2, 1, 0, 2}));
  cases.insert(
      cases.end(),
      {gather.Input("Index", repeating).Attr("axis", 1),
       gather.Input("Index", Indices({}, {1})),
       gather.Input("Index", Indices({2, 1}, {1, 1})),
       gather.Input("Index", Indices({0}, {})),
       gather.Input("Index", repeating).Input("Axis", Indices({1}, {1})),
       OnX("gather_nd", {2, 3, 2})
           .Input("Index", Indices({3, 2}, {1, 2, 0, 0, 1, 2})),
       lookup, lookup.Attr("padding_idx", 1),
       OnX("index_add", {2, 3})
           .Input("Index", repeating)
           .Input("AddValue", Reals({2, 4}))
           .Attr("axis", 1),
       OnX("top_k_v2", {2, 5}).Attr("k", 2), OnX("top_k_v2", {}).Attr("k", 1),
       OnX("top_k_v2", {2, 4, 2})
           .Attr("k", 3)
           .Attr("axis", 1)
           .Attr("largest", false)});
}

}  // namespace

void AddShapeCases(Cases& cases) {
  AddViews(cases);
  AddMakers(cases);
  AddJoins(cases);
  AddSlices(cases);
  AddIndexing(cases);
}

}  // namespace paddle::test
