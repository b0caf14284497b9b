#include <ostream>
#include <set>

#include "framework/op/op_registry.h"
#include "paddle/cli/command.h"
#include "paddle/cli/table.h"
#include "paddle/io/attribute_json.h"
#include "paddle/io/json_text.h"

namespace paddle::cli {
namespace {

using framework::Arity;
using framework::AttrDef;
using framework::DataType;
using framework::OpDef;
using framework::SlotDef;
using framework::Strings;
using io::JsonListOf;
using io::JsonMember;
using io::JsonObject;
using io::JsonString;

constexpr auto kLinePerItem = io::JsonLayout::kLinePerItem;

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
      presence = "default " + io::ToPlainJson(*attr.default_value);
    }
    table.push_back(
        {attr.name, std::string(AttrTypeName(attr.type)), presence, attr.doc});
    if (!attr.choices.empty()) {
      table.push_back(
          {"", "", "", "One of " + JsonListOf(attr.choices, JsonString) + "."});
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

std::string SlotToJson(const SlotDef& slot) {
  return JsonObject({JsonMember("name", JsonString(slot.name)),
                     JsonMember("arity", JsonString(ArityName(slot.arity)))});
}

std::string AttrToJson(const AttrDef& attr) {
  Strings members = {JsonMember("name", JsonString(attr.name)),
                     JsonMember("type", JsonString(AttrTypeName(attr.type))),
                     JsonMember("required", io::ToPlainJson(attr.required))};
  if (attr.default_value) {
    members.push_back(
        JsonMember("default", io::ToPlainJson(*attr.default_value)));
  }
  if (!attr.choices.empty()) {
    members.push_back(
        JsonMember("choices", JsonListOf(attr.choices, JsonString)));
  }
  members.push_back(JsonMember("doc", JsonString(attr.doc)));
  return JsonObject(members);
}

std::string NamesToJson(const std::vector<framework::Spelling>& spellings) {
  return JsonListOf(spellings, [](const framework::Spelling& spelling) {
    return JsonString(spelling.name);
  });
}

std::string ApiToJson(const framework::ApiDef& api) {
  return JsonObject({JsonMember("name", JsonString(api.name)),
                     JsonMember("attrs", JsonListOf(api.attrs, JsonString)),
                     JsonMember("aliases", JsonListOf(api.aliases, JsonString)),
                     JsonMember("cpp_name", JsonString(api.cpp_name))});
}

// scripts/generate reads this.
std::string OpToJson(const OpDef* op) {
  const auto device_to_json = [](DeviceType device) {
    return JsonString(StrCat(device));
  };
  const bool is_elementwise =
      op->access() == framework::MemoryAccess::kElementwise;
  Strings members = {
      JsonMember("type", JsonString(op->type())),
      JsonMember("doc", JsonString(op->doc())),
      JsonMember("devices", JsonListOf(op->devices(), device_to_json)),
      JsonMember("gradient", JsonString(GradientName(*op))),
      JsonMember("precision", JsonString(PrecisionName(*op))),
      JsonMember("elementwise", io::ToPlainJson(is_elementwise)),
      JsonMember("composite", io::ToPlainJson(op->is_composite())),
      JsonMember("pir", NamesToJson(op->pir())),
      JsonMember("aliases", NamesToJson(op->aliases())),
      JsonMember("inputs", JsonListOf(op->inputs(), SlotToJson)),
      JsonMember("outputs", JsonListOf(op->outputs(), SlotToJson)),
      JsonMember("attrs", JsonListOf(op->attrs(), AttrToJson, kLinePerItem))};
  if (op->accuracy())
    members.push_back(JsonMember("ulps", StrCat(op->accuracy()->count)));
  if (op->api()) members.push_back(JsonMember("api", ApiToJson(*op->api())));
  return JsonObject(members, kLinePerItem);
}

void ListOps(const Arguments& arguments, std::ostream& out) {
  const auto& registry = framework::OpRegistry::Global();
  const bool wants_all = arguments.operands().empty();
  const std::vector<const OpDef*> ops =
      wants_all ? registry.All()
                : std::vector{&registry.Get(arguments.operands()[0])};
  if (arguments.flag("--json")) {
    out << JsonListOf(ops, OpToJson, kLinePerItem) << '\n';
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
