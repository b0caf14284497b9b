#include <ostream>
#include <set>

#include "framework/op/op_registry.h"
#include "paddle/cli/command.h"
#include "paddle/cli/table.h"
#include "paddle/io/attribute_json.h"
#include "paddle/io/json_writer.h"

namespace paddle::cli {
namespace {

using framework::Arity;
using framework::AttrDef;
using framework::DataType;
using framework::OpDef;
using framework::SlotDef;
using io::Json;
using io::JsonListOf;

std::string ArityName(Arity arity) {
  if (arity == Arity::kOne) return "one";
  if (arity == Arity::kOptionalList) return "optional list";
  return arity == Arity::kOptional ? "optional" : "list";
}

// Empty if one kernel takes every dtype, and leaves refusals to inference.
std::set<DataType> KernelTypes(const OpDef& op, DeviceType device) {
  std::set<DataType> dtypes;
  for (const framework::KernelDef& kernel : op.kernels()) {
    if (kernel.device != device) continue;
    if (!kernel.dtype) return {};
    dtypes.insert(*kernel.dtype);
  }
  return dtypes;
}

std::string_view GradientName(const OpDef& op) {
  constexpr std::string_view kNames[] = {"none", "none", "zero", "yes"};
  return kNames[static_cast<size_t>(op.gradient())];
}

std::string_view PrecisionName(const OpDef& op) {
  constexpr std::string_view kNames[] = {"follows its inputs", "16 bits",
                                         "float32"};
  return kNames[static_cast<size_t>(op.precision())];
}

Table SlotTable(const std::vector<SlotDef>& slots) {
  Table table;
  for (const SlotDef& slot : slots) {
    table.push_back(
        {slot.name, slot.arity == Arity::kOne ? "" : ArityName(slot.arity)});
  }
  return table;
}

Table AttrTable(const std::vector<AttrDef>& attrs) {
  Table table;
  for (const AttrDef& attr : attrs) {
    std::string presence = attr.required ? "required" : "optional";
    if (attr.default_value) {
      presence = "default " + io::ToLine(io::ToPlainJson(*attr.default_value));
    }
    table.push_back(
        {attr.name, std::string(AttrTypeName(attr.type)), presence, attr.doc});
    if (!attr.choices.empty()) {
      table.push_back({"", "", "", "One of " + io::ToLine(attr.choices) + "."});
    }
  }
  return table;
}

void PrintOp(const OpDef& op, std::ostream& out) {
  out << op.type() << ": " << op.doc() << "\n\n";
  PrintSection("inputs", SlotTable(op.inputs()), out);
  PrintSection("outputs", SlotTable(op.outputs()), out);
  PrintSection("attributes", AttrTable(op.attrs()), out);
  PrintSection("training",
               {{"gradient", std::string(GradientName(op))},
                {"mixed precision", std::string(PrecisionName(op))}},
               out);
  Table devices;
  for (const DeviceType device : op.devices()) {
    devices.push_back({StrCat(device), Join(KernelTypes(op, device))});
  }
  PrintSection("devices", devices, out);
}

void PrintSummaries(const std::vector<const OpDef*>& ops, std::ostream& out) {
  Table table;
  for (const OpDef* op : ops) {
    table.push_back({op->type(), Join(op->devices(), ","), op->doc()});
  }
  PrintTable(table, out);
}

Json SlotToJson(const SlotDef& slot) {
  return {{"name", slot.name}, {"arity", ArityName(slot.arity)}};
}

Json AttrToJson(const AttrDef& attr) {
  Json json = {{"name", attr.name},
               {"type", AttrTypeName(attr.type)},
               {"required", attr.required}};
  if (attr.default_value)
    json["default"] = io::ToPlainJson(*attr.default_value);
  if (!attr.choices.empty()) json["choices"] = attr.choices;
  json["doc"] = attr.doc;
  return json;
}

Json ApiToJson(const framework::ApiDef& api) {
  return {{"name", api.name},
          {"attrs", api.attrs},
          {"aliases", api.aliases},
          {"cpp_name", api.cpp_name}};
}

// scripts/generate reads this.
Json OpToJson(const OpDef* op) {
  const auto name_of = [](const framework::Spelling& spelling) {
    return spelling.name;
  };
  Json json = {
      {"type", op->type()},
      {"doc", op->doc()},
      {"devices", JsonListOf(op->devices(), StrCat<DeviceType>)},
      {"gradient", GradientName(*op)},
      {"precision", PrecisionName(*op)},
      {"elementwise", op->access() == framework::MemoryAccess::kElementwise},
      {"composite", op->is_composite()},
      {"pir", JsonListOf(op->pir(), name_of)},
      {"aliases", JsonListOf(op->aliases(), name_of)},
      {"inputs", JsonListOf(op->inputs(), SlotToJson)},
      {"outputs", JsonListOf(op->outputs(), SlotToJson)},
      {"attrs", JsonListOf(op->attrs(), AttrToJson)}};
  if (op->accuracy()) json["ulps"] = op->accuracy()->count;
  if (op->api()) json["api"] = ApiToJson(*op->api());
  return json;
}

void ListOps(const Arguments& arguments, std::ostream& out) {
  const auto& registry = framework::OpRegistry::Global();
  const bool wants_all = arguments.operands().empty();
  const std::vector<const OpDef*> ops =
      wants_all ? registry.All()
                : std::vector{&registry.Get(arguments.operands()[0])};
  if (arguments.flag("--json")) {
    out << io::ToLines(JsonListOf(ops, OpToJson), {"/*", "/*/attrs"});
  } else if (wants_all) {
    PrintSummaries(ops, out);
  } else {
    PrintOp(*ops[0], out);
  }
}

}  // namespace

Command OpsCommand() {
  return {.name = "ops",
          .summary = "List the ops, or explain one.",
          .operands = "[TYPE]",
          .max_operands = 1,
          .flags = {{"--json", "", "Print a JSON list, with an object per op."},
                    kPluginFlag},
          .run = ListOps};
}

}  // namespace paddle::cli
