// Gives each variable and op a line, so that programs diff well.

#include <functional>
#include <string>
#include <unordered_set>
#include <utility>

#include "paddle/io/attribute_json.h"
#include "paddle/io/constants.h"
#include "paddle/io/json_writer.h"
#include "paddle/io/program_json.h"
#include "platform/files/atomic_file.h"

namespace paddle {
namespace {

using framework::BlockDesc;
using framework::OpDesc;
using framework::ProgramDesc;
using framework::Strings;
using framework::VarDesc;
using io::Json;
using io::JsonListOf;
using io::JsonObjectBuilder;

Json VarToJson(const VarDesc& var) {
  JsonObjectBuilder json;
  json.Add("dtype", DataTypeName(var.meta.dtype));
  json.Add("shape", JsonListOf(var.meta.dims, std::identity()));
  if (var.persistable) json.Add("persistable", true);
  if (var.shape_is_hint) json.Add("shape_is_hint", true);
  if (var.stop_gradient) json.Add("stop_gradient", true);
  return std::move(json).Build();
}

Json SlotToJson(const Strings& names) {
  return names.size() == 1 ? Json(names[0]) : Json(names);
}

Json OpToJson(const OpDesc& given) {
  const OpDesc op = io::WithElementsListed(given);
  JsonObjectBuilder json;
  json.Add("type", op.type);
  const auto add_section = [&json](const char* key, const auto& map,
                                   const auto& to_json) {
    JsonObjectBuilder section;
    for (const auto& [name, value] : map) section.Add(name, to_json(value));
    if (!map.empty()) json.Add(key, std::move(section).Build());
  };
  add_section("inputs", op.inputs, SlotToJson);
  add_section("outputs", op.outputs, SlotToJson);
  add_section("attrs", op.attrs, io::ToExactJson);
  return std::move(json).Build();
}

// Adds "vars", without those that "inputs" declares, and "ops".
void AddBody(const BlockDesc& block, const Strings& inputs,
             JsonObjectBuilder& json) {
  const std::unordered_set<std::string_view> skip(inputs.begin(), inputs.end());
  JsonObjectBuilder declared;
  for (const auto& [name, var] : block.vars) {
    if (!skip.contains(name)) declared.Add(name, VarToJson(var));
  }
  if (Json vars = std::move(declared).Build(); !vars.empty()) {
    json.Add("vars", std::move(vars));
  }
  json.Add("ops", JsonListOf(block.ops, OpToJson));
}

Json BlockToJson(const BlockDesc& block) {
  JsonObjectBuilder json;
  json.Add("parent", block.parent);
  AddBody(block, {}, json);
  return std::move(json).Build();
}

}  // namespace

std::string ToJson(const ProgramDesc& program) {
  JsonObjectBuilder inputs;
  for (const std::string& name : program.inputs()) {
    inputs.Add(name, VarToJson(*program.FindVar(name)));
  }
  JsonObjectBuilder json;
  json.Add("version", kProgramJsonVersion);
  json.Add("inputs", std::move(inputs).Build());
  AddBody(program.block(), program.inputs(), json);
  const auto inner_blocks = std::span(program.blocks()).subspan(1);
  if (!inner_blocks.empty()) {
    json.Add("blocks", JsonListOf(inner_blocks, BlockToJson));
  }
  json.Add("outputs", program.outputs());
  return io::ToLines(std::move(json).Build(),
                     {"/inputs", "/vars", "/ops", "/blocks", "/blocks/*",
                      "/blocks/*/vars", "/blocks/*/ops"});
}

void SaveProgram(const std::filesystem::path& path,
                 const ProgramDesc& program) {
  const std::string text = ToJson(program);
  platform::AtomicFile file(path);
  file.Write(text);
  file.Commit();
}

}  // namespace paddle
