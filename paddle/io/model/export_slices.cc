// Writes slices so that every release of PaddlePaddle takes the same elements.

#include <algorithm>
#include <utility>

#include "paddle/io/model/equivalents.h"
#include "paddle/io/model/export_rules.h"

namespace paddle::io {
namespace {

using framework::Ints;
using framework::Strings;
using framework::TensorMeta;

// Releases disagree on an end of -1 for a step backwards, so one that is known
// is put another way.
void SpellOutEnds(Exportation& e) {
  const bool ends_before_first = e.Take<bool>("ends_before_first").value();
  if (std::ranges::any_of(e.op.inputs, [](const auto& slot) {
        return slot.first.starts_with("Ends");
      }))
    return;
  const Ints& steps = std::get<Ints>(
      e.op.attrs[e.op.type == "set_value" ? "steps" : "strides"]);
  Ints& ends = std::get<Ints>(e.op.attrs["ends"]);
  Ints& starts = std::get<Ints>(e.op.attrs["starts"]);
  for (size_t i = 0; i < std::min({steps.size(), starts.size(), ends.size()});
       ++i) {
    if (steps[i] > 0 || ends[i] != -1) continue;
    ends[i] = ends_before_first ? -INT32_MAX : starts[i];
  }
}

// Releases disagree on the bounds of a step backwards. So this flips the input
// on those axes, which it returns, and makes the op go forwards.
Ints GoForwards(Exportation& e, const char* steps_attr) {
  const bool has_paddles_ends =
      e.op.attrs.at("ends_before_first") == framework::Attribute(true) &&
      (e.op.inputs.contains("EndsTensor") ||
       e.op.inputs.contains("EndsTensorList"));
  SpellOutEnds(e);
  const Ints& axes = std::get<Ints>(e.op.attrs["axes"]);
  Ints& steps = std::get<Ints>(e.op.attrs[steps_attr]);
  const bool has_known_steps =
      std::ranges::none_of(e.op.inputs, [](const auto& slot) {
        return slot.first.starts_with("Strides") ||
               slot.first.starts_with("Steps");
      });
  if (has_paddles_ends || !has_known_steps) return {};
  Ints flipped;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i] > 0) continue;
    flipped.push_back(axes[i]);
    steps[i] = -std::max<int64_t>(steps[i], -INT32_MAX);
    for (const auto& [attr, slot] :
         {std::pair<const char*, std::string>("starts", "StartsTensor"),
          {"ends", "EndsTensor"}}) {
      if (auto whole = e.op.inputs.extract(slot))
        e.op.inputs[slot + "List"] = OneNumberEach(e, whole.mapped());
      const auto list = e.op.inputs.find(slot + "List");
      if (list == e.op.inputs.end()) {
        int64_t& bound = std::get<Ints>(e.op.attrs[attr])[i];
        bound = ~bound;
      } else if (list->second.size() == steps.size()) {
        std::string& bound = list->second[i];
        bound = e.Before("bitwise_not", {{"X", {bound}}}, {}, e.MetaOf(bound));
      } else {
        RefuseToExport(e.op.type,
                       "goes backwards, by bounds of an unknown count");
      }
    }
  }
  if (!flipped.empty()) {
    e.op.inputs["Input"] = {e.Before("flip", {{"X", e.op.inputs["Input"]}},
                                     {{"axis", flipped}}, e.Input("Input"))};
  }
  return flipped;
}

// The index -1 is a slice from there to 0, which PaddlePaddle takes for empty.
void EndAfterTheLastElement(Exportation& e) {
  const auto list = [&e](const char* attr) -> Ints& {
    return std::get<Ints>(e.op.attrs[attr]);
  };
  for (size_t i = 0; i < list("axes").size(); ++i) {
    if (std::ranges::count(list("decrease_axis"), list("axes")[i]) == 0)
      continue;
    const auto ends = e.op.inputs.find("EndsTensorList");
    if (ends == e.op.inputs.end()) {
      if (i < list("ends").size() && list("ends")[i] == 0)
        list("ends")[i] = INT32_MAX;
    } else if (i < ends->second.size()) {
      std::string& end = ends->second[i];
      const TensorMeta meta = {
          e.MetaOf(end).dtype,
          framework::Dims::Filled(e.MetaOf(end).dims.rank(), 1)};
      const std::string is_zero =
          e.Before("equal", {{"X", {end}}, {"Y", {e.Constant(0, meta)}}}, {},
                   {framework::DataType::kBool, meta.dims});
      end = e.Before("where",
                     {{"Condition", {is_zero}},
                      {"X", {e.Constant(INT32_MAX, meta)}},
                      {"Y", {end}}},
                     {}, meta);
    }
  }
}

}  // namespace

Strings OneNumberEach(Exportation& e, const Strings& vectors) {
  Strings numbers;
  for (const std::string& name : vectors) {
    const TensorMeta meta = e.MetaOf(name);
    const int64_t count = NumElements(meta.dims);
    if (count <= 1) numbers.push_back(name);
    for (int64_t i = 0; i < count && count > 1; ++i) {
      numbers.push_back(e.Before(
          "slice", {{"Input", {name}}},
          {{"axes", Ints{0}}, {"starts", Ints{i}}, {"ends", Ints{i + 1}}},
          {meta.dtype, {1}}));
    }
  }
  return numbers;
}

void ExportSetValue(Exportation& e) {
  const Ints flipped = GoForwards(e, "steps");
  e.op.attrs["dtype"] = e.result().dtype;
  if (!flipped.empty()) e.Then("flip", {{"axis", flipped}}, e.result());
}

void ExportSlice(Exportation& e) {
  const bool is_strided = e.op.type == "strided_slice";
  if (is_strided) GoForwards(e, "strides");
  if (is_strided) EndAfterTheLastElement(e);
  const bool is_fixed = e.op.inputs.size() == 1;
  e.op.attrs["infer_flags"] =
      Ints(std::get<Ints>(e.op.attrs["axes"]).size(), is_fixed ? 1 : -1);
  // There it would keep one axis.
  if (is_strided && e.result().dims.rank() == 0)
    e.Then("reshape2", {{"shape", Ints()}}, {e.result().dtype, {1}});
}

}  // namespace paddle::io
