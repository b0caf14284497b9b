#include "paddle/io/model/exporter.h"

#include <array>
#include <deque>
#include <span>
#include <unordered_set>
#include <utility>

#include "framework/builder/program_builder.h"
#include "operators/common/traits.h"
#include "paddle/io/model/equivalents.h"
#include "paddle/io/model/export_rules.h"
#include "paddle/io/model/rule_table.h"
#include "platform/cpu/ieee_mode.h"

namespace paddle::io {
namespace {

using framework::AttributeMap;
using framework::DataType;
using framework::Graph;
using framework::Ints;
using framework::Node;
using framework::TensorMeta;
using framework::ValueId;

framework::SlotMap NamesBySlot(const Graph& graph,
                               const std::vector<framework::SlotDef>& defs,
                               const framework::SlotValues& values) {
  framework::SlotMap slots;
  for (size_t i = 0; i < defs.size(); ++i) {
    for (const ValueId id : values.slot(i))
      slots[defs[i].name].push_back(graph.names()[id]);
  }
  return slots;
}

void ReserveNames(const Graph& graph, NameMaker& names) {
  for (const std::string& name : graph.names()) names.Reserve(name);
  for (const Node& node : graph.nodes()) {
    if (node.block) ReserveNames(node.block->graph, names);
  }
}

const framework::Spelling* ExportedAlias(const framework::OpDef& def) {
  const auto found =
      std::ranges::find_if(def.aliases(), &framework::Spelling::is_exported);
  return found == def.aliases().end() ? nullptr : &*found;
}

// The reverse of Respell.
void Spell(SavedOp& op, const framework::Spelling& alias) {
  op.type = alias.name;
  for (const auto& [attr, value] : alias.implied) op.attrs.erase(attr);
  for (const auto& [to, from] : alias.renamed) Rename(op, from, to);
}

// PaddlePaddle lacks a plugin's op, but may have a composite's parts.
bool IsPluginsOwn(const framework::OpDef& def) {
  return def.type().find('.') != std::string::npos &&
         ExportedAlias(def) == nullptr;
}

bool HasTrait(const framework::OpDef& def, operators::ExportTrait trait) {
  const auto* own = def.trait<operators::ExportTrait>();
  return own != nullptr && *own == trait;
}

bool IsExportedInParts(const framework::OpDef& def) {
  return IsPluginsOwn(def) || HasTrait(def, operators::ExportTrait::kAsParts);
}

// `parts` writes each variable once.
std::deque<framework::OpDesc> OpsThatGive(const std::vector<Var>& results,
                                          const ProgramDesc& parts) {
  std::unordered_set<std::string> needed;
  for (const Var& result : results) needed.insert(result.name());
  std::deque<framework::OpDesc> ops;
  for (const framework::OpDesc& op :
       std::vector(parts.block().ops.rbegin(), parts.block().ops.rend())) {
    bool is_needed = false;
    for (const auto& [slot, names] : op.outputs) {
      for (const std::string& name : names) is_needed |= needed.contains(name);
    }
    if (!is_needed) continue;
    for (const auto& [slot, names] : op.inputs)
      needed.insert(names.begin(), names.end());
    ops.push_front(op);
  }
  return ops;
}

using Rewrite = std::vector<Var> (*)(Equivalent&);
constexpr std::array<Rewrite, 2> kRewrites = {InWiderTypes, WithSameAnswers};

class BlockExporter {
 public:
  BlockExporter(int block, SavedProgram& saved, NameMaker& names)
      : block_(block), saved_(saved), names_(names) {}

  // A block declares what it does not share with the op that runs it.
  void ExportBlock(Graph graph) {
    graph.ExpandComposites(
        [](const framework::OpDef& def) { return IsExportedInParts(def); });
    for (const std::string& name : graph.names()) names_.Reserve(name);
    for (const auto* ids : {&graph.inputs(), &graph.results()}) {
      for (const ValueId id : *ids) {
        if (block_ > 0) shared_.insert(graph.names()[id]);
      }
    }
    ExportOps(graph, kRewrites);
  }

