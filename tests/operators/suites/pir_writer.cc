#include "tests/operators/suites/pir_writer.h"

#include <algorithm>
#include <map>
#include <variant>

#include "framework/op/op_registry.h"
#include "platform/base/text.h"
#include "tests/operators/common/sample_program.h"

namespace paddle::test {
namespace {

using framework::Attribute;
using framework::AttributeMap;
using framework::SlotDef;
using framework::Spelling;
using framework::Strings;

std::string Tagged(std::string_view tag, const std::string& data) {
  return StrCat(R"({"#":")", tag, R"(","D":)", data, "}");
}

std::string JsonList(const Strings& items) {
  return StrCat("[", Join(items), "]");
}

std::string PirType(const framework::TensorMeta& meta) {
  static const std::map<DataType, std::string> names = {{kBool, "bool"},
                                                        {kInt32, "i32"},
                                                        {kInt64, "i64"},
                                                        {kFloat32, "f32"},
                                                        {kFloat64, "f64"}};
  return Tagged("0.t_dtensor", StrCat(R"([{"#":"0.t_)", names.at(meta.dtype),
                                      R"("},)", meta.dims, R"(,"NCHW",[],0])"));
}

std::string PirAttribute(const Attribute& value) {
  using enum framework::AttrType;
  const std::string text = ToString(value);
  switch (TypeOf(value)) {
    case kBool:
      return Tagged("0.a_bool", text);
    case kInt:
      return Tagged("0.a_i64", text);
    case kString:
      return Tagged("0.a_str", text);
    case kDataType:
      return Tagged("1.a_dtype",
                    Quote(DataTypeName(std::get<DataType>(value))));
    case kInts:
      return Tagged("1.a_intarray", text);
    case kFloats: {
      Strings items;
      for (const double number : std::get<Floats>(value))
        items.push_back(PirAttribute(number));
      return Tagged("0.a_array", JsonList(items));
    }
    default:
      if (text.ends_with("inf"))
        return StrCat(R"({"#":"0.a_f64","VD":")",
                      text == "inf" ? "INF" : "-INF", R"("})");
      return Tagged("0.a_f64", text);
  }
}

bool IsListSlot(const std::vector<SlotDef>& slots, const std::string& name) {
  const auto found = std::ranges::find(slots, name, &SlotDef::name);
  return found != slots.end() && IsList(found->arity);
}

class PirWriter {
 public:
  PirWriter(const OpSample& sample, const Spelling& spelling)
      : sample_(sample),
        spelling_(spelling),
        def_(framework::OpRegistry::Global().Get(sample.type)),
        attrs_(sample.attrs) {
    // A real file has every attribute.
    for (const framework::AttrDef& attr : def_.attrs()) {
      if (attr.default_value) attrs_.emplace(attr.name, *attr.default_value);
    }
  }

  std::optional<std::string> Write() {
    for (const auto& [name, value] : spelling_.implied) {
      const auto given = attrs_.extract(name);
      if (!given || ToString(given.mapped()) != ToString(value))
        return std::nullopt;
    }
    for (size_t i = 0; const auto& [slot, tensor] : sample_.inputs) {
      unread_[slot].push_back(Append("1.data", {}, {{"name", InputName(i++)}},
                                     {PirType(tensor.meta())})[0]);
    }
    Ints operands;
    for (const std::string& name : OperandNames())
      operands.push_back(name[0] == '@' ? AttributeOperand(name.substr(1))
                                        : SlotOperand(name));
    if (!unread_.empty()) return std::nullopt;

    AppendAndFetch(operands);
    return StrCat(R"({"base_code":{"magic":"pir","version":4},)",
                  R"("program":{"regions":[{"blocks":[{"ops":)", JsonList(ops_),
                  "}]}]}}");
  }

 private:
  static constexpr int64_t kNoValue = 0;

  // Returns the numbers of its results.
  Ints Append(const std::string& name, const Ints& operands,
              const AttributeMap& attrs, const Strings& types) {
    Strings attributes;
    for (const auto& [attr, value] : attrs)
      attributes.push_back(
          StrCat(R"({"N":")", attr, R"(","AT":)", PirAttribute(value), "}"));
    Strings inputs;
    for (const int64_t number : operands)
      inputs.push_back(StrCat(R"({"%":)", number, "}"));
    Ints numbers;
    Strings outputs;
    for (const std::string& type : types) {
      numbers.push_back(type.empty() ? kNoValue : ++last_number_);
      outputs.push_back(StrCat(R"({"%":)", numbers.back(), R"(,"TT":)",
                               type.empty() ? "null" : type, "}"));
    }
    ops_.push_back(StrCat(R"({"#":")", name, R"(","A":)", JsonList(attributes),
                          R"(,"I":)", JsonList(inputs), R"(,"O":)",
                          JsonList(outputs), "}"));
    return numbers;
  }

