// Gives each variable and op a line, so that programs diff well.

#include <string>
#include <unordered_set>

#include "paddle/io/attribute_json.h"
#include "paddle/io/json_text.h"
#include "paddle/io/program_json.h"
#include "platform/files/atomic_file.h"

namespace paddle {
namespace {

using framework::BlockDesc;
using framework::OpDesc;
using framework::ProgramDesc;
using framework::Strings;
using framework::VarDesc;
using io::JsonListOf;
using io::JsonMember;
using io::JsonObject;
using io::JsonString;

constexpr auto kLinePerItem = io::JsonLayout::kLinePerItem;

std::string Declaration(const VarDesc& var) {
  const auto size_to_json = [](int64_t size) { return std::to_string(size); };
  Strings members = {
      JsonMember("dtype", JsonString(DataTypeName(var.meta.dtype))),
      JsonMember("shape", JsonListOf(var.meta.dims, size_to_json))};
  if (var.persistable) members.push_back(JsonMember("persistable", "true"));
  if (var.shape_is_hint) members.push_back(JsonMember("shape_is_hint", "true"));
  if (var.stop_gradient) members.push_back(JsonMember("stop_gradient", "true"));
  return JsonMember(var.name, JsonObject(members));
}

std::string SlotToJson(const Strings& names) {
  return names.size() == 1 ? JsonString(names[0])
                           : JsonListOf(names, JsonString);
}

std::string OpToJson(const OpDesc& op) {
  Strings members = {JsonMember("type", JsonString(op.type))};
  const auto add_section = [&members](std::string_view key, const auto& map,
                                      const auto& to_json) {
    Strings entries;
    entries.reserve(map.size());
    for (const auto& [name, value] : map) {
      entries.push_back(JsonMember(name, to_json(value)));
    }
    if (!map.empty()) members.push_back(JsonMember(key, JsonObject(entries)));
  };
  add_section("inputs", op.inputs, SlotToJson);
  add_section("outputs", op.outputs, SlotToJson);
  add_section("attrs", op.attrs, io::ToExactJson);
  return JsonObject(members);
}

// Adds "vars", without those that "inputs" declares, and "ops".
void AddBody(const BlockDesc& block, const Strings& inputs, Strings& members) {
  const std::unordered_set<std::string_view> skip(inputs.begin(), inputs.end());
  Strings vars;
  for (const auto& [name, var] : block.vars) {
    if (!skip.contains(name)) vars.push_back(Declaration(var));
  }
  if (!vars.empty()) {
    members.push_back(JsonMember("vars", JsonObject(vars, kLinePerItem)));
  }
  members.push_back(
      JsonMember("ops", JsonListOf(block.ops, OpToJson, kLinePerItem)));
}

std::string BlockToJson(const BlockDesc& block) {
  Strings members = {JsonMember("parent", std::to_string(block.parent))};
  AddBody(block, {}, members);
  return JsonObject(members, kLinePerItem);
}

}  // namespace

std::string ToJson(const ProgramDesc& program) {
  Strings inputs;
  for (const std::string& name : program.inputs()) {
    inputs.push_back(Declaration(*program.FindVar(name)));
  }
  Strings members = {JsonMember("version", std::to_string(kProgramJsonVersion)),
                     JsonMember("inputs", JsonObject(inputs, kLinePerItem))};
  AddBody(program.block(), program.inputs(), members);
  const auto inner_blocks = std::span(program.blocks()).subspan(1);
  if (!inner_blocks.empty()) {
    members.push_back(JsonMember(
        "blocks", JsonListOf(inner_blocks, BlockToJson, kLinePerItem)));
  }
  members.push_back(
      JsonMember("outputs", JsonListOf(program.outputs(), JsonString)));
  return JsonObject(members, kLinePerItem) + '\n';
}

void SaveProgram(const std::filesystem::path& path,
                 const ProgramDesc& program) {
  const std::string text = ToJson(program);
  platform::AtomicFile file(path);
  file.Write(text);
  file.Commit();
}

}  // namespace paddle