 private:
  void ExportOps(const Graph& graph, std::span<const Rewrite> rewrites) {
    framework::ShapeSources sources;
    for (const Node& node : graph.nodes()) {
      if (IsPluginsOwn(*node.def))
        RefuseToExport(node.def->type(), "is a plugin's");
      if (HasTrait(*node.def, operators::ExportTrait::kRefused)) {
        RefuseToExport((node.part_of ? node.part_of : node.def)->type(),
                       node.def->is_random() ? "would draw other numbers there"
                                             : "has no equivalent there");
      }
      if (ExportEquivalent(graph, node, rewrites)) continue;
      for (const ValueId id : node.outputs.ids) {
        if (!shared_.contains(graph.names()[id]))
          saved_.blocks[block_].vars.try_emplace(graph.names()[id],
                                                 SavedVar{graph.metas()[id]});
      }
      Exportation exportation(graph, node, block_, saved_, names_);
      exportation.has_one_shape =
          std::ranges::all_of(node.inputs.ids, [&](ValueId id) {
            return sources.Find(graph, id) ==
                   sources.Find(graph, node.inputs.ids[0]);
          });
      if (node.block) {
        const auto inner = static_cast<int>(saved_.blocks.size());
        saved_.blocks.push_back({block_});
        exportation.op.attrs["sub_block"] = framework::BlockIndex{inner};
        BlockExporter(inner, saved_, names_).ExportBlock(node.block->graph);
      }
      exportation.Finish();
    }
  }

  // Returns false if the op can stay as it is.
  bool ExportEquivalent(const Graph& graph, const Node& node,
                        std::span<const Rewrite> rewrites) {
    for (; !rewrites.empty(); rewrites = rewrites.subspan(1)) {
      Equivalent equivalent(graph, node);
      const std::vector<Var> results = rewrites[0](equivalent);
      if (results.empty()) continue;
      ExportOps(Graph(InPlaceOf(graph, node, equivalent.program, results)),
                rewrites.subspan(1));
      return true;
    }
    return false;
  }

  // The ops that `results` need, under the names of the node's variables.
  ProgramDesc InPlaceOf(const Graph& graph, const Node& node,
                        const ProgramDesc& parts,
                        const std::vector<Var>& results) {
    ProgramDesc program;
    std::map<std::string, std::string> renamed;
    for (size_t i = 0; i < parts.inputs().size(); ++i) {
      const ValueId id = node.inputs.ids[i];
      const std::string& name = renamed[parts.inputs()[i]] = graph.names()[id];
      if (program.FindVar(name) == nullptr)
        program.AddInput(name, graph.metas()[id]);
    }
    for (framework::OpDesc op : OpsThatGive(results, parts)) {
      ForEachName(op, [&](std::string& name) {
        if (!renamed.contains(name)) renamed[name] = names_.Make("paddlet.tmp");
        name = renamed[name];
      });
      program.AppendOp(std::move(op));
    }
    for (size_t i = 0; i < results.size(); ++i) {
      const ValueId id = node.outputs.ids[i];
      program.AppendOp(
          framework::CopyOp(renamed.at(results[i].name()), graph.names()[id]));
    }
    return program;
  }

