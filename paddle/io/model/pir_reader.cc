// PaddlePaddle 3's JSON numbers its values and assigns each once. Here they
// become variables, lists of tensors become lists of names, and regions become
// blocks that overwrite variables.

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>
#include <utility>

#include "paddle/io/json_document.h"
#include "paddle/io/model/rule_table.h"
#include "paddle/io/model/saved_program.h"
#include "platform/errors.h"

namespace paddle::io {
namespace {

using framework::Attribute;
using framework::DataType;
using framework::Floats;
using framework::Ints;
using framework::Scalar;
using framework::Strings;

// By the format's version, from 1.
constexpr int64_t kReleases[] = {Release(3, 0), Release(3, 1), Release(3, 2),
                                 Release(3, 3)};

std::string_view Tag(JsonValue json) { return json.Get("#").AsString(); }

std::vector<JsonValue> ListAt(JsonValue json, std::string_view key) {
  const std::optional<JsonValue> list = json.Find(key);
  return list ? list->AsList("a list") : std::vector<JsonValue>();
}

JsonValue ItemOf(JsonValue list, size_t index) {
  const std::vector<JsonValue> items = list.AsList("a list");
  if (index >= items.size()) list.Refuse(StrCat("a list of more than ", index));
  return items[index];
}

SavedVar ReadType(JsonValue type) {
  using enum DataType;
  static const std::map<std::string_view, DataType> elements = {
      {"0.t_bool", kBool},   {"0.t_i8", kInt8},       {"0.t_ui8", kUInt8},
      {"0.t_i16", kInt16},   {"0.t_i32", kInt32},     {"0.t_i64", kInt64},
      {"0.t_index", kInt64}, {"0.t_bf16", kBFloat16}, {"0.t_f16", kFloat16},
      {"0.t_f32", kFloat32}, {"0.t_f64", kFloat64}};
  const bool is_array = Tag(type) == "1.t_dense_tensor_array";
  if (Tag(type) != "0.t_dtensor" && !is_array)
    return {.foreign_type = Quote(Tag(type))};
  const std::string_view element = Tag(ItemOf(type.Get("D"), 0));
  if (!elements.contains(element)) return {.foreign_type = Quote(element)};
  SavedVar var = {{elements.at(element)}};
  for (const JsonValue size : ItemOf(type.Get("D"), 1).AsList("a shape")) {
    const int64_t number =
        std::max(size.AsInt("a size"), framework::kUnknownSize);
    size.Blame([&] { var.meta.dims.push_back(number); });
  }
  return is_array ? ArrayOf(var) : var;
}

// A plain number, or one with its tag. Nothing, for anything else.
std::optional<Scalar> ReadNumber(JsonValue json) {
  if (!json.is_object()) return json.scalar();
  if (const std::optional<JsonValue> special = json.Find("VD")) {
    using Limits = std::numeric_limits<double>;
    if (special->AsString() == "NaN") return Limits::quiet_NaN();
    return special->AsString() == "INF" ? Limits::infinity()
                                        : -Limits::infinity();
  }
  const JsonValue data = json.Get("D");
  if (Tag(json) != "1.a_scalar") return data.scalar();
  return data.AsList("a type and a value").size() == 2
             ? ItemOf(data, 1).scalar()
             : std::nullopt;
}

std::optional<Attribute> ReadAttribute(JsonValue json) {
  if (const std::optional<Scalar> number = ReadNumber(json)) return *number;
  const JsonValue data = json.Get("D");
  if (data.is_string()) return std::string(data.AsString());
  if (!data.is_list() || !IsAmong(Tag(json), {"0.a_array", "1.a_intarray"}))
    return std::nullopt;
  Ints ints;
  Floats floats;
  for (const JsonValue item : data.AsList("a list")) {
    const std::optional<Scalar> number = ReadNumber(item);
    if (!number) return std::nullopt;
    if (number->kind() != framework::TypeKind::kFloat)
      ints.push_back(number->To<int64_t>());
    floats.push_back(number->To<double>());
  }
  return ints.size() == floats.size() ? Attribute(ints) : floats;
}

JsonValue AttributeOf(JsonValue op, std::string_view name) {
  for (const JsonValue attribute : ListAt(op, "A")) {
    if (attribute.Get("N").AsString() == name)
      return attribute.Get("AT").Get("D");
  }
  op.Refuse(StrCat("an op with the attribute ", name));
}

JsonValue BodyOf(JsonValue owner, size_t region) {
  return ItemOf(ItemOf(owner.Get("regions"), region).Get("blocks"), 0);
}

// An op's type, with all of its operands and results spelled out.
struct Form {
  std::string type;
  framework::Spelling spelling;
};

Form FormOf(const framework::OpRegistry::Spelled& found) {
  Form form = {found.op->type(), *found.spelling};
  if (Strings& slots = form.spelling.operands; slots.empty()) {
    for (const framework::SlotDef& slot : found.op->inputs())
      slots.push_back(slot.name);
    for (const framework::TensorAttrDef& tensor : found.op->tensor_attrs()) {
      std::erase(slots, tensor.slot);
      std::erase(slots, tensor.list_slot);
      slots.push_back('@' + tensor.attr);
    }
  }
  if (Strings& slots = form.spelling.results; slots.empty()) {
    for (const framework::SlotDef& slot : found.op->outputs())
      slots.push_back(slot.name);
  }
  return form;
}

// The ops on arrays get the protobuf format's names, for ApplyArrayRules.
std::optional<Form> FindForm(std::string_view name) {
  if (const auto found = framework::OpRegistry::Global().FindPir(name))
    return FormOf(*found);
  static const auto* const on_arrays = new std::vector<Form>{
      {"create_array", {"create_array", {}, {"Out"}}},
      {"assign", {"assign_array", {"X"}, {"Out"}}},
      {"write_to_array", {"array_write", {"-", "X", "I"}, {"Out"}}},
      {"read_from_array", {"array_read", {"X", "I"}, {"Out"}}},
      {"read_from_array", {"slice_array_dense", {"X", "I"}, {"Out"}}},
      {"slice_array", {"slice_array", {"X", "Start", "End"}, {"Out"}}},
      {"lod_array_length", {"array_length", {"X"}, {"Out"}}},
      {"array_pop", {"array_pop", {"X"}, {"Out", "Element"}}},
      {"tensor_array_to_tensor",
       {"array_to_tensor", {"X"}, {"Out", "OutIndex"}}}};
  for (const Form& form : *on_arrays) {
    if (form.spelling.name == name) return form;
  }
  return std::nullopt;
}

class PirReader {
 public:
  SavedProgram Read(JsonValue root) {
    const JsonValue header = root.Get("base_code");
    if (header.Get("magic").AsString() != "pir")
      header.Get("magic").Refuse("\"pir\"");
    const int version = header.Get("version").AsIndex("a version number");
    if (version > std::ssize(kReleases)) {
      throw ValueError(
          "the program is in version ", version,
          " of PaddlePaddle's JSON format, and Paddlet reads up to version ",
          std::ssize(kReleases));
    }
    program_.release = kReleases[std::max(version, 1) - 1];
    program_.blocks.emplace_back();
    const JsonValue body = BodyOf(root.Get("program"), 0);
    for (const JsonValue op : ListAt(body, "ops")) {
      if (Tag(op) == "p" || Tag(op) == "1.data") names_.Reserve(GivenName(op));
    }
    ReadOps(body, 0);
    for (const auto& [position, name] : fetches_)
      program_.outputs.push_back(name);
    return std::move(program_);
  }

