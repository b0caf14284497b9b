#include "tests/operators/common/op_sample.h"

#include <algorithm>
#include <stdexcept>
#include <variant>

#include "framework/op/op_registry.h"
#include "platform/base/text.h"

namespace paddle::test {
namespace {

template <typename T>
std::optional<T> Find(const framework::AttributeMap& attrs,
                      std::string_view name) {
  const auto found = attrs.find(name);
  if (found == attrs.end()) return std::nullopt;
  const framework::AttrType type =
      TypeOf(framework::Attribute(std::in_place_type<T>));
  return std::get<T>(ConvertAttribute(found->second, type));
}

// The elements, end to end, of the first of `slots` that is given.
std::optional<Ints> IntegersIn(const OpSample& sample,
                               std::initializer_list<const char*> slots) {
  for (const char* slot : slots) {
    if (!sample.Has(slot)) continue;
    Ints integers;
    for (const Tensor& tensor : sample.All(slot)) {
      for (const Number value : ValuesOf(tensor))
        integers.push_back(static_cast<int64_t>(value));
    }
    return integers;
  }
  return std::nullopt;
}

}  // namespace

OpSample OpSample::Input(std::string_view slot, const Tensor& tensor) const {
  OpSample sample = *this;
  sample.inputs.push_back({std::string(slot), tensor});
  return sample;
}

OpSample OpSample::Attr(std::string_view name,
                        const framework::Attribute& value) const {
  OpSample sample = *this;
  sample.attrs[std::string(name)] = value;
  return sample;
}

OpSample OpSample::Outputs(std::initializer_list<const char*> slots) const {
  OpSample sample = *this;
  sample.output_slots.assign(slots.begin(), slots.end());
  return sample;
}

OpSample OpSample::Constant(std::string_view slot) const {
  OpSample sample = *this;
  sample.constant_slots.emplace_back(slot);
  return sample;
}

OpSample OpSample::SkipGradient() const {
  OpSample sample = *this;
  sample.skips_gradient = true;
  return sample;
}

OpSample OpSample::NeedsKnownSizes() const {
  OpSample sample = *this;
  sample.needs_known_sizes = true;
  return sample;
}

OpSample OpSample::NotInPaddle(const char* why) const {
  OpSample sample = *this;
  sample.why_not_in_paddle = why;
  return sample;
}

bool OpSample::Has(std::string_view slot) const { return !All(slot).empty(); }

const Tensor& OpSample::In(std::string_view slot, size_t index) const {
  for (const SlotTensor& input : inputs) {
    if (input.slot == slot && index-- == 0) return input.tensor;
  }
  throw std::out_of_range(StrCat("too few tensors in ", slot));
}

std::vector<Tensor> OpSample::All(std::string_view slot) const {
  std::vector<Tensor> tensors;
  for (const SlotTensor& input : inputs) {
    if (input.slot == slot) tensors.push_back(input.tensor);
  }
  return tensors;
}

std::optional<Operand> OpSample::Either(std::string_view slot,
                                        std::string_view attr) const {
  if (Has(slot)) return In(slot);
  return Find<Scalar>(attrs, attr);
}

bool OpSample::Flag(std::string_view attr, bool by_default) const {
  return Find<bool>(attrs, attr).value_or(by_default);
}

Number OpSample::Real(std::string_view attr, Number by_default) const {
  const std::optional<Scalar> number = Find<Scalar>(attrs, attr);
  return number ? ValueOf(*number) : by_default;
}

std::string OpSample::Text(std::string_view attr,
                           const char* by_default) const {
  return Find<std::string>(attrs, attr).value_or(by_default);
}

DataType OpSample::Type(std::string_view attr, DataType by_default) const {
  return Find<DataType>(attrs, attr).value_or(by_default);
}

Floats OpSample::Reals(std::string_view attr) const {
  return Find<Floats>(attrs, attr).value_or(Floats());
}

int64_t OpSample::Integer(std::string_view attr, int64_t by_default,
                          std::initializer_list<const char*> slots) const {
  const std::optional<Ints> given = IntegersIn(*this, slots);
  return given ? given->at(0) : Find<int64_t>(attrs, attr).value_or(by_default);
}

Ints OpSample::Integers(std::string_view attr, const Ints& by_default,
                        std::initializer_list<const char*> slots) const {
  const std::optional<Ints> given = IntegersIn(*this, slots);
  return given ? *given : Find<Ints>(attrs, attr).value_or(by_default);
}

std::vector<Tensor> OpSample::Asked(std::vector<SlotTensor> results) const {
  std::vector<Tensor> asked;
  for (const std::string& slot : output_slots) {
    const auto found = std::ranges::find(results, slot, &SlotTensor::slot);
    if (found == results.end())
      throw std::out_of_range("no result for " + slot);
    asked.push_back(found->tensor);
    results.erase(found);
  }
  return asked;
}

OpSample BareSample(const std::string& type) {
  OpSample sample = {.type = type};
  for (const framework::SlotDef& slot :
       framework::OpRegistry::Global().Get(type).outputs()) {
    if (!IsOptional(slot.arity)) sample.output_slots.push_back(slot.name);
  }
  return sample;
}

std::string Describe(const OpSample& sample) {
  std::vector<std::string> arguments;
  arguments.reserve(sample.inputs.size() + sample.attrs.size());
  for (const auto& [slot, tensor] : sample.inputs)
    arguments.push_back(StrCat(slot, "=", tensor.meta()));
  for (const auto& [name, value] : sample.attrs)
    arguments.push_back(StrCat(name, "=", ToString(value)));
  return StrCat(sample.type, "(", Join(arguments), ")");
}

}  // namespace paddle::test