  const int block_;
  SavedProgram& saved_;
  NameMaker& names_;
  std::unordered_set<std::string> shared_;
};

}  // namespace

Exportation::Exportation(const Graph& graph, const Node& node, int block,
                         SavedProgram& saved, NameMaker& names)
    : op{{node.def->type(), NamesBySlot(graph, node.def->inputs(), node.inputs),
          NamesBySlot(graph, node.def->outputs(), node.outputs)}},
      def_(*node.def),
      block_(block),
      saved_(saved),
      names_(names),
      result_(graph.metas()[node.outputs.ids[0]]) {
  for (const ValueId id : node.inputs.ids)
    metas_[graph.names()[id]] = graph.metas()[id];
  op.attrs = AttrsOf(node);
}

void Exportation::Finish() {
  ApplyRules(*this);
  AvoidOneDnnFaults(*this, op, result_);
  AddSideOutputs();
  NameAttributeVariables();
  if (const framework::Spelling* alias = ExportedAlias(def_)) Spell(op, *alias);
  saved_.blocks[block_].ops.push_back(std::move(op));
}

TensorMeta Exportation::MetaOf(const std::string& variable) const {
  return metas_.at(variable);
}

std::string Exportation::Before(const std::string& type,
                                framework::SlotMap inputs, AttributeMap attrs,
                                const TensorMeta& meta) {
  std::string result = NewVariable({meta});
  SavedOp earlier = {
      {type, std::move(inputs), {{"Out", {result}}}, std::move(attrs)}};
  AvoidOneDnnFaults(*this, earlier, meta);
  saved_.blocks[block_].ops.push_back(std::move(earlier));
  return result;
}

std::string Exportation::Cast(const std::string& variable, DataType dtype) {
  const TensorMeta from = MetaOf(variable);
  if (from.dtype == dtype) return variable;
  return Before("cast", {{"X", {variable}}},
                {{"in_dtype", from.dtype}, {"out_dtype", dtype}},
                {dtype, from.dims});
}

std::string Exportation::Constant(const framework::Scalar& value,
                                  const TensorMeta& meta) {
  AttributeMap attrs = {{"dtype", meta.dtype},
                        {"shape", Ints(meta.dims.begin(), meta.dims.end())}};
  if (!FitsDouble(value, meta.dtype)) {
    attrs["int64_values"] = Ints(NumElements(meta.dims), value.To<int64_t>());
    return Before("assign_value", {}, std::move(attrs), meta);
  }
  attrs.merge(FillAttributes(value));
  return Before("fill_constant", {}, std::move(attrs), meta);
}

void Exportation::Then(const std::string& type, AttributeMap attrs,
                       const TensorMeta& between) {
  op.inputs = {
      {"X",
       {Before(op.type, std::move(op.inputs), std::move(op.attrs), between)}}};
  op.type = type;
  op.attrs = std::move(attrs);
}

std::string Exportation::NewVariable(const SavedVar& var) {
  std::string name = names_.Make("paddlet.tmp");
  saved_.blocks[block_].vars[name] = var;
  metas_[name] = var.meta;
  return name;
}

// PaddlePaddle wants a variable for each, though inference fills few of them.
void Exportation::AddSideOutputs() {
  if (op.type != def_.type()) return;
  for (const std::string& slot : def_.side_outputs()) {
    if (op.outputs.contains(slot)) continue;
    SavedVar var = {{result_.dtype, {framework::kUnknownSize}}};
    if (IsAmong(slot, {"Mask", "Reserve", "DropoutState"}))
      var.meta.dtype = DataType::kUInt8;
    if (slot == "MaxIndex") var.meta.dtype = DataType::kInt32;
    if (slot == "Argmax") var.meta.dtype = DataType::kInt64;
    if (BlockOf(op)) var.foreign_type = "scopes";
    op.outputs[slot] = {NewVariable(var)};
  }
}

void Exportation::NameAttributeVariables() {
  for (const framework::TensorAttrDef& tensor : def_.tensor_attrs()) {
    if (tensor.has_paddle_slot) continue;
    if (auto given = op.inputs.extract(tensor.slot)) {
      op.attrs.erase(tensor.attr);
      op.variable_attrs[tensor.attr] = std::move(given.mapped());
    }
  }
}

SavedProgram Export(const framework::ProgramDesc& program) {
  const platform::ScopedIeeeMode ieee;
  Graph graph(program);
  for (const std::string& name : program.outputs()) graph.Read(name, program);
  SavedProgram saved = {
      {{}}, program.inputs(), program.outputs(), Release(2, 6)};
  NameMaker names;
  for (const auto& [name, var] : program.block().vars) {
    saved.blocks[0].vars[name] = {var.meta, var.persistable};
    names.Reserve(name);
  }
  ReserveNames(graph, names);
  BlockExporter(0, saved, names).ExportBlock(std::move(graph));
  return saved;
}

}  // namespace paddle::io