 private:
  static std::string GivenName(JsonValue op) {
    return std::string(
        (Tag(op) == "p" ? ItemOf(op.Get("A"), 3) : AttributeOf(op, "name"))
            .AsString());
  }

  // Returns what the block yields.
  Strings ReadOps(JsonValue body, int block) {
    for (const JsonValue op : ListAt(body, "ops")) {
      const std::string_view tag = Tag(op);
      if (tag == "2.yield") return AllOperands(op);
      if (tag == "p" || tag == "1.data") {
        ReadSource(op);
      } else if (tag == "1.fetch") {
        ReadFetch(op, block);
      } else if (tag == "0.combine") {
        ReadList(op);
      } else if (tag == "0.split") {
        DefineEach(op.Get("O"), AllOperands(op));
      } else if (tag == "0.slice") {
        ReadListItem(op);
      } else if (tag == "1.if") {
        ReadIf(op, block);
      } else if (tag == "1.while") {
        ReadWhile(op, block);
      } else if (tag != "0.shadow_output") {
        ReadOp(op, block);
      }
    }
    return {};
  }

  void ReadSource(JsonValue op) {
    const bool is_weight = Tag(op) == "p";
    const JsonValue result = is_weight ? op.Get("O") : ItemOf(op.Get("O"), 0);
    const std::string name = GivenName(op);
    SavedVar& var = Variables()[name] = ReadType(result.Get("TT"));
    // An rnn's scratch space is a parameter too, but is not saved.
    const std::vector<JsonValue> flags = ListAt(op, "OA");
    var.persistable =
        is_weight && (flags.empty() || flags[0].scalar() != Scalar(0));
    if (!is_weight) program_.inputs.push_back(name);
    Define(result, {name});
  }

