#include "tests/operators/common/checks.h"

#include <variant>

namespace paddle::test {
namespace {

void ExpectNear(const OpTest& test, const std::string& type,
                const Tensor& expected) {
  test.WithinUlps(MaxUlps(type, expected.dtype())).Expect(expected);
}

}  // namespace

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
  ExpectNear(BinaryTest(type, x, y), type, BinaryReference(type, x, y));
}

void CheckUnary(const std::string& type, const Tensor& x) {
  ExpectNear(OpTest(type).Input("X", x), type, UnaryReference(type, x));
}

void CheckOutcome(const OpTest& test, const std::function<Tensor()>& reference,
                  const std::string& type) {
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
  ExpectNear(test, type, expected);
}

void CheckBinaryOutcome(const std::string& type, const Operand& x,
                        const Operand& y) {
  CheckOutcome(
      BinaryTest(type, x, y), [&] { return BinaryReference(type, x, y); },
      type);
}

Tensor ValidY(const std::string& type, const Tensor& y) {
  if (type != "elementwise_pow" || !IsSignedInteger(y.dtype())) return y;
  Numbers values = ValuesOf(y);
  for (Number& value : values) value = value < 0 ? -1 - value : value;
  return MakeTensor(y.dtype(), y.dims(), values);
}

std::vector<DataType> DataTypesOf(const std::string& type) {
  std::vector<DataType> dtypes(kAllDataTypes.begin(), kAllDataTypes.end());
  std::erase_if(dtypes, [&](DataType dtype) { return !Accepts(type, dtype); });
  return dtypes;
}

}  // namespace paddle::test
