#include "tests/operators/common/random_program.h"

#include <array>

#include "framework/op/op_registry.h"
#include "tests/operators/common/elementwise_record.h"

namespace paddle::test {

RandomProgram::RandomProgram(Sampler& sampler, Ops ops)
    : sampler_(sampler), ops_(ops) {
  // Most programs keep to the types that generated loops take.
  const std::array<std::vector<DataType>, 3> palettes = {
      {{kAllDataTypes.begin(), kAllDataTypes.end()},
       {kFloat64, kFloat64, kFloat32, kBool},
       {kFloat32, kFloat32, kFloat16, kInt32, kBool}}};
  dtypes_ = sampler.Pick(palettes);
  for (int64_t i = sampler.Between(1, 4); i > 0; --i) {
    const int rank =
        sampler.OneIn(4) ? static_cast<int>(sampler.Between(0, 1)) : 2;
    values_.push_back(program_.Input(StrCat("x", i), sampler.Pick(dtypes_),
                                     Dims::Filled(rank, -1)));
  }
  inputs_ = values_;
  for (int64_t i = sampler.Between(2, 40); i > 0; --i) {
    try {
      values_.push_back(NewValue());
    } catch (const Error&) {
      continue;  // The op does not take these types or scalars.
    }
  }
  program_.Output("last", values_.back());
  for (int64_t i = sampler.Between(0, 3); i > 0; --i)
    program_.Output(StrCat("y", i), sampler.Pick(values_));
}

FeedMap RandomProgram::Feed() {
  const std::array<int64_t, 2> sizes = {sampler_.Between(0, 40),
                                        sampler_.Between(1, 90)};
  const bool broadcasts = sampler_.OneIn(2);
  FeedMap feed;
  for (const Var& input : inputs_) {
    auto dims = Dims(std::span(sizes).last(input.shape().rank()));
    for (int axis = 0; axis < dims.rank(); ++axis) {
      if (broadcasts && sampler_.OneIn(3)) dims[axis] = 1;
    }
    const Tensor tensor = sampler_.OneIn(3)
                              ? sampler_.Bits(input.dtype(), dims)
                              : sampler_.Ordinary(input.dtype(), dims);
    feed[input.name()] = sampler_.OneIn(4) ? sampler_.Scatter(tensor) : tensor;
  }
  return feed;
}

// Recent values are likelier, which makes long chains.
Var RandomProgram::Pick() {
  const int64_t newest = std::ssize(values_) - 1;
  return values_[sampler_.Between(
      sampler_.OneIn(3) ? 0 : std::max<int64_t>(newest - 2, 0), newest)];
}

Scalar RandomProgram::PickScalar() {
  return sampler_.Pick(std::array<Scalar, 10>{0, 1, 2, -3, 6, true, 0.0, -0.0,
                                              0.1, static_cast<double>(kNan)});
}

Var RandomProgram::NewValue() {
  if (sampler_.OneIn(20))
    return Full(program_, {}, PickScalar(), sampler_.Pick(dtypes_));
  if (sampler_.OneIn(20)) return Tile(Pick(), {});
  if (sampler_.OneIn(20)) return program_.AppendOp("assign", {{"X", Pick()}});
  if (sampler_.OneIn(20)) {
    const Var a = Pick();
    const paddle::Operand b =
        sampler_.OneIn(2) ? paddle::Operand(Pick()) : PickScalar();
    values_.push_back(Remainder(a, b));
    return FloorDivide(a, b);
  }
  static const std::vector<std::string> types = ElementwiseOpTypes();
  // Or else nearly every value would soon be a bool.
  const OpRecord& record = RecordOf(
      sampler_.OneIn(2) ? sampler_.Pick(types)
                        : sampler_.Pick(std::array{
                              "elementwise_add", "elementwise_sub",
                              "elementwise_mul", "clip", "where", "cast"}));
  return ops_ == Ops::kExact && record.VariesByDevice() ? Pick() : Call(record);
}

Var RandomProgram::Call(const OpRecord& record) {
  const framework::OpDef& op = framework::OpRegistry::Global().Get(record.type);
  VarSlots inputs;
  AttributeMap attrs = sampler_.Pick(record.elementwise_attrs);
  for (const framework::SlotDef& slot : op.inputs()) {
    static const std::map<std::string, std::string> stand_ins = {
        {"X", "scalar_x"},
        {"Y", "scalar_y"},
        {"Min", "min"},
        {"Max", "max"},
        {"ScaleTensor", "scale"}};
    if (slot.name == "ScaleTensor" ||
        (slot.arity == framework::Arity::kOptional &&
         stand_ins.contains(slot.name) && sampler_.OneIn(4))) {
      attrs[stand_ins.at(slot.name)] = PickScalar();
    } else {
      inputs.emplace_back(slot.name, Pick());
    }
  }
  for (const framework::AttrDef& attr : op.attrs()) {
    if (attr.name == "out_dtype") attrs[attr.name] = sampler_.Pick(dtypes_);
    if (attr.name == "is_test") attrs[attr.name] = sampler_.OneIn(2);
    if (attr.name == "zero_division") attrs.emplace(attr.name, "zero");
    if (attr.name == "act" && sampler_.OneIn(4))
      attrs[attr.name] = sampler_.Pick(attr.choices);
  }
  // A negative integer exponent would be an error, which a dead op does not
  // throw.
  if (op.type() == "elementwise_pow")
    return Pow(Pick(), Abs(Cast(Pick(), kFloat32)));
  // X does not broadcast to Alpha.
  if (op.type() == "prelu") inputs.back().second = inputs.front().second;
  return program_.AppendOp(op.type(), inputs, attrs);
}

}  // namespace paddle::test
