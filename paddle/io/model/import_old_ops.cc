// Old ops that no alias can map to one of Paddlet's, written over those.

#include <string>
#include <string_view>
#include <utility>

#include "operators/symbols.h"
#include "paddle/io/model/import_rules.h"

namespace paddle::io {
namespace {

using framework::Ints;

// Without _v2, isnan and isinf ask about a whole tensor.
void TestAny(Translation& t) {
  t.Replace(Reshape(Any(t.Input("X").Then(t.op.type)), {1}));
}

void TestAll(Translation& t) {
  t.Replace(Reshape(All(IsFinite(t.Input("X"))), {1}));
}

// Top, bottom, left and right, where pad3d starts from the left.
void Pad2d(Translation& t) {
  const bool is_first =
      t.Take<std::string>("data_format").value_or("NCHW") == "NCHW";
  const AttributeMap depth = {{"axes", Ints{is_first ? 2 : 1}}};
  const Ints amounts = t.Take<Ints>("paddings").value_or(Ints());
  const std::string mode = t.Take<std::string>("mode").value_or("constant");
  AttributeMap attrs = {{"mode", mode == "edge" ? "replicate" : mode},
                        {"value", t.Take<Scalar>("pad_value").value_or(0)},
                        {"paddings", Ints(6, 0)},
                        {"data_format", is_first ? "NCDHW" : "NDHWC"}};
  VarSlots inputs = {{"X", t.Input("X").Then("unsqueeze2", depth)}};
  if (t.op.inputs.contains("Paddings")) {
    const Var given = t.Input("Paddings");
    const Var turned = Concat({operators::sym::Slice(given, 0, 2),
                               operators::sym::Slice(given, 0, 0, 2)});
    inputs.emplace_back("Paddings", operators::sym::Pad(turned, 0, 0, 2));
  } else if (amounts.size() == 4) {
    attrs["paddings"] =
        Ints{amounts[2], amounts[3], amounts[0], amounts[1], 0, 0};
  } else {
    t.Unsupported("without four paddings");
  }
  t.Replace(
      t.program().AppendOp("pad3d", inputs, attrs).Then("squeeze2", depth));
}

// The old op takes indices with a last axis of size 1.
void DropLastAxis(Translation& t, const std::string& slot, const char* type) {
  t.SetInput(slot, t.Input(slot).Then("squeeze2", {{"axes", Ints{-1}}}));
  t.op.type = type;
}

}  // namespace

void ApplyOldOpRules(Translation& t) {
  static constexpr std::pair<std::string_view, void (*)(Translation&)>
      kRules[] = {
          {"isnan", TestAny},
          {"isinf", TestAny},
          {"isfinite", TestAll},
          {"pad2d", Pad2d},
          {"lookup_table",
           [](Translation& t) { DropLastAxis(t, "Ids", "lookup_table_v2"); }},
          {"one_hot",
           [](Translation& t) { DropLastAxis(t, "X", "one_hot_v2"); }},
      };
  for (const auto& [type, apply] : kRules) {
    if (t.op.type == type) return apply(t);
  }
}

}  // namespace paddle::io
