#include "paddle/io/model/equivalents.h"

#include <algorithm>

#include "operators/symbols.h"
#include "paddle/io/model/rule_table.h"

namespace paddle::io {
namespace {

bool TakesBools(const Equivalent& op) {
  return op.type().starts_with("logical_") ||
         op.type().starts_with("bitwise_") ||
         IsAmong(op.type(), {"reduce_all", "reduce_any", "fill_constant"}) ||
         op.def().access() == framework::MemoryAccess::kView;
}

DataType Wider(DataType dtype, bool takes_bools) {
  using enum DataType;
  if (IsHalf(dtype)) return kFloat32;
  return SizeOf(dtype) >= 4 || (dtype == kBool && takes_bools) ? dtype : kInt32;
}

}  // namespace

Equivalent::Equivalent(const framework::Graph& graph,
                       const framework::Node& node)
    : def_(*node.def) {
  for (size_t i = 0; i < def_.inputs().size(); ++i) {
    for (const framework::ValueId id : node.inputs.slot(i)) {
      const auto& [dtype, dims] = graph.metas()[id];
      inputs.emplace_back(
          def_.inputs()[i].name,
          program.Input(StrCat("x", inputs.size()), dtype, dims));
    }
  }
  attrs = AttrsOf(node);
  for (size_t i = 0; i < def_.outputs().size(); ++i) {
    if (!node.outputs.slot(i).empty())
      output_slots.push_back(def_.outputs()[i].name);
  }
  for (const framework::ValueId id : node.outputs.ids)
    result_types.push_back(graph.metas()[id].dtype);
}

bool Equivalent::Has(std::string_view slot) const {
  return std::ranges::count(inputs, slot, &VarSlots::value_type::first) > 0;
}

Var Equivalent::In(std::string_view slot) const {
  return std::ranges::find(inputs, slot, &VarSlots::value_type::first)->second;
}

std::vector<Var> Equivalent::Append() {
  std::vector<Var> results;
  for (const std::vector<Var>& slot :
       program.AppendOp(type(), inputs, attrs, output_slots))
    results.insert(results.end(), slot.begin(), slot.end());
  return results;
}

void Equivalent::Refuse(std::string_view why) const {
  RefuseToExport(type(), why);
}

void RefuseToExport(const std::string& type, std::string_view why) {
  throw ValueError(
      "PaddlePaddle could not give this model's answers, since the op ",
      platform::Escape(type), " ", why,
      "; save it under a name that ends in .json");
}

std::vector<Var> InWiderTypes(Equivalent& op) {
  using enum DataType;
  std::vector<DataType> types = op.result_types;
  for (const auto& [slot, x] : op.inputs) types.push_back(x.dtype());
  for (const DataType dtype : types) {
    if (dtype == kUInt16 || dtype == kUInt32 || dtype == kUInt64)
      op.Refuse(StrCat("has the type ", dtype, ", which PaddlePaddle lacks"));
  }
  if (IsAmong(op.type(), {"cast", "assign", "assign_value"}) ||
      op.def().access() == framework::MemoryAccess::kDynamic)
    return {};

  const bool takes_bools = TakesBools(op);
  const auto half = std::ranges::find_if(types, framework::IsHalf);
  const bool rounds_to_half =
      half != types.end() && std::ranges::count(types, kFloat32) +
                                     std::ranges::count(types, kFloat64) ==
                                 0;
  bool is_changed = false;
  for (auto& [slot, x] : op.inputs) {
    const bool is_mask =
        IsAmong(slot, {"Condition", "Keep", "Mask", "Indices"});
    const DataType wider = Wider(x.dtype(), takes_bools || is_mask);
    is_changed |= wider != x.dtype();
    x = operators::sym::Cast(x, wider);
  }
  for (auto& [name, value] : op.attrs) {
    if (auto* dtype = std::get_if<DataType>(&value)) {
      is_changed |= Wider(*dtype, takes_bools) != *dtype;
      *dtype = Wider(*dtype, takes_bools);
    } else if (auto* number = std::get_if<Scalar>(&value)) {
      const bool is_element = IsAmong(name, {"value", "pad_value"});
      if (!is_element && !rounds_to_half) continue;
      *number =
          VisitDataType(is_element ? op.result_type() : *half,
                        [&]<typename T>() { return Scalar(number->To<T>()); });
    }
  }
  if (!is_changed) return {};
  std::vector<Var> results = op.Append();
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = operators::sym::Cast(results[i], op.result_types[i]);
  return results;
}

}  // namespace paddle::io
