#include "paddle/io/program_json_reader.h"

#include <utility>

#include "paddle/io/attribute_json.h"
#include "paddle/io/file_format.h"
#include "paddle/io/input_file.h"
#include "paddle/io/json_document.h"
#include "paddle/io/program_json.h"
#include "platform/errors.h"

namespace paddle {
namespace {

using framework::OpDesc;
using framework::ProgramDesc;
using framework::SlotMap;
using framework::TensorMeta;
using io::JsonValue;

// A section that is left out is empty.
std::vector<JsonValue::Member> MembersAt(JsonValue object, std::string_view key,
                                         std::string_view expected) {
  const std::optional<JsonValue> section = object.Find(key);
  if (!section) return {};
  return section->AsObject(expected);
}

std::vector<JsonValue> ItemsAt(JsonValue object, std::string_view key,
                               std::string_view expected) {
  const std::optional<JsonValue> section = object.Find(key);
  if (!section) return {};
  return section->AsList(expected);
}

std::string ReadName(JsonValue json) {
  constexpr std::string_view kExpected = "a variable's name";
  const std::string_view name = json.AsString(kExpected);
  if (name.empty()) json.Refuse(kExpected);
  return std::string(name);
}

TensorMeta ReadMeta(JsonValue declaration) {
  constexpr std::string_view kSize =
      "a size of 0 or more, or -1 for one known at run time";
  const JsonValue dtype = declaration.Get("dtype");
  const std::string_view dtype_name =
      dtype.AsString(R"(a dtype's name, such as "float32")");
  TensorMeta meta;
  meta.dtype =
      dtype.Blame([&] { return framework::ParseDataType(dtype_name); });
  for (const JsonValue item :
       declaration.Get("shape").AsList("a list of sizes, such as [-1, 3]")) {
    const int64_t size = item.AsInt(kSize);
    if (size < framework::kUnknownSize) item.Refuse(kSize);
    item.Blame([&] { meta.dims.push_back(size); });
  }
  return meta;
}

constexpr std::string_view kDeclarations = "an object of variables by name";
constexpr std::string_view kDeclaration =
    R"(a declaration, such as {"dtype": "float32", "shape": [-1, 3]})";

bool IsSet(JsonValue declaration, std::string_view flag) {
  const std::optional<JsonValue> json = declaration.Find(flag);
  return json && json->AsBool();
}

void ReadInputs(JsonValue root, ProgramDesc& program) {
  for (const auto& [key, json] : MembersAt(root, "inputs", kDeclarations)) {
    json.RequireObject(kDeclaration,
                       {"dtype", "shape", "shape_is_hint", "stop_gradient"});
    program.AddInput(ReadName(key), ReadMeta(json),
                     IsSet(json, "shape_is_hint"));
    program.SetStopGradient(ReadName(key), IsSet(json, "stop_gradient"));
  }
}

void ReadVars(JsonValue body, int block, ProgramDesc& program) {
  for (const auto& [key, json] : MembersAt(body, "vars", kDeclarations)) {
    json.RequireObject(kDeclaration,
                       {"dtype", "shape", "persistable", "stop_gradient"});
    const framework::VarDesc var = {
        .name = ReadName(key),
        .meta = ReadMeta(json),
        .persistable = IsSet(json, "persistable"),
        .stop_gradient = IsSet(json, "stop_gradient")};
    key.Blame([&] { program.DeclareVar(var, block); });
  }
}

std::string ReadOperand(JsonValue json) {
  if (json.scalar()) {
    json.Refuse(
        "a variable's name. A scalar is an attribute: for a binary op, leave "
        R"(the slot out and give "scalar_x" or "scalar_y" in "attrs")");
  }
  return ReadName(json);
}

SlotMap ReadSlots(JsonValue op, std::string_view key,
                  std::string (*read_name)(JsonValue)) {
  SlotMap slots;
  for (const auto& [slot, json] : MembersAt(
           op, key, R"(an object of variables by slot, such as {"X": "x"})")) {
    std::vector<std::string>& names = slots[std::string(slot.AsString())];
    for (const JsonValue name :
         json.is_list() ? json.AsList("a list") : std::vector{json}) {
      names.push_back(read_name(name));
    }
  }
  return slots;
}

OpDesc ReadOp(JsonValue json) {
  json.RequireObject(R"(an op: an object with a "type")",
                     {"type", "inputs", "outputs", "attrs"});
  OpDesc op;
  op.type = json.Get("type").AsString(R"(an op's type, such as "eye")");
  op.inputs = ReadSlots(json, "inputs", ReadOperand);
  op.outputs = ReadSlots(json, "outputs", ReadName);
  for (const auto& [name, value] :
       MembersAt(json, "attrs", "an object of attributes by name")) {
    op.attrs.emplace(name.AsString(), io::ReadAttribute(value));
  }
  return op;
}

void ReadBody(JsonValue body, int block, ProgramDesc& program) {
  ReadVars(body, block, program);
  for (const JsonValue json : body.Get("ops").AsList("a list of ops")) {
    OpDesc op = ReadOp(json);
    json.Blame([&] { program.AppendOp(std::move(op), block); });
  }
}

void ReadBlock(JsonValue json, ProgramDesc& program) {
  json.RequireObject(R"(a block: an object with a "parent" and "ops")",
                     {"parent", "vars", "ops"});
  const JsonValue parent = json.Get("parent");
  const int index = parent.AsIndex("the index of an earlier block");
  ReadBody(json, parent.Blame([&] { return program.AppendBlock(index); }),
           program);
}

void RequireKnownVersion(JsonValue root) {
  constexpr std::string_view kExpected = "a version number, such as 1";
  const std::optional<JsonValue> json = root.Find("version");
  if (!json) return;
  const int64_t version = json->AsInt(kExpected);
  if (version < 1) json->Refuse(kExpected);
  if (version > kProgramJsonVersion) {
    throw ValueError(json->position(), ": the program is version ", version,
                     ", and Paddlet " PADDLET_VERSION " reads up to version ",
                     kProgramJsonVersion, "; use a newer Paddlet");
  }
}

}  // namespace

ProgramDesc io::ReadProgram(JsonValue root) {
  // First, since a newer version may well have keys that this one lacks.
  if (root.is_object()) RequireKnownVersion(root);
  root.RequireObject(
      R"(a program: an object with "inputs", "ops" and "outputs")",
      {"version", "inputs", "vars", "ops", "blocks", "outputs"});

  ProgramDesc program;
  ReadInputs(root, program);
  ReadBody(root, 0, program);
  for (const JsonValue block : ItemsAt(root, "blocks", "a list of blocks")) {
    ReadBlock(block, program);
  }
  for (const JsonValue name : ItemsAt(root, "outputs", "a list of names")) {
    program.AddOutput(ReadName(name));
  }
  return program;
}

ProgramDesc ParseProgram(std::string_view text) {
  return io::ReadProgram(io::JsonDocument(text).root());
}

ProgramDesc LoadProgram(const std::filesystem::path& path) {
  try {
    io::InputFile file(path);
    io::RefuseOtherFormats(file);
    return ParseProgram(file.ReadAll(io::kMaxJsonBytes));
  } catch (Error& error) {
    error.AddContext("cannot read " + Quote(path.native()));
    throw;
  }
}

}  // namespace paddle
