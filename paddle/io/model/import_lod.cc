// PaddlePaddle's tensors carry their sequences' offsets, as LoD, from op to op.
// Here that is traced once, and the ops that need it get it as an input. Only
// the innermost level is kept.

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "operators/common/traits.h"
#include "operators/symbols.h"
#include "paddle/io/model.h"
#include "paddle/io/model/import_rules.h"
#include "paddle/io/model/rule_table.h"

namespace paddle::io {
namespace {

using framework::Ints;
using framework::Strings;
using operators::LodTrait;

const LodTrait* LodTraitOf(const std::string& type) {
  const auto& registry = framework::OpRegistry::Global();
  const auto alias = registry.FindAlias(type);
  const framework::OpDef* def = alias ? alias->op : registry.Find(type);
  return def ? def->trait<LodTrait>() : nullptr;
}

// Those of the slot's variables that have LoD.
Strings LengthsIn(const Translation& t, const std::string& slot) {
  Strings found;
  const auto given = t.op.inputs.find(slot);
  for (const std::string& name :
       given == t.op.inputs.end() ? Strings() : given->second) {
    const auto known = t.context().lengths.find(name);
    if (known != t.context().lengths.end()) found.push_back(known->second);
  }
  return found;
}

// With no `lengths`, the outputs have no LoD.
void GiveOutputs(Translation& t, const Strings& lengths) {
  for (const auto& [slot, names] : t.op.outputs) {
    for (const std::string& name : names) {
      if (lengths.empty()) {
        t.context().lengths.erase(name);
      } else {
        t.context().lengths[name] = lengths[0];
      }
    }
  }
}

void ConnectLengths(Translation& t, const LodTrait& lod) {
  for (const auto& [data, slot] : lod.inputs) {
    Strings lengths = LengthsIn(t, data);
    if (!lengths.empty()) t.op.inputs.try_emplace(slot, std::move(lengths));
  }
  GiveOutputs(t, {});
  const auto& outputs =
      framework::OpRegistry::Global().Get(t.op.type).outputs();
  for (const auto& [data, slot] : lod.outputs) {
    if (!t.op.outputs.contains(data)) continue;
    const Strings names = t.op.outputs[data];
    const bool is_made =
        std::ranges::count(outputs, slot, &framework::SlotDef::name) > 0;
    if (!is_made && !t.op.inputs.contains(slot)) continue;
    Strings& lengths = (is_made ? t.op.outputs : t.op.inputs)[slot];
    for (size_t i = 0; i < names.size(); ++i) {
      if (i == lengths.size())
        lengths.push_back(t.context().names.Make(names[i] + ".lengths"));
      t.context().lengths[names[i]] = lengths[i];
    }
  }
}

// The new LoD is Y's, or Y's elements, or the attribute.
void ResetLod(Translation& t) {
  const Ints listed = t.Take<Ints>("target_lod").value_or(Ints());
  t.op.attrs.erase("append");
  Strings lengths = LengthsIn(t, "Y");
  const Var x = t.Input("X");
  const SavedVar* y =
      t.op.inputs.contains("Y") ? t.Find(t.op.inputs["Y"][0]) : nullptr;
  if (lengths.empty() && !(y && (y->has_lod || IsFloat(y->meta.dtype)))) {
    const Var offsets =
        y ? t.Input("Y")
          : Constant(t.program(), Tensor::Of({std::ssize(listed)}, listed));
    lengths = {
        t.Before(x.Emit("sequence_lengths", {{"X", x}, {"Offsets", offsets}}))};
  }
  t.Replace(x);
  GiveOutputs(t, lengths);
}

// Which inputs an op without the trait takes its outputs' LoD from.
Strings SourceSlots(const SavedOp& op) {
  if (op.type.starts_with("reduce_") ||
      IsAmong(op.type, {"shape", "size", "accuracy"}))
    return {};
  if (op.type != "box_coder") return {"Ids", "X", "Input", "Logits", "Y"};
  const auto axis = op.attrs.find("axis");
  const bool by_prior = axis != op.attrs.end() &&
                        axis->second == framework::Attribute(int64_t{1});
  return {by_prior ? "PriorBox" : "TargetBox"};
}

void TraceLod(Translation& t) {
  if (t.op.type == "lod_reset") return ResetLod(t);
  if (const LodTrait* lod = LodTraitOf(t.op.type))
    return ConnectLengths(t, *lod);
  // The batch that this op copies is the number of sequences.
  if (t.op.type == "fill_constant_batch_size_like") {
    const Strings lengths = LengthsIn(t, "Input");
    const int64_t axis = t.Take<int64_t>("input_dim_idx").value_or(0);
    t.op.attrs["input_dim_idx"] = axis;
    if (!lengths.empty() && axis == 0) t.op.inputs["Input"] = lengths;
    return GiveOutputs(t, {});
  }
  if (t.op.type == "select_input") {
    const Strings choices = LengthsIn(t, "X");
    if (choices.size() < t.op.inputs["X"].size()) return GiveOutputs(t, {});
    const Strings chosen = {t.context().names.Make("lengths")};
    t.After({{"select_input",
              {{"X", choices}, {"Mask", t.op.inputs["Mask"]}},
              {{"Out", chosen}}}});
    return GiveOutputs(t, chosen);
  }
  Strings lengths;
  for (const std::string& slot : SourceSlots(t.op)) {
    if (lengths.empty()) lengths = LengthsIn(t, slot);
  }
  GiveOutputs(t, lengths);
}

// Old files may declare no LoD on an input, though an op cannot do without it.
std::set<std::string> InputsThatNeedLod(const SavedProgram& saved) {
  std::map<std::string, std::string>
      origins;  // The input whose LoD a variable would have.
  for (const std::string& name : saved.inputs) origins[name] = name;
  std::set<std::string> needing;
  for (const SavedOp& op : saved.blocks[0].ops) {
    const auto origin_of = [&](const std::string& slot) {
      const auto given = op.inputs.find(slot);
      return given == op.inputs.end() || given->second.empty()
                 ? ""
                 : origins[given->second[0]];
    };
    const LodTrait* lod = LodTraitOf(op.type);
    std::string origin;
    for (const std::string& slot : lod ? Strings() : SourceSlots(op)) {
      if (origin.empty()) origin = origin_of(slot);
    }
    const bool is_padded =
        op.inputs.contains("Length") || op.inputs.contains("InputLength");
    if (lod && !lod->has_paddle_slots && !lod->inputs.empty() && !is_padded)
      needing.insert(
          origin_of(op.type == "sequence_expand" ? "Y" : lod->inputs[0].data));
    for (const auto& [slot, names] : op.outputs) {
      for (const std::string& name : names) origins[name] = origin;
    }
  }
  return needing;
}

}  // namespace

std::vector<SavedOp> StartLod(ImportContext& context) {
  for (const SavedBlock& block : context.saved.blocks) {
    context.tracks_lod |= std::ranges::any_of(block.ops, [](const SavedOp& op) {
      return op.type == "lod_reset" || LodTraitOf(op.type) != nullptr;
    });
  }
  if (!context.tracks_lod) return {};
  const std::set<std::string> needing = InputsThatNeedLod(context.saved);
  std::vector<SavedOp> ops;
  for (const std::string& name : context.saved.inputs) {
    const SavedVar* var = context.saved.Find(name, 0);
    if (var == nullptr || !(var->has_lod || needing.contains(name))) continue;
    const std::string offsets = context.names.Make(LodOf(name));
    const std::string& lengths = context.lengths[name] =
        context.names.Make(name + ".lengths");
    // WithLod makes this an input.
    ops.push_back({{"fill_constant",
                    {},
                    {{"Out", {offsets}}},
                    {{"shape", Ints{0}}, {"dtype", DataType::kInt64}}}});
    ops.push_back({{"sequence_lengths",
                    {{"X", {name}}, {"Offsets", {offsets}}},
                    {{"Out", {lengths}}}}});
  }
  return ops;
}

void CarryLod(Translation& t) {
  ImportContext& context = t.context();
  if (!context.tracks_lod || BlockOf(t.op)) return;
  const framework::SlotMap outputs = t.op.outputs;
  TraceLod(t);
  if (context.saved.blocks.size() == 1) return;
  // A loop or a branch may write a variable again, so each has lengths of its
  // own.
  for (const auto& [slot, names] : outputs) {
    for (const std::string& name : names) {
      const auto found = context.lengths.find(name);
      if (found == context.lengths.end()) continue;
      std::string& own = context.own_lengths[name];
      if (own.empty()) own = context.names.Make(name + ".lengths");
      t.After({{"cast",
                {{"X", {std::exchange(found->second, own)}}},
                {{"Out", {own}}},
                {{"out_dtype", DataType::kInt64}}}});
    }
  }
}

void FinishLod(SavedProgram& saved, ImportContext& context) {
  for (const std::string& name : saved.outputs) {
    const auto found = context.lengths.extract(name);
    if (!found || std::ranges::count(saved.inputs, name) > 0) continue;
    const std::string ends = context.names.Make(name + ".ends");
    const std::string& offsets =
        saved.kept.emplace_back(context.names.Make(LodOf(name)));
    std::vector<SavedOp>& ops = saved.blocks[0].ops;
    ops.push_back({{"cumsum",
                    {{"X", {found.mapped()}}},
                    {{"Out", {ends}}},
                    {{"flatten", true}}}});
    ops.push_back({{"pad",
                    {{"X", {ends}}},
                    {{"Out", {offsets}}},
                    {{"paddings", Ints{1, 0}}}}});
  }
}

}  // namespace paddle::io

namespace paddle {

Model WithLod(Model model) {
  framework::ProgramDesc& program = model.program;
  std::set<std::string> wanted;
  for (const std::string& name : program.inputs())
    wanted.insert(io::LodOf(name));
  std::set<std::string> fed;
  std::set<std::string> made;
  for (framework::OpDesc& op : program.TakeOps()) {
    const auto out = op.outputs.find("Out");
    const std::string name =
        out == op.outputs.end() || out->second.empty() ? "" : out->second[0];
    const bool is_default = op.type == "fill_constant" && wanted.contains(name);
    (is_default ? fed : made).insert(name);
    if (!is_default) program.AppendOp(std::move(op));
  }
  for (const std::string& name : framework::Strings(program.inputs())) {
    if (fed.contains(io::LodOf(name)))
      program.AddInput(io::LodOf(name), {framework::DataType::kInt64,
                                         {framework::kUnknownSize}});
  }
  for (const std::string& name : framework::Strings(program.outputs())) {
    if (made.contains(io::LodOf(name)) &&
        std::ranges::count(program.outputs(), io::LodOf(name)) == 0)
      program.AddOutput(io::LodOf(name));
  }
  return model;
}

}  // namespace paddle
