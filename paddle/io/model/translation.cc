#include "paddle/io/model/translation.h"

#include <algorithm>
#include <utility>

#include "framework/op/op_registry.h"
#include "paddle/io/model/dialect.h"
#include "platform/base/text_internal.h"

namespace paddle::io {
namespace {

using framework::Attribute;
using framework::AttrType;
using framework::DataType;
using framework::Floats;
using framework::Ints;
using framework::Scalar;
using framework::Strings;
using framework::TensorMeta;

// An attribute has no more numbers than this.
constexpr int64_t kMostNumbers = 2 * framework::kMaxRank;

const framework::OpDef* FindOp(const std::string& type) {
  return framework::OpRegistry::Global().Find(type);
}

template <typename Def>
const Def* Named(const std::vector<Def>& defs, const std::string& name) {
  const auto found = std::ranges::find(defs, name, &Def::name);
  return found == defs.end() ? nullptr : &*found;
}

// Files differ in whether they store a list or a number, a bool or an integer,
// a type's name or its code.
Attribute Loosened(const Attribute& value, AttrType type) {
  const bool wants_list = type == AttrType::kInts || type == AttrType::kFloats;
  return std::visit(
      [&]<typename T>(const T& given) -> Attribute {
        if constexpr (platform::OneOf<T, Ints, Floats>) {
          if (!wants_list && given.size() == 1) return Loosened(given[0], type);
        } else if constexpr (platform::OneOf<T, bool, int64_t, double,
                                             Scalar>) {
          const Scalar number = given;
          if (type == AttrType::kBool) return number.To<bool>();
          if (type == AttrType::kDataType) {
            const auto code = number.To<int64_t>();
            if (const std::optional<DataType> dtype = TypeWithCode(code))
              return *dtype;
          }
          if (wants_list && number.kind() == framework::TypeKind::kFloat)
            return Floats{number.To<double>()};
          if (wants_list) return Ints{number.To<int64_t>()};
        }
        return given;
      },
      value);
}

// Older files say AnyLayout, and each rank has its own name for both layouts.
void NormalizeLayout(Attribute& value) {
  auto* layout = std::get_if<std::string>(&value);
  if (layout == nullptr) return;
  if (IsAmong(*layout, "AnyLayout NC NCL NCW NCDHW")) *layout = "NCHW";
  if (IsAmong(*layout, "NLC NWC NDHWC")) *layout = "NHWC";
}

// The constants' numbers end to end, if all the variables are constants.
std::optional<Attribute> Joined(const Strings& names,
                                const ImportContext& context) {
  Ints ints;
  Floats floats;
  for (const std::string& name : names) {
    const auto found = context.constants.find(name);
    if (found == context.constants.end()) return std::nullopt;
    if (const auto* more = std::get_if<Ints>(&found->second)) {
      ints.insert(ints.end(), more->begin(), more->end());
      floats.insert(floats.end(), more->begin(), more->end());
    } else {
      std::ranges::copy(std::get<Floats>(found->second),
                        std::back_inserter(floats));
    }
  }
  return ints.size() == floats.size() ? Attribute(ints) : floats;
}

}  // namespace

ImportContext::ImportContext(const SavedProgram& saved) : saved(saved) {
  for (const std::string& name : saved.inputs) ++writes[name];
  for (const SavedBlock& block : saved.blocks) {
    for (const auto& [name, var] : block.vars) {
      names.Reserve(name);
      if (var.persistable) ++writes[name];
    }
    for (const SavedOp& op : block.ops) {
      for (const auto& [slot, variables] : op.outputs) {
        for (const std::string& name : variables) ++writes[name];
      }
    }
  }
  for (const auto& [name, count] : writes) names.Reserve(name);
}

Translation::Translation(SavedOp given, int block, ImportContext& context)
    : op(std::move(given)),
      saved_type_(platform::Escape(op.type)),
      block_(block),
      context_(context) {
  for (const char* slot : {"Out", "Output", "Y"}) {
    const auto found = op.outputs.find(slot);
    if (result_.empty() && found != op.outputs.end())
      result_ = found->second[0];
  }
}

std::vector<SavedOp> Translation::Finish() {
  Respell(*this);
  for (const std::string& slot : platform::Split(SideOutputsOf(op.type), ' '))
    op.side_outputs.insert(op.outputs.extract(slot));
  NoteForeignTypes();
  ResolveVariableAttrs();
  ApplyRules(*this);
  FitToDefinition();
  NoteConstant();
  std::vector<SavedOp> ops = std::move(before_);
  ops.push_back(std::move(op));
  std::ranges::move(after_, std::back_inserter(ops));
  return ops;
}

std::optional<TensorMeta> Translation::Declared(
    std::string_view input_slot) const {
  const auto found = op.inputs.find(input_slot);
  const SavedVar* var = found == op.inputs.end()
                            ? nullptr
                            : context_.saved.Find(found->second[0], block_);
  return var && var->foreign_type.empty() ? std::optional(var->meta)
                                          : std::nullopt;
}

std::optional<TensorMeta> Translation::DeclaredResult() const {
  const SavedVar* var = context_.saved.Find(result_, block_);
  return var && var->foreign_type.empty() ? std::optional(var->meta)
                                          : std::nullopt;
}

void Translation::Expect(const std::string& attr, const Attribute& value) {
  const auto entry = op.attrs.extract(attr);
  if (entry && Converted(attr, entry.mapped(), TypeOf(value)) != value)
    Lack(StrCat("with ", attr, " = ", ToString(entry.mapped())));
}

void Translation::Lack(std::string_view what) {
  op.lacks.push_back(StrCat(saved_type_, " ", what));
}

void Translation::RenameAttr(const std::string& from, const std::string& to) {
  if (auto entry = op.attrs.extract(from))
    op.attrs[to] = std::move(entry.mapped());
  if (auto entry = op.variable_attrs.extract(from))
    op.variable_attrs[to] = std::move(entry.mapped());
}

void Translation::RenameInput(const std::string& from, const std::string& to) {
  if (auto entry = op.inputs.extract(from))
    op.inputs[to] = std::move(entry.mapped());
}

void Translation::CastInput(const std::string& slot, DataType dtype) {
  const std::optional<TensorMeta> declared = Declared(slot);
  if (op.inputs.contains(slot) && (!declared || declared->dtype != dtype))
    op.inputs[slot] =
        Before("cast", {{"X", op.inputs[slot]}}, {{"out_dtype", dtype}});
}

Strings Translation::Before(const std::string& type, framework::SlotMap inputs,
                            framework::AttributeMap attrs) {
  Strings result = {context_.names.Make(result_ + '.' + type)};
  before_.push_back(
      {{type, std::move(inputs), {{"Out", result}}, std::move(attrs)}});
  return result;
}

void Translation::After(const std::string& type,
                        framework::AttributeMap attrs) {
  const std::string between = context_.names.Make(result_ + ".before_" + type);
  for (auto& [slot, names] : (after_.empty() ? op : after_.back()).outputs)
    std::ranges::replace(names, result_, between);
  after_.push_back(
      {{type, {{"X", {between}}}, {{"Out", {result_}}}, std::move(attrs)}});
}

// A value that will not convert is noted as lacking, and a blank one returned.
Attribute Translation::Converted(const std::string& attr,
                                 const Attribute& value, AttrType type) {
  try {
    return ConvertAttribute(Loosened(value, type), type);
  } catch (const TypeError&) {
    Lack(StrCat("with ", platform::Escape(attr), " = ", ToString(value)));
  }
  const Attribute blanks[] = {
      false,      int64_t{0}, 0.0,      Scalar(),  "",
      DataType{}, Ints(),     Floats(), Strings(), framework::BlockIndex()};
  return blanks[static_cast<size_t>(type)];
}

void Translation::ResolveVariableAttrs() {
  for (auto& [attr, names] : std::exchange(op.variable_attrs, {})) {
    if (std::optional<Attribute> value = Joined(names, context_)) {
      op.attrs[attr] = *std::move(value);
      continue;
    }
    const auto ways = TensorAttributes();
    const auto way = std::ranges::find_if(
        ways, [&, &attr = attr](const TensorAttribute& row) {
          return row.attr == attr && IsAmong(op.type, row.types);
        });
    op.attrs.erase(attr);
    if (way == ways.end()) {
      // As an input it keeps its variables alive, and is refused by name.
      op.inputs[attr] = std::move(names);
    } else {
      const bool is_list = names.size() > 1 && !way->list_slot.empty();
      op.inputs[std::string(is_list ? way->list_slot : way->tensor_slot)] =
          std::move(names);
    }
  }
}

void Translation::FitToDefinition() {
  const framework::OpDef* def = FindOp(op.type);
  if (def == nullptr) {
    op.lacks = {StrCat("the op ", saved_type_)};
    return;
  }
  for (const auto& [slot, names] : op.inputs) {
    if (!Named(def->inputs(), slot))
      Lack("with a tensor for " + platform::Escape(slot));
  }
  for (const auto& [slot, names] : op.outputs) {
    if (!Named(def->outputs(), slot))
      Lack("with the output " + platform::Escape(slot));
  }
  for (auto& [name, value] : std::exchange(op.attrs, {})) {
    const framework::AttrDef* attr = Named(def->attrs(), name);
    if (attr != nullptr && std::ranges::count(attr->choices, "NCHW") > 0)
      NormalizeLayout(value);
    if (attr != nullptr) value = Converted(name, value, attr->type);
    const bool is_known =
        attr == nullptr
            ? IsInert(name, value)
            : attr->choices.empty() ||
                  std::ranges::count(attr->choices,
                                     std::get<std::string>(value)) > 0;
    if (!is_known)
      Lack(StrCat("with ", platform::Escape(name), " = ", ToString(value)));
    if (attr != nullptr && value != attr->default_value)
      op.attrs[name] = std::move(value);
  }
}

void Translation::NoteForeignTypes() {
  if (BlockOf(op)) return;  // Its block's ops will.
  for (const framework::SlotMap* slots : {&op.inputs, &op.outputs}) {
    for (const auto& [slot, names] : *slots) {
      for (const std::string& name : names) {
        const SavedVar* var = context_.saved.Find(name, block_);
        if (var && !var->foreign_type.empty())
          op.lacks.push_back("the type " + var->foreign_type);
      }
    }
  }
}

void Translation::NoteConstant() {
  if (!IsAmong(op.type, "fill_constant assign_value") || !op.inputs.empty() ||
      !op.lacks.empty() || !after_.empty() || context_.writes[result_] != 1)
    return;
  const auto attr = [this]<typename T>(const char* name, const T& by_default) {
    const auto found = op.attrs.find(name);
    return found == op.attrs.end() ? by_default : std::get<T>(found->second);
  };
  const DataType dtype = attr("dtype", DataType::kFloat32);
  Ints ints = attr("int64_values", Ints());
  Floats floats = attr("fp64_values", Floats());
  if (op.type == "fill_constant") {
    const Ints shape = attr("shape", Ints());
    const int64_t count = shape.empty() ? 1 : shape[0];
    if (shape.size() > 1 || count < 0 || count > kMostNumbers) return;
    ints.assign(count, attr("value", Scalar()).To<int64_t>());
    floats.assign(count, attr("value", Scalar()).To<double>());
  }
  if (dtype == DataType::kFloat32) {
    for (double& number : floats) number = static_cast<float>(number);
  }
  if (std::ssize(ints) <= kMostNumbers && std::ssize(floats) <= kMostNumbers &&
      SizeOf(dtype) >= 4)
    context_.constants[result_] = IsFloat(dtype) ? Attribute(floats) : ints;
}

}  // namespace paddle::io
