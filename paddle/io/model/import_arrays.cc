// PaddlePaddle changes a tensor array in place, and its reads find out what it
// holds in the run. Here each change makes a new value, and a read says.

#include <algorithm>
#include <utility>

#include "operators/symbols.h"
#include "paddle/io/model/import_rules.h"
#include "paddle/io/model/rule_table.h"

namespace paddle::io {
namespace {

using framework::Ints;
using framework::Strings;

AttributeMap EmptyArray() {
  return {{"shape", Ints{0, 0}}, {"dtype", DataType::kUInt8}};
}

bool IsArray(const Translation& t, const std::string& variable) {
  const SavedVar* var = t.Find(variable);
  return t.context().elements.contains(variable) ||
         (var != nullptr && var->element);
}

// What the array in X holds. An array's own declaration is often a default.
AttributeMap ElementAttrs(const Translation& t, const std::string& slot = "X") {
  const auto found = t.op.inputs.find(slot);
  if (found == t.op.inputs.end() || !IsArray(t, found->second[0]))
    throw ValueError("expected a tensor array in the input slot ", slot);
  const std::string& array = found->second[0];
  const auto written = t.context().elements.find(array);
  const TensorMeta element = written != t.context().elements.end()
                                 ? written->second
                                 : t.Find(array)->element.value();
  return {{"dtype", element.dtype}, {"rank", int64_t{element.dims.rank()}}};
}

Var Position(Translation& t, int64_t position) {
  return Full(t.program(), {}, position, DataType::kInt64);
}

void PopElement(Translation& t) {
  const int64_t index = t.Take<int64_t>("index").value_or(-1);
  const Var array = t.Input("X");
  for (const std::string& element : t.op.outputs["Element"]) {
    t.Define(element, array.Emit("read_from_array",
                                 {{"X", array}, {"I", Position(t, index)}},
                                 ElementAttrs(t)));
  }
  const Var front = array.Emit(
      "slice_array",
      {{"X", array}, {"Start", Position(t, 0)}, {"End", Position(t, index)}});
  if (index == -1 || index == INT64_MAX) return t.Replace(front);
  t.Replace(array.Emit("slice_array", {{"X", array},
                                       {"Start", Position(t, index + 1)},
                                       {"End", Position(t, INT64_MAX)},
                                       {"Front", front}}));
}

// The protobuf format slices an array with the op for tensors.
void SliceOfArray(Translation& t) {
  const auto bound = [&t](const std::string& attr, const std::string& slot) {
    for (const std::string& given : {slot + "List", slot}) {
      if (t.op.inputs.contains(given)) return t.Input(given);
    }
    const Ints listed = t.Take<Ints>(attr).value_or(Ints());
    return Position(t, listed.empty() ? 0 : listed[0]);
  };
  const Var array = t.Input("Input");
  const Var start = bound("starts", "StartsTensor");
  const Var end = bound("ends", "EndsTensor");
  t.op.attrs.clear();
  const Strings& out = t.op.outputs["Out"];
  t.Replace(!out.empty() && IsArray(t, out[0])
                ? array.Emit("slice_array",
                             {{"X", array}, {"Start", start}, {"End", end}})
                : array.Emit("read_from_array", {{"X", array}, {"I", start}},
                             ElementAttrs(t, "Input")));
}

// Writes say what an array holds, and copies pass that on.
void NoteElements(const SavedOp& op, int block, ImportContext& context) {
  const auto written = op.outputs.find("Out");
  if (written == op.outputs.end()) return;
  const SavedVar* result = context.saved.Find(written->second[0], block);
  if (result != nullptr && !result->element) return;
  for (const auto& [slot, names] : op.inputs) {
    if (slot != "X" && slot != "Input") continue;
    for (const std::string& name : names) {
      const SavedVar* var = context.saved.Find(name, block);
      const auto known = context.elements.find(name);
      if (op.type == "write_to_array" && var != nullptr) {
        context.elements.try_emplace(written->second[0], var->meta);
      } else if (known != context.elements.end() && !BlockOf(op) &&
                 IsAmong(op.type,
                         {"assign", "select_input", "slice", "slice_array"})) {
        context.elements.try_emplace(written->second[0],
                                     TensorMeta(known->second));
      }
    }
  }
}

}  // namespace

std::vector<SavedOp> StartArrays(int block, ImportContext& context) {
  // A copy may come before the block that writes to its source.
  for (int pass = 0; pass < 2 && block == 0; ++pass) {
    for (int i = 0; i < std::ssize(context.saved.blocks); ++i) {
      for (const SavedOp& op : context.saved.blocks[i].ops)
        NoteElements(op, i, context);
    }
  }
  std::vector<SavedOp> ops;
  for (const auto& [name, var] : context.saved.blocks[block].vars) {
    const bool is_inherited =
        block > 0 &&
        context.saved.Find(name, context.saved.blocks[block].parent);
    if (var.element && !is_inherited)
      ops.push_back({{"fill_constant", {}, {{"Out", {name}}}, EmptyArray()}});
  }
  return ops;
}

void ApplyArrayRules(Translation& t) {
  const std::string& type = t.op.type;
  if (type == "create_array") {
    t.op.type = "fill_constant";
    t.op.attrs = EmptyArray();
    return;
  }
  if (type == "write_to_array") {
    t.op.inputs["Array"] = t.op.outputs["Out"];
    return;
  }
  if (IsAmong(type, {"read_from_array", "tensor_array_to_tensor"})) {
    t.op.inputs.erase("X_W");
    t.op.attrs.merge(ElementAttrs(t));
    return;
  }
  if (BlockOf(t.op) || IsAmong(type, {"assign", "select_input", "slice_array"}))
    return;
  const bool reads_array =
      std::ranges::any_of(t.op.inputs, [&t](const auto& slot) {
        return std::ranges::any_of(slot.second, [&t](const std::string& name) {
          return IsArray(t, name);
        });
      });
  if (!reads_array) return;
  if (type == "array_pop") return PopElement(t);
  if (type == "slice") return SliceOfArray(t);
  if (!IsAmong(type, {"lod_array_length", "is_empty"}))
    return t.Unsupported("with a tensor array");
  const Var length = Reshape(operators::sym::Size(t.Input("X"), {0}), {1});
  t.Replace(type == "is_empty" ? length == 0 : length);
}

}  // namespace paddle::io
