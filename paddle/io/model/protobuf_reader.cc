#include <algorithm>
#include <climits>
#include <map>
#include <utility>

#include "paddle/io/model/dialect.h"
#include "paddle/io/model/paddle_program.pb.h"
#include "paddle/io/model/rule_table.h"
#include "paddle/io/model/saved_program.h"
#include "platform/base/fingerprint.h"
#include "platform/base/text_internal.h"
#include "platform/errors.h"

namespace paddle::io {
namespace {

namespace saved = paddlet::saved;
using framework::Attribute;
using framework::Floats;
using framework::Ints;
using framework::Scalar;
using framework::Strings;

template <typename List>
List ListOf(const auto& repeated) {
  return List(repeated.begin(), repeated.end());
}

std::optional<Scalar> ReadScalar(const saved::Scalar& scalar) {
  if (scalar.has_bool_value()) return scalar.bool_value();
  if (scalar.has_long_value()) return scalar.long_value();
  if (scalar.has_double_value()) return scalar.double_value();
  return std::nullopt;
}

std::optional<Attribute> ReadScalars(const saved::Attribute& attribute) {
  Ints ints;
  Floats floats;
  for (const saved::Scalar& given : attribute.scalars()) {
    const std::optional<Scalar> scalar = ReadScalar(given);
    if (!scalar) return std::nullopt;
    if (!given.has_double_value()) ints.push_back(scalar->To<int64_t>());
    floats.push_back(scalar->To<double>());
  }
  return ints.size() == floats.size() ? Attribute(ints) : floats;
}

// Nothing, for a kind of value that Paddlet does not have.
std::optional<Attribute> ReadValue(const saved::Attribute& attribute) {
  using Kind = saved::Attribute;
  switch (attribute.kind()) {
    case Kind::INT:
      return int64_t{attribute.int_value()};
    case Kind::LONG:
      return int64_t{attribute.long_value()};
    case Kind::FLOAT:
      return double{attribute.float_value()};
    case Kind::DOUBLE:
      return attribute.double_value();
    case Kind::BOOL:
      return attribute.bool_value();
    case Kind::STRING:
      return attribute.string_value();
    case Kind::INTS:
      return ListOf<Ints>(attribute.ints());
    case Kind::LONGS:
      return ListOf<Ints>(attribute.longs());
    case Kind::BOOLS:
      return ListOf<Ints>(attribute.bools());
    case Kind::FLOATS:
      return ListOf<Floats>(attribute.floats());
    case Kind::DOUBLES:
      return ListOf<Floats>(attribute.doubles());
    case Kind::STRINGS:
      return ListOf<Strings>(attribute.strings());
    case Kind::BLOCK:
      return framework::BlockIndex{attribute.block()};
    case Kind::SCALAR:
      return ReadScalar(attribute.scalar());
    case Kind::SCALARS:
      return ReadScalars(attribute);
    default:
      return std::nullopt;
  }
}

framework::SlotMap ReadSlots(const auto& slots) {
  framework::SlotMap result;
  for (const saved::Op::Slot& slot : slots) {
    if (!slot.variables().empty())
      result[slot.name()] = ListOf<Strings>(slot.variables());
  }
  return result;
}

SavedOp ReadOp(const saved::Op& given) {
  SavedOp op = {
      {given.type(), ReadSlots(given.inputs()), ReadSlots(given.outputs())}};
  for (const saved::Attribute& attribute : given.attributes()) {
    const std::string& name = attribute.name();
    // Most of a file is the exporter's tracebacks, under such a name.
    if (name.starts_with("op_")) continue;
    if (attribute.kind() == saved::Attribute::VARIABLE) {
      op.variable_attrs[name] = {attribute.variable()};
    } else if (attribute.kind() == saved::Attribute::VARIABLES) {
      op.variable_attrs[name] = ListOf<Strings>(attribute.variables());
    } else if (std::optional<Attribute> value = ReadValue(attribute)) {
      op.attrs[name] = *std::move(value);
    } else {
      op.unsupported.push_back(StrCat("the kind of value in ",
                                      platform::Escape(op.type),
                                      "'s attribute ", Quote(name)));
    }
  }
  return op;
}

SavedVar ReadVariable(const saved::Variable& given) {
  SavedVar var = {.persistable = given.persistable()};
  const int kind = given.type().kind();
  const bool is_array = kind == kTensorArrayCode;
  const auto& dense = is_array ? given.type().array() : given.type().dense();
  const std::optional<framework::DataType> dtype =
      TypeWithCode(dense.tensor().element());
  const bool has_tensors = kind == kDenseTensorCode || is_array;
  if (!has_tensors || !dtype) {
    var.foreign_type =
        ForeignTypeName(has_tensors ? dense.tensor().element() : kind);
    return var;
  }
  var.meta.dtype = *dtype;
  var.has_lod = dense.lod_level() > 0;
  for (const int64_t size : dense.tensor().sizes())
    var.meta.dims.push_back(std::max(size, framework::kUnknownSize));
  return is_array ? ArrayOf(var) : var;
}

// Feeds and fetches come in any order, and say their positions.
Strings TakeEnds(std::vector<SavedOp>& ops, const std::string& type,
                 framework::SlotMap framework::OpDesc::* side,
                 const char* slot) {
  std::map<int64_t, std::string> by_position;
  for (SavedOp& op : ops) {
    if (op.type != type) continue;
    const Strings& names = (op.*side)[slot];
    const auto* position = std::get_if<int64_t>(&op.attrs["col"]);
    if (names.size() != 1 || !position ||
        !by_position.emplace(*position, names[0]).second)
      throw ValueError("a ", type,
                       " op lacks a variable, or a position of its own");
  }
  std::erase_if(ops, [&type](const SavedOp& op) { return op.type == type; });
  Strings names;
  for (const auto& [position, name] : by_position) names.push_back(name);
  return names;
}

SavedBlock ReadBlock(const saved::Block& given, int index) {
  SavedBlock block = {.parent = index == 0 ? -1 : given.parent()};
  if (given.index() != index ||
      (index > 0 && (block.parent < 0 || block.parent >= index))) {
    throw ValueError("block ", index, " has the index ", given.index(),
                     " and the parent ", given.parent(),
                     "; the file is corrupt");
  }
  for (const saved::Variable& var : given.variables()) {
    const int kind = var.type().kind();
    if (kind != kFeedListCode && kind != kFetchListCode && kind != kRawCode)
      block.vars[var.name()] = ReadVariable(var);
  }
  for (const saved::Op& op : given.ops()) block.ops.push_back(ReadOp(op));
  return block;
}

// A build from source, or one before 1.6, says 0. Then a table of op versions
// shows 2.0 or later, and a 0-D result 2.5 or later.
int64_t ReleaseOf(const saved::Program& given, const SavedProgram& program) {
  if (given.version().number() > 0) return given.version().number();
  if (!given.has_op_versions()) return Release(1, 0);
  for (const SavedOp& op : program.blocks[0].ops) {
    const auto found = op.outputs.find("Out");
    const SavedVar* var =
        found == op.outputs.end() ? nullptr : program.Find(found->second[0], 0);
    if (IsAmong(op.type,
                {"fill_constant", "slice", "reduce_sum", "reduce_mean"}) &&
        var && var->foreign_type.empty() && var->meta.dims.rank() == 0)
      return Release(2, 5);
  }
  return Release(2, 0);
}

bool ChecksumHolds(const saved::Program& program, std::string_view bytes) {
  constexpr size_t kFieldBytes = 10;
  return program.has_paddlet_checksum() &&
         program.paddlet_checksum() ==
             platform::Fingerprint(bytes.substr(0, bytes.size() - kFieldBytes));
}

}  // namespace

std::optional<ProtobufFile> ReadProtobuf(std::string_view bytes) {
  saved::Program given;
  if (bytes.size() > INT_MAX ||
      !given.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
      given.blocks().empty())
    return std::nullopt;
  ProtobufFile file;
  if (ChecksumHolds(given, bytes)) file.paddlet_json = given.paddlet_json();
  SavedProgram& program = file.program;
  for (int i = 0; i < given.blocks_size(); ++i)
    program.blocks.push_back(ReadBlock(given.blocks(i), i));
  std::vector<SavedOp>& ops = program.blocks[0].ops;
  program.inputs = TakeEnds(ops, "feed", &SavedOp::outputs, "Out");
  program.outputs = TakeEnds(ops, "fetch", &SavedOp::inputs, "X");
  program.release = ReleaseOf(given, program);
  return file;
}

}  // namespace paddle::io