  Strings OperandNames() const {
    if (!spelling_.operands.empty()) return spelling_.operands;
    Strings names;
    for (const SlotDef& slot : def_.inputs()) {
      std::string name = slot.name;
      for (const framework::TensorAttrDef& way : def_.tensor_attrs()) {
        if (slot.name == way.slot || slot.name == way.list_slot)
          name = "@" + way.attr;
      }
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return names;
  }

  int64_t SlotOperand(const std::string& slot) {
    const auto given = unread_.extract(slot);
    if (!given) return kNoValue;
    if (!IsListSlot(def_.inputs(), slot)) return given.mapped()[0];
    Strings types;
    for (const Tensor& tensor : sample_.All(slot))
      types.push_back(PirType(tensor.meta()));
    return Append("0.combine", given.mapped(), {},
                  {Tagged("0.t_vec", JsonList(types))})[0];
  }

  // The sample's tensor for the attribute, or else a constant.
  int64_t AttributeOperand(const std::string& attr) {
    const auto given = attrs_.extract(attr);
    for (const framework::TensorAttrDef& way : def_.tensor_attrs()) {
      for (const std::string& slot : {way.list_slot, way.slot}) {
        if (way.attr == attr && unread_.contains(slot))
          return SlotOperand(slot);
      }
    }
    if (!given) return kNoValue;
    if (const auto* list = std::get_if<Ints>(&given.mapped())) {
      return Append("1.full_int_array", {},
                    {{"value", *list}, {"dtype", kInt64}},
                    {PirType({kInt64, {std::ssize(*list)}})})[0];
    }
    const auto number = std::get<Scalar>(
        ConvertAttribute(given.mapped(), framework::AttrType::kScalar));
    const DataType dtype =
        number.kind() == TypeKind::kFloat ? kFloat64 : kInt64;
    return Append("1.full", {},
                  {{"shape", Ints{1}}, {"value", number}, {"dtype", dtype}},
                  {PirType({dtype, {1}})})[0];
  }

  void AppendAndFetch(const Ints& operands) {
    for (const auto& [in_file, in_op] : spelling_.renamed) {
      if (auto given = attrs_.extract(in_op)) attrs_[in_file] = given.mapped();
    }
    Strings slots = spelling_.results;
    if (slots.empty()) {
      for (const SlotDef& slot : def_.outputs()) slots.push_back(slot.name);
    }
    std::map<std::string, Strings> types_by_slot;
    for (size_t i = 0;
         const Tensor& result : RecordOf(sample_.type).Expected(sample_))
      types_by_slot[sample_.output_slots[i++]].push_back(
          PirType(result.meta()));

    Strings types;
    for (const std::string& slot : slots) {
      const Strings& own = types_by_slot[slot];
      types.push_back(own.empty() ? ""
                      : IsListSlot(def_.outputs(), slot)
                          ? Tagged("0.t_vec", JsonList(own))
                          : own[0]);
    }
    const Ints results = Append("1." + spelling_.name, operands, attrs_, types);

    int64_t column = 0;
    for (size_t i = 0; i < slots.size(); ++i) {
      if (results[i] == kNoValue) continue;
      const Ints tensors =
          IsListSlot(def_.outputs(), slots[i])
              ? Append("0.split", {results[i]}, {}, types_by_slot[slots[i]])
              : Ints{results[i]};
      for (const int64_t tensor : tensors) {
        Append("1.fetch", {tensor},
               {{"name", StrCat("out", column)}, {"col", column}}, {});
        ++column;
      }
    }
  }

  const OpSample& sample_;
  const Spelling& spelling_;
  const framework::OpDef& def_;
  AttributeMap attrs_;                  // Those that are still to be written.
  std::map<std::string, Ints> unread_;  // The inputs' numbers, by slot.
  Strings ops_;
  int64_t last_number_ = kNoValue;
};

}  // namespace

std::optional<std::string> AsPir(const OpSample& sample,
                                 const Spelling& spelling) {
  return PirWriter(sample, spelling).Write();
}

}  // namespace paddle::test
