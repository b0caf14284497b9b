#include "tests/operators/common/checks.h"

#include <variant>

namespace paddle::test {
namespace {

void ExpectNear(const OpTest& test, const Tensor& expected) {
  test.WithinUlps(MaxUlps(test.type(), expected.dtype())).Expect(expected);
}

}  // namespace

OpTest TestOf(const OpSample& sample) {
  OpTest test(sample.type);
  for (const auto& [slot, tensor] : sample.inputs)
    test = test.Input(slot, tensor);
  for (const auto& [name, value] : sample.attrs) test = test.Attr(name, value);
  for (const std::string& slot : sample.constant_slots)
    test = test.Constant(slot);
  return test;
}

std::vector<NamedTensor> ExpectedOutputs(const OpSample& sample) {
  std::vector<NamedTensor> outputs;
  for (const Tensor& tensor : RecordOf(sample.type).Expected(sample))
    outputs.push_back({sample.output_slots.at(outputs.size()), tensor});
  return outputs;
}

OpSample SampleOf(const OpTest& test) {
  OpSample sample = BareSample(test.type());
  for (const auto& [slot, tensor] : test.inputs())
    sample.inputs.push_back({slot, tensor});
  sample.attrs = test.attrs();
  return sample;
}

Tensor ReferenceOf(const OpTest& test) {
  return RecordOf(test.type()).Expected(SampleOf(test))[0];
}

void ExpectReference(const OpTest& test) {
  test.ExpectOutputs(ExpectedOutputs(SampleOf(test)));
}

int MaxUlps(const std::string& type, DataType dtype) {
  return RecordOf(type).MaxUlps(dtype);
}

OpTest WithOperand(const OpTest& test, const std::string& slot,
                   const std::string& attr, const Operand& operand) {
  const auto* tensor = std::get_if<Tensor>(&operand);
  return tensor ? test.Input(slot, *tensor)
                : test.Attr(attr, std::get<Scalar>(operand));
}

OpTest BinaryTest(const std::string& type, const Operand& x, const Operand& y) {
  OpTest test(type);
  if (type == "elementwise_div") test = test.Attr("zero_division", "zero");
  return WithOperand(WithOperand(test, "X", "scalar_x", x), "Y", "scalar_y", y);
}

void CheckBinary(const std::string& type, const Operand& x, const Operand& y) {
  ExpectNear(BinaryTest(type, x, y), BinaryReference(type, x, y));
}

void CheckUnary(const std::string& type, const Tensor& x) {
  ExpectNear(OpTest(type).Input("X", x), UnaryReference(type, x));
}

void CheckOutcome(const OpTest& test,
                  const std::function<Tensor()>& reference) {
  Tensor expected;
  try {
    expected = reference();
  } catch (const TypeError&) {
    return test.ExpectError<TypeError>();
  } catch (const OverflowError&) {
    return test.ExpectError<OverflowError>();
  } catch (const ValueError&) {
    return test.ExpectError<ValueError>();
  }
  ExpectNear(test, expected);
}

void CheckOutcome(const OpTest& test) {
  CheckOutcome(test, [&] { return ReferenceOf(test); });
}

void CheckBinaryOutcome(const std::string& type, const Operand& x,
                        const Operand& y) {
  CheckOutcome(BinaryTest(type, x, y),
               [&] { return BinaryReference(type, x, y); });
}

Tensor ValidY(const std::string& type, const Tensor& y) {
  if (type != "elementwise_pow" || !IsSignedInteger(y.dtype())) return y;
  Numbers values = ValuesOf(y);
  for (Number& value : values) value = value < 0 ? -1 - value : value;
  return MakeTensor(y.dtype(), y.dims(), values);
}

std::vector<DataType> DataTypesOf(const std::string& type) {
  return RecordOf(type).dtypes;
}

}  // namespace paddle::test