  void ReadFetch(JsonValue op, int block) {
    const std::string name = names_.Make(GivenName(op));
    const Strings value = AllOperands(op);
    Assign(block, value, {name}, op);
    if (const SavedVar* var = program_.Find(value[0], 0); var && var->element)
      Variables()[name] = *var;
    if (!fetches_.emplace(AttributeOf(op, "col").AsInt("a position"), name)
             .second)
      op.Refuse("a fetch with a position of its own");
  }

  void ReadList(JsonValue op) {
    Strings items = AllOperands(op);
    if (items.size() > ListAt(op, "I").size())
      op.Refuse("a list of tensors, not of lists");
    Define(ItemOf(op.Get("O"), 0), std::move(items));
  }

  void ReadListItem(JsonValue op) {
    const Strings list = AllOperands(op);
    const JsonValue index = AttributeOf(op, "index");
    if (index.AsIndex("an index") >= std::ssize(list))
      index.Refuse("an index in the list");
    Define(ItemOf(op.Get("O"), 0), {list[index.AsIndex("an index")]});
  }

  void ReadIf(JsonValue op, int block) {
    const Strings condition = Operand(ItemOf(op.Get("I"), 0));
    const Strings opposite = {names_.Make("else")};
    const Strings mask = {names_.Make("mask")};
    Append(block, {{"logical_not", {{"X", condition}}, {{"Out", opposite}}}});
    Append(block, {{"cast",
                    {{"X", condition}},
                    {{"Out", mask}},
                    {{"out_dtype", DataType::kInt32}}}});
    const Strings results = NewResults(op);
    std::vector<Strings> choices(results.size(), Strings(2));
    for (const int region : {0, 1}) {
      Strings outputs;
      for (Strings& choice : choices)
        outputs.push_back(choice[1 - region] = names_.Make("branch"));
      const int inner = NewBlock(block);
      Assign(inner, ReadOps(BodyOf(op, region), inner), outputs, op);
      Append(block, {{"conditional_block",
                      {{"Cond", region == 0 ? condition : opposite}},
                      {{"Out", outputs}},
                      {{"sub_block", framework::BlockIndex{inner}},
                       {"is_scalar_condition", true}}}});
    }
    for (size_t i = 0; i < results.size(); ++i)
      Append(block, {{"select_input",
                      {{"X", choices[i]}, {"Mask", mask}},
                      {{"Out", {results[i]}}}}});
  }

