#include "tests/stress/op_mutator.h"

#include <array>
#include <cmath>
#include <limits>

#include "tests/operators/reference/grid.h"

namespace paddle::test {

using framework::Attribute;
using framework::AttrType;

int64_t OpMutator::AnyInteger() {
  constexpr auto kEdges = std::to_array<int64_t>(
      {-17, 16, 17, 255, 1 << 16, INT32_MIN, INT32_MAX, int64_t{1} << 31,
       int64_t{1} << 32, int64_t{1} << 62, INT64_MIN, -INT64_MAX, INT64_MAX});
  return sampler_.OneIn(4) ? sampler_.Pick(kEdges) : sampler_.Between(-3, 5);
}

double OpMutator::AnyFloat() {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr auto kEdges = std::to_array<double>(
      {0.5, -0.0, 1e-300, 1e-9, 1e30, -1e300, kInfinity, -kInfinity, NAN});
  return sampler_.OneIn(2) ? sampler_.Pick(kEdges)
                           : static_cast<double>(AnyInteger());
}

DataType OpMutator::AnyType() {
  if (sampler_.OneIn(2)) return sampler_.OneIn(2) ? kFloat32 : kInt64;
  return sampler_.Pick(kAllDataTypes);
}

Dims OpMutator::AnyShape() {
  if (sampler_.OneIn(20)) return Dims::Filled(framework::kMaxRank, 1);
  Dims dims = Dims::Filled(static_cast<int>(sampler_.Between(0, 5)), 1);
  for (int axis = 0; axis < dims.rank(); ++axis)
    dims[axis] = sampler_.OneIn(8) ? 0 : sampler_.Between(1, 4);
  return dims;
}

// Half are small enough to serve as indices and sizes, so that a call gets past
// its first check.
Tensor OpMutator::AnyTensor(DataType dtype, const Dims& dims) {
  if (sampler_.OneIn(8)) return sampler_.Bits(dtype, dims);
  const bool tame = sampler_.OneIn(2);
  Tensor tensor(dtype, dims);
  VisitDataType(dtype, [&]<typename T>() {
    for (T& element : std::span(tensor.data<T>(), tensor.numel())) {
      if constexpr (std::is_integral_v<T>) {
        element = static_cast<T>(tame ? sampler_.Between(0, 1) : AnyInteger());
      } else {
        element = static_cast<T>(tame ? 1.0 : AnyFloat());
      }
    }
  });
  return tensor;
}

Attribute OpMutator::AnyValue(AttrType type) {
  const auto list = [&](auto draw) {
    std::vector<decltype(draw())> values(
        sampler_.OneIn(20) ? 17 : sampler_.Between(0, 5));
    std::ranges::generate(values, draw);
    return values;
  };
  const auto text = [&] {
    return std::string(
        sampler_.Pick(std::array{"", "relu", "NHWC", "1", "\"\n"}));
  };
  switch (type) {
    case AttrType::kBool:
      return sampler_.OneIn(2);
    case AttrType::kInt:
      return AnyInteger();
    case AttrType::kFloat:
      return AnyFloat();
    case AttrType::kScalar:
      return sampler_.OneIn(2) ? Scalar(AnyInteger()) : Scalar(AnyFloat());
    case AttrType::kString:
      return text();
    case AttrType::kDataType:
      return AnyType();
    case AttrType::kInts:
      return list([&] { return AnyInteger(); });
    case AttrType::kFloats:
      return list([&] { return AnyFloat(); });
    case AttrType::kStrings:
      return list(text);
    case AttrType::kTensor:
      return framework::ConstantTensor{
          std::make_shared<Tensor>(AnyTensor(AnyType(), AnyShape()).Clone())};
    case AttrType::kBlock:
      break;
  }
  return framework::BlockIndex{static_cast<int>(sampler_.Between(-1, 2))};
}

OpCall OpMutator::AnyCall() {
  OpCall call{BareSample(op_.type())};
  const Tensor tensor = AnyTensor(AnyType(), AnyShape());
  for (const framework::SlotDef& slot : op_.inputs()) {
    if (!IsOptional(slot.arity)) call.inputs.push_back({slot.name, tensor});
  }
  for (const framework::AttrDef& attr : op_.attrs()) {
    if (attr.required) call.attrs[attr.name] = AnyValue(attr.type);
  }
  return call;
}

void OpMutator::MutateTensor(Tensor& tensor) {
  DataType dtype = tensor.dtype();
  Dims dims = tensor.dims();
  switch (sampler_.Between(0, 4)) {
    case 0:
      dtype = AnyType();
      break;
    case 1:
      dims = AnyShape();
      break;
    case 2:
      if (dims.rank() == 0) break;
      dims[static_cast<int>(sampler_.Between(0, dims.rank() - 1))] =
          sampler_.Between(0, 5);
      break;
    case 3:
      tensor = sampler_.Scatter(tensor);
      return;
    default:
      break;
  }
  tensor = AnyTensor(dtype, dims);
}

void OpMutator::MutateAttribute(const framework::AttrDef& attr,
                                AttributeMap& attrs) {
  Attribute& value = attrs[attr.name];
  auto* const integers = std::get_if<Ints>(&value);
  if (sampler_.OneIn(12)) {
    attrs.erase(attr.name);
  } else if (sampler_.OneIn(12)) {
    value = AnyValue(static_cast<AttrType>(
        sampler_.Between(0, std::variant_size_v<Attribute> - 1)));
  } else if (integers && !integers->empty() && !sampler_.OneIn(3)) {
    (*integers)[sampler_.Between(0, std::ssize(*integers) - 1)] = AnyInteger();
  } else if (!attr.choices.empty() && !sampler_.OneIn(8)) {
    value = sampler_.Pick(attr.choices);
  } else {
    value = AnyValue(attr.type);
  }
}

void OpMutator::MutateSlots(OpCall& call) {
  const auto drop_one = [&](auto& items) {
    if (items.empty()) return;
    items.erase(items.begin() + sampler_.Between(0, std::ssize(items) - 1));
  };
  if (sampler_.OneIn(2) && !op_.inputs().empty()) {
    call.inputs.push_back({sampler_.Pick(op_.inputs()).name,
                           call.inputs.empty() || sampler_.OneIn(2)
                               ? AnyTensor(AnyType(), {sampler_.Between(1, 4)})
                               : sampler_.Pick(call.inputs).tensor});
  } else if (sampler_.OneIn(2)) {
    call.output_slots.push_back(sampler_.Pick(op_.outputs()).name);
  } else if (sampler_.OneIn(2)) {
    drop_one(call.inputs);
  } else {
    drop_one(call.output_slots);
  }
}

void OpMutator::Mutate(OpCall& call) {
  call.input_kind =
      sampler_.OneIn(2) ? InputKind::kKnownSizes : InputKind::kUnknownSizes;
  if (sampler_.OneIn(5)) call.input_kind = InputKind::kPersistable;
  const int64_t kind = sampler_.Between(0, 9);
  if (kind < 4 && !op_.attrs().empty()) {
    MutateAttribute(sampler_.Pick(op_.attrs()), call.attrs);
  } else if (kind < 8 && !call.inputs.empty()) {
    MutateTensor(
        call.inputs[sampler_.Between(0, std::ssize(call.inputs) - 1)].tensor);
  } else if (kind == 8) {
    // All floats at once, since most ops want them alike.
    const DataType dtype = sampler_.Pick(kFloatTypes);
    for (auto& [slot, tensor] : call.inputs) {
      if (IsFloat(tensor.dtype())) tensor = AnyTensor(dtype, tensor.dims());
    }
  } else {
    MutateSlots(call);
  }
}

}  // namespace paddle::test
