#include "paddle/io/model/translation.h"

#include <algorithm>
#include <utility>

#include "framework/op/op_registry.h"
#include "paddle/io/model/dialect.h"
#include "paddle/io/model/import_rules.h"
#include "paddle/io/model/rule_table.h"
#include "platform/base/text_internal.h"

namespace paddle::io {
namespace {

using framework::Attribute;
using framework::AttrType;
using framework::Floats;
using framework::Ints;
using framework::Strings;

// An attribute has no more numbers than this.
constexpr int64_t kMostNumbers = 2 * framework::kMaxRank;

const framework::OpDef* FindOp(const std::string& type) {
  return framework::OpRegistry::Global().Find(type);
}

bool Ignores(const framework::OpDef* def, const std::string& attr) {
  return def != nullptr && std::ranges::count(def->ignored_attrs(), attr) > 0;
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
void NormalizeLayout(Attribute& value, const Strings& choices) {
  auto* layout = std::get_if<std::string>(&value);
  if (layout == nullptr || choices.size() != 2 || !choices[0].starts_with("NC"))
    return;
  if (IsAmong(*layout, {"AnyLayout", "NC", "NCL", "NCW", "NCHW", "NCDHW"}))
    *layout = choices[0];
  if (IsAmong(*layout, {"NLC", "NWC", "NHWC", "NDHWC"})) *layout = choices[1];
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
  for (const char* slot : {"Out", "Output", "Y", "Loss"}) {
    const auto found = op.outputs.find(slot);
    if (result_.empty() && found != op.outputs.end())
      result_ = found->second[0];
  }
}

std::vector<SavedOp> Translation::Finish() {
  if (!op.is_respelled) {
    if (const auto alias = framework::OpRegistry::Global().FindAlias(op.type))
      Respell(op, alias->op->type(), *alias->spelling);
  }
  first_def_ = FindOp(op.type);
  for (const std::string& slot :
       first_def_ ? first_def_->side_outputs() : Strings())
    op.side_outputs.insert(op.outputs.extract(slot));
  NoteForeignTypes();
  try {
    if (!op.is_respelled) ApplyOldOpRules(*this);
    ResolveVariableAttrs();
    for (const auto apply :
         {ApplyArrayRules, CarryLod, ApplyComputedAttrRules,
          ApplyQuantisationRules, ApplyRandomRules, ApplyRules})
      apply(*this);
  } catch (const Error& error) {
    // It is an error only if the op is needed.
    Unsupported(StrCat("as it is used here: ", error.what()));
    op.attrs.clear();
  }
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
    Unsupported(StrCat("with ", attr, " = ", ToString(entry.mapped())));
}

void Translation::Unsupported(std::string_view what) {
  op.unsupported.push_back(StrCat(saved_type_, " ", what));
}

Program Translation::program() {
  return program_ ? *program_ : program_.emplace();
}

Var Translation::Declare(const std::string& variable,
                         const std::optional<TensorMeta>& meta) {
  const std::string name = StrCat("x", saved_names_.size());
  saved_names_[name] = variable;
  const auto [dtype, dims] = meta.value_or(TensorMeta{DataType::kFloat32, {}});
  return program().Input(name, dtype,
                         Dims::Filled(dims.rank(), framework::kUnknownSize));
}

Var Translation::Input(const std::string& slot) {
  const auto found = op.inputs.find(slot);
  if (found == op.inputs.end() || found->second.size() != 1)
    throw ValueError("expected one variable in the input slot ", slot);
  return Declare(found->second[0], Declared(slot));
}

Var Translation::TakeInput(const std::string& slot) {
  Var value = Input(slot);
  op.inputs.erase(slot);
  return value;
}

std::string Translation::Before(const Var& value) {
  MoveBuiltOps(before_);
  return saved_names_.at(value.name());
}

void Translation::SetInput(const std::string& slot, const Var& value) {
  const std::string name = Before(value);
  const Strings old = std::exchange(op.inputs[slot], {name});
  // It stands for the same rows, so it has the same LoD.
  if (!old.empty() && context_.lengths.contains(old[0]))
    context_.lengths[name] = context_.lengths[old[0]];
}

void Translation::Define(const std::string& variable, const Var& value) {
  const std::string source = Before(value);
  before_.push_back({{"assign", {{"X", {source}}}, {{"Out", {variable}}}}});
}

void Translation::Replace(const Var& value) {
  op.type = "assign";
  op.inputs.clear();
  op.outputs = {{"Out", {result_}}};
  SetInput("X", value);
}

void Translation::Then(std::string output,
                       platform::FunctionRef<Var(const Var&)> build) {
  const SavedVar* declared = Find(output);
  const std::string between = context_.names.Make(output + ".before");
  const Var result = build(Declare(
      between, declared ? std::optional(declared->meta) : std::nullopt));
  const auto redirect = [&](SavedOp& writer) {
    for (auto& [slot, names] : writer.outputs)
      std::ranges::replace(names, output, between);
  };
  redirect(op);
  std::ranges::for_each(after_, redirect);
  saved_names_[result.name()] = std::move(output);
  MoveBuiltOps(after_);
}

void Translation::MoveBuiltOps(std::vector<SavedOp>& to) {
  const std::vector<OpDesc>& built = program_->desc().block().ops;
  for (; ops_moved_ < built.size(); ++ops_moved_) {
    SavedOp& moved = to.emplace_back(SavedOp{built[ops_moved_]});
    ForEachName(moved, [&](std::string& name) {
      std::string& saved = saved_names_[name];
      if (saved.empty())
        saved = context_.names.Make(result_ + '.' + moved.type);
      name = saved;
    });
  }
}

// A value that will not convert is noted as unsupported, and a blank one
// returned.
Attribute Translation::Converted(const std::string& attr,
                                 const Attribute& value, AttrType type) {
  try {
    return ConvertAttribute(Loosened(value, type), type);
  } catch (const TypeError&) {
    Unsupported(
        StrCat("with ", platform::Escape(attr), " = ", ToString(value)));
  }
  const Attribute blanks[] = {
      false,
      int64_t{0},
      0.0,
      Scalar(),
      "",
      DataType{},
      Ints(),
      Floats(),
      Strings(),
      framework::BlockIndex(),
      framework::ConstantTensor{std::make_shared<Tensor>()}};
  return blanks[static_cast<size_t>(type)];
}

void Translation::ResolveVariableAttrs() {
  const framework::OpDef* def = FindOp(op.type);
  const std::vector<framework::TensorAttrDef> none;
  for (auto& [attr, names] : std::exchange(op.variable_attrs, {})) {
    if (std::optional<Attribute> value = Joined(names, context_)) {
      op.attrs[attr] = *std::move(value);
      continue;
    }
    op.attrs.erase(attr);
    // Under the attribute's name, the input is a rule's to take. Otherwise it
    // keeps its variables alive, and is refused by that name.
    std::string slot = attr;
    for (const framework::TensorAttrDef& tensor :
         def ? def->tensor_attrs() : none) {
      if (tensor.attr != attr) continue;
      slot = names.size() > 1 && !tensor.list_slot.empty() ? tensor.list_slot
                                                           : tensor.slot;
    }
    op.inputs[slot] = std::move(names);
  }
}

void Translation::FitToDefinition() {
  const framework::OpDef* def = FindOp(op.type);
  if (def == nullptr) {
    op.unsupported = {StrCat("the op ", saved_type_)};
    return;
  }
  for (const auto& [slot, names] : op.inputs) {
    if (!Named(def->inputs(), slot))
      Unsupported("with a tensor for " + platform::Escape(slot));
  }
  for (const auto& [slot, names] : op.outputs) {
    if (!Named(def->outputs(), slot))
      Unsupported("with the output " + platform::Escape(slot));
  }
  for (auto& [name, value] : std::exchange(op.attrs, {})) {
    const framework::AttrDef* attr = Named(def->attrs(), name);
    if (attr != nullptr) NormalizeLayout(value, attr->choices);
    if (attr != nullptr) value = Converted(name, value, attr->type);
    const bool is_known =
        attr == nullptr
            ? Ignores(def, name) || Ignores(first_def_, name) ||
                  IsForBackEnd(name, value)
            : attr->choices.empty() ||
                  std::ranges::count(attr->choices,
                                     std::get<std::string>(value)) > 0;
    // An unknown attribute is one thing to lack, whatever its values.
    if (!is_known && attr == nullptr)
      Unsupported("with the attribute " + platform::Escape(name));
    if (!is_known && attr != nullptr)
      Unsupported(StrCat("with ", name, " = ", ToString(value)));
    if (attr != nullptr && value != attr->default_value)
      op.attrs[name] = std::move(value);
  }
}

void Translation::NoteForeignTypes() {
  if (BlockOf(op)) return;  // Its block's ops will.
  ForEachName(op, [&](const std::string& name) {
    const SavedVar* var = context_.saved.Find(name, block_);
    if (var && !var->foreign_type.empty())
      op.unsupported.push_back("the type " + var->foreign_type);
  });
}

void Translation::NoteConstant() {
  if (!IsAmong(op.type, {"fill_constant", "assign_value"}) ||
      !op.inputs.empty() || !op.unsupported.empty() || !after_.empty() ||
      context_.writes[result_] != 1)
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