  // The loop's results are its variables. The first operand is the condition.
  void ReadWhile(JsonValue op, int block) {
    const JsonValue body = BodyOf(op, 0);
    Strings variables = NewResults(op);
    DefineEach(body.Get("args"), variables, "#");
    variables.insert(variables.begin(), names_.Make("condition"));
    Assign(block, AllOperands(op), variables, op);
    const int inner = NewBlock(block);
    // By way of copies, since one variable's next value may be another's last.
    Strings next;
    for (const std::string& name : variables)
      next.push_back(names_.Make(name + "_next"));
    Assign(inner, ReadOps(body, inner), next, op);
    Assign(inner, next, variables, op);
    Append(block, {{"while",
                    {{"Condition", {variables[0]}}},
                    {{"Out", variables}},
                    {{"sub_block", framework::BlockIndex{inner}}}}});
  }

  void ReadOp(JsonValue json, int block) {
    std::string_view name = Tag(json);
    const bool is_paddles = name.starts_with("1.");
    const bool is_in_place = name.ends_with('_');
    if (is_paddles) name = name.substr(2, name.size() - (is_in_place ? 3 : 2));
    const std::optional<Form> form = FindForm(name);
    const std::vector<JsonValue> operands = ListAt(json, "I");
    if (!form) {
      Strings written = NewResults(json);
      if (is_in_place)
        std::ranges::copy(AllOperands(json), std::back_inserter(written));
      return Append(block, {{StrCat(is_paddles ? "pd_op." : "", name),
                             {{"X", AllOperands(json)}},
                             {{"Out", written}}}});
    }
    const Strings& operand_slots = form->spelling.operands;
    const Strings& result_slots = form->spelling.results;
    if (operands.size() > operand_slots.size())
      json.Refuse(StrCat("at most ", operand_slots.size(), " operands"));
    SavedOp op = {{form->type}};
    for (size_t i = 0; i < operands.size(); ++i) {
      const std::string& slot = operand_slots[i];
      const Strings names = Operand(operands[i]);
      if (names.empty() || slot == "-") continue;
      (slot[0] == '@' ? op.variable_attrs[slot.substr(1)] : op.inputs[slot]) =
          names;
    }
    ReadAttributes(json, op);
    const std::vector<JsonValue> results = ListAt(json, "O");
    for (size_t i = 0; i < results.size(); ++i) {
      const bool is_side = i >= result_slots.size();
      (is_side ? op.side_outputs[StrCat("number ", i)]
               : op.outputs[result_slots[i]]) = NewResult(results[i], name);
    }
    Respell(op, form->type, form->spelling);
    // These two change only their state in place.
    if ((is_in_place || name == "array_pop") && !operands.empty() &&
        !results.empty() && !IsAmong(name, {"batch_norm", "rnn"})) {
      const bool is_last = operand_slots[operands.size() - 1] == "-";
      Overwrite(op, Operand(is_last ? operands.back() : operands[0]),
                results[0]);
    }
    Append(block, std::move(op));
  }

  // Later readers of the operand see the change too.
  void Overwrite(SavedOp& op, const Strings& operand, JsonValue result) {
    if (operand.size() != 1 || !op.outputs.contains("Out") ||
        op.outputs["Out"].size() != 1)
      return;
    const framework::TensorMeta& before = Variables()[operand[0]].meta;
    const framework::TensorMeta& after = Variables()[op.outputs["Out"][0]].meta;
    if (before.dtype != after.dtype || !MayBeEqual(before.dims, after.dims))
      return;
    op.outputs["Out"] = values_[result.Get("%").AsInt("a number")] = operand;
  }

