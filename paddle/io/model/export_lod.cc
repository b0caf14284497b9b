#include <string>

#include "operators/common/traits.h"
#include "paddle/io/model/equivalents.h"
#include "paddle/io/model/export_rules.h"

namespace paddle::io {
namespace {

using framework::Ints;

TensorMeta Counts() { return {DataType::kInt32, {framework::kUnknownSize}}; }

// The lengths of one sequence that has all the rows.
std::string RowCount(Exportation& e, const std::string& data) {
  const std::string shape =
      e.Before("shape", {{"Input", {data}}}, {},
               {DataType::kInt32, {e.MetaOf(data).dims.rank()}});
  return e.Before("slice", {{"Input", {shape}}},
                  {{"axes", Ints{0}},
                   {"starts", Ints{0}},
                   {"ends", Ints{1}},
                   {"infer_flags", Ints{1}},
                   {"decrease_axis", Ints()}},
                  Counts());
}

std::string WithOffsets(Exportation& e, const std::string& data,
                        const std::string& lengths) {
  const std::string ends =
      e.Before("cumsum", {{"X", {lengths}}},
               {{"axis", int64_t{-1}}, {"flatten", true}}, Counts());
  const std::string offsets = e.Before(
      "concat", {{"X", {e.Constant(0, {DataType::kInt32, {1}}), ends}}},
      {{"axis", int64_t{0}}}, Counts());
  return e.Before("lod_reset", {{"X", {data}}, {"Y", {offsets}}},
                  {{"target_lod", Ints()}, {"append", false}}, e.MetaOf(data));
}

}  // namespace

void ExportLod(Exportation& e) {
  const auto* lod = e.def().trait<operators::LodTrait>();
  if (lod == nullptr) return;
  if (e.op.outputs.contains("OutLengths"))
    RefuseToExport(e.op.type, "gives its sequences' lengths");
  const framework::SlotMap inputs = e.op.inputs;
  for (const auto& link : lod->inputs) e.op.inputs.erase(link.lengths);
  if (inputs.contains("InputLength"))
    return;  // LoD would hide that they are padded.
  for (const auto& [data, slot] : lod->inputs) {
    const bool is_given = inputs.contains(slot);
    if (!inputs.contains(data) ||
        (!is_given && e.op.type == "sequence_expand" && data == "X"))
      continue;
    for (size_t i = 0; std::string & name : e.op.inputs.at(data)) {
      const std::string lengths =
          is_given ? e.Cast(inputs.at(slot).at(i++), DataType::kInt32)
                   : RowCount(e, name);
      if (lod->has_paddle_slots) {
        e.op.inputs[slot].push_back(lengths);
      } else {
        name = WithOffsets(e, name, lengths);
      }
    }
  }
}

}  // namespace paddle::io
