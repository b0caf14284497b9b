#include <algorithm>
#include <string_view>
#include <utility>

#include "paddle/io/model/dialect.h"
#include "paddle/io/model/paddle_program.pb.h"
#include "paddle/io/model/saved_program.h"
#include "platform/base/fingerprint.h"
#include "platform/errors.h"

namespace paddle::io {
namespace {

namespace saved = paddlet::saved;
using framework::Floats;
using framework::Ints;
using framework::Scalar;
using framework::Strings;
using Kind = saved::Attribute;

// PaddlePaddle insists on each attribute's width. It is 32 bits but for these.
bool IsWide(std::string_view type, std::string_view attr) {
  if (type == "set_value") return true;
  constexpr std::pair<std::string_view, std::string_view> kWide[] = {
      {"arg_max", "axis"},
      {"arg_min", "axis"},
      {"assign_value", "int64_values"},
      {"eye", "num_rows"},
      {"eye", "num_columns"},
      {"fill_constant", "shape"},
      {"histogram", "bins"},
      {"lookup_table_v2", "padding_idx"},
      {"nll_loss", "ignore_index"},
      {"reduce_all", "dim"},
      {"reduce_any", "dim"}};
  return std::ranges::count(kWide, std::pair(type, attr)) > 0;
}

// What is too large for 32 bits is a bound that means "to the end".
int32_t Narrow(int64_t number) {
  if (number == INT32_MIN) return INT32_MIN;
  return static_cast<int32_t>(
      std::clamp<int64_t>(number, -INT32_MAX, INT32_MAX));
}

struct ValueWriter {
  void operator()(bool value) const { Set(Kind::BOOL).set_bool_value(value); }
  void operator()(int64_t value) const {
    is_wide ? Set(Kind::LONG).set_long_value(value)
            : Set(Kind::INT).set_int_value(Narrow(value));
  }
  void operator()(double value) const {
    Set(Kind::FLOAT).set_float_value(static_cast<float>(value));
  }
  void operator()(const Scalar& value) const { (*this)(value.To<double>()); }
  void operator()(const std::string& value) const {
    Set(Kind::STRING).set_string_value(value);
  }
  void operator()(framework::DataType value) const {
    Set(Kind::INT).set_int_value(CodeOf(value));
  }
  void operator()(const framework::BlockIndex& value) const {
    Set(Kind::BLOCK).set_block(value.index);
  }
  void operator()(const framework::ConstantTensor& value) const {
    throw TypeError("a .pdmodel cannot hold the attribute ", ToString(value),
                    ", which is a tensor");
  }
  void operator()(const Ints& values) const {
    Set(is_wide ? Kind::LONGS : Kind::INTS);
    for (const int64_t value : values)
      is_wide ? to.add_longs(value) : to.add_ints(Narrow(value));
  }
  void operator()(const Floats& values) const {
    Set(Kind::FLOATS);
    for (const double value : values) to.add_floats(static_cast<float>(value));
  }
  void operator()(const Strings& values) const {
    Set(Kind::STRINGS).mutable_strings()->Assign(values.begin(), values.end());
  }

  saved::Attribute& Set(int kind) const {
    to.set_kind(kind);
    return to;
  }

  saved::Attribute& to;
  bool is_wide;
};

void WriteSlots(const framework::SlotMap& slots, auto& to) {
  for (const auto& [name, variables] : slots) {
    saved::Op::Slot& slot = *to.Add();
    slot.set_name(name);
    slot.mutable_variables()->Assign(variables.begin(), variables.end());
  }
}

void WriteOp(const SavedOp& op, saved::Block& block) {
  saved::Op& to = *block.add_ops();
  to.set_type(op.type);
  WriteSlots(op.inputs, *to.mutable_inputs());
  WriteSlots(op.outputs, *to.mutable_outputs());
  for (const auto& [name, value] : op.attrs) {
    saved::Attribute& attribute = *to.add_attributes();
    attribute.set_name(name);
    std::visit(ValueWriter{attribute, IsWide(op.type, name)}, value);
  }
  for (const auto& [name, variables] : op.variable_attrs) {
    saved::Attribute& attribute = *to.add_attributes();
    attribute.set_name(name);
    attribute.set_kind(variables.size() == 1 ? Kind::VARIABLE
                                             : Kind::VARIABLES);
    if (variables.size() == 1) {
      attribute.set_variable(variables[0]);
    } else {
      attribute.mutable_variables()->Assign(variables.begin(), variables.end());
    }
  }
}

saved::Variable& Declare(const std::string& name, int kind, bool persistable,
                         saved::Block& block) {
  saved::Variable& var = *block.add_variables();
  var.set_name(name);
  var.set_persistable(persistable);
  var.mutable_type()->set_kind(kind);
  return var;
}

// The only foreign variables that Export makes are those for a block's scopes.
void WriteVariable(const std::string& name, const SavedVar& var,
                   saved::Block& block) {
  if (!var.foreign_type.empty()) {
    Declare(name, kScopesCode, false, block);
    return;
  }
  saved::Variable& to = Declare(name, kDenseTensorCode, var.persistable, block);
  to.set_is_parameter(var.persistable);
  saved::TensorType& tensor =
      *to.mutable_type()->mutable_dense()->mutable_tensor();
  tensor.set_element(CodeOf(var.meta.dtype));
  tensor.mutable_sizes()->Assign(var.meta.dims.begin(), var.meta.dims.end());
}

// The list is a variable too, under a name that the program does not use.
void WriteEnds(const SavedProgram& program, const std::string& type,
               saved::Block& block) {
  const bool is_feed = type == "feed";
  std::string list = type;
  while (program.blocks[0].vars.contains(list)) list += '_';
  Declare(list, is_feed ? kFeedListCode : kFetchListCode, true, block);
  int64_t position = 0;
  for (const std::string& name : is_feed ? program.inputs : program.outputs) {
    WriteOp({{type,
              {{"X", {is_feed ? list : name}}},
              {{"Out", {is_feed ? name : list}}},
              {{"col", position++}}}},
            block);
  }
}

}  // namespace

std::string WriteProtobuf(const ProtobufFile& file) {
  const SavedProgram& program = file.program;
  saved::Program to;
  for (const SavedBlock& from : program.blocks) {
    saved::Block& block = *to.add_blocks();
    block.set_index(to.blocks_size() - 1);
    block.set_parent(from.parent);
    for (const auto& [name, var] : from.vars) WriteVariable(name, var, block);
    if (block.index() == 0) WriteEnds(program, "feed", block);
    for (const SavedOp& op : from.ops) WriteOp(op, block);
    if (block.index() == 0) WriteEnds(program, "fetch", block);
  }
  to.mutable_version()->set_number(program.release);
  // An empty table makes a newer PaddlePaddle bring the attributes up to date.
  to.set_op_versions("");
  to.set_paddlet_json(file.paddlet_json);
  if (to.ByteSizeLong() > INT32_MAX - 16)
    throw ValueError(
        "the program is too large for a .pdmodel, which holds 2 GiB");
  const std::string bytes = to.SerializeAsString();
  saved::Program seal;
  seal.set_paddlet_checksum(platform::Fingerprint(bytes));
  return bytes + seal.SerializeAsString();
}

}  // namespace paddle::io