  static void ReadAttributes(JsonValue json, SavedOp& op) {
    for (const JsonValue attribute : ListAt(json, "A")) {
      const std::string name(attribute.Get("N").AsString());
      if (IsAmong(name,
                  {"struct_name", "stop_gradient", "persistable", "place"}) ||
          name.starts_with("op_"))
        continue;
      std::optional<Attribute> value = ReadAttribute(attribute.Get("AT"));
      if (!value) {
        op.unsupported.push_back(StrCat("the kind of value in ", op.type,
                                        "'s attribute ", Quote(name)));
      } else if (*value != Attribute("Undefined(ALL_DTYPE)")) {
        op.attrs[name] = *std::move(value);
      }
    }
  }

  // Empty for one that is left out.
  Strings Operand(JsonValue json) {
    const int64_t id = json.Get("%").AsInt("a value's number");
    if (id == 0) return {};
    if (!values_.contains(id)) json.Refuse("a value that is defined earlier");
    // A long list may be named many times over in a short file.
    operands_read_ += values_.at(id).size();
    if (operands_read_ > size_t{8} * framework::kMaxOps)
      json.Refuse("fewer operands in all");
    return values_.at(id);
  }

  Strings AllOperands(JsonValue op) {
    Strings names;
    for (const JsonValue operand : ListAt(op, "I")) {
      const Strings more = Operand(operand);
      names.insert(names.end(), more.begin(), more.end());
    }
    return names;
  }

  void Define(JsonValue json, Strings names, std::string_view key = "%") {
    const int64_t id = json.Get(key).AsInt("a value's number");
    if (id != 0 && !values_.emplace(id, std::move(names)).second)
      json.Refuse("a value with a number of its own");
  }

  void DefineEach(JsonValue list, const Strings& names,
                  std::string_view key = "%") {
    const std::vector<JsonValue> items = list.AsList("a list");
    if (items.size() != names.size())
      list.Refuse(StrCat(names.size(), " values"));
    for (size_t i = 0; i < items.size(); ++i) Define(items[i], {names[i]}, key);
  }

  Strings NewResult(JsonValue json, std::string_view op_name) {
    const int64_t id = json.Get("%").AsInt("a value's number");
    if (id == 0) return {};
    const JsonValue type = json.Get("TT");
    if (Tag(type) == "NULL") return {};  // A result that was not asked for.
    Strings names;
    for (const JsonValue item :
         Tag(type) == "0.t_vec" ? ListAt(type, "D") : std::vector{type}) {
      names.push_back(names_.Make(StrCat(op_name, "_", id)));
      Variables()[names.back()] = ReadType(item);
    }
    Define(json, names);
    return names;
  }

  Strings NewResults(JsonValue op) {
    Strings names;
    for (const JsonValue result : ListAt(op, "O")) {
      const std::string_view tag = Tag(op);
      const Strings more = NewResult(result, tag.substr(tag.find('.') + 1));
      names.insert(names.end(), more.begin(), more.end());
    }
    return names;
  }

  void Assign(int block, const Strings& from, const Strings& to, JsonValue op) {
    if (from.size() != to.size())
      op.Refuse("as many values as there are results");
    for (size_t i = 0; i < from.size(); ++i)
      Append(block, {{"assign", {{"X", {from[i]}}}, {{"Out", {to[i]}}}}});
  }

  int NewBlock(int parent) {
    program_.blocks.push_back({parent});
    return static_cast<int>(program_.blocks.size()) - 1;
  }

  void Append(int block, SavedOp op) {
    for (framework::SlotMap* slots : {&op.inputs, &op.outputs})
      std::erase_if(*slots,
                    [](const auto& slot) { return slot.second.empty(); });
    program_.blocks[block].ops.push_back(std::move(op));
  }

  // Names are unique, so block 0 declares them all.
  std::map<std::string, SavedVar, std::less<>>& Variables() {
    return program_.blocks[0].vars;
  }

  SavedProgram program_;
  NameMaker names_;
  std::unordered_map<int64_t, Strings> values_;
  size_t operands_read_ = 0;
  std::map<int64_t, std::string> fetches_;
};

}  // namespace

SavedProgram ReadPir(JsonValue root) { return PirReader().Read(root); }

}  // namespace paddle::io
