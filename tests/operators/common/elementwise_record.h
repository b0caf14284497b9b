// Records for ops that compute an element at a time. They bring their own
// samples, and a reference that promotes and broadcasts. A type or a scalar
// that an op must refuse throws the same error in the reference.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/operators/common/op_record.h"

namespace paddle::test {

enum class Signature : uint8_t {
  kPromoted,  // The result has the operands' promoted type.
  kFloat,     // So too, but integers and bools become float32 first.
  kPredicate,
  kLogical,  // A predicate whose operands need no common type.
};

// Computes one element of `dtype`. A unary op ignores its second operand.
using ElementFunction = std::function<Number(Number, Number, DataType dtype)>;

// For what is exact on Numbers, or, for transcendentals, as good as exact.
ElementFunction OnNumbers(Number (*function)(Number, Number));

// An op of X alone, or of X and Y. These also join the exhaustive tests of
// tests/operators/math and tests/operators/engines.
OpRecord UnaryRecord(const char* type, Signature signature,
                     Number (*function)(Number));
OpRecord UnaryRecord(const char* type, Signature signature,
                     ElementFunction function);
OpRecord BinaryRecord(const char* type, Signature signature,
                      ElementFunction function);

// An X of evenly spaced floats on both sides of 0, with 0 itself and a NaN.
OpSample Sweep(Draw& draw);

// An op of X and of attributes, which gives floats. Its samples have the
// default attributes, and then each of `attrs`.
OpRecord ActivationRecord(const char* type,
                          Number (*formula)(Number x, const OpSample&),
                          std::vector<framework::AttributeMap> attrs = {});

// The ops whose records say Elementwise, as all of these do.
std::vector<std::string> ElementwiseOpTypes();

// The ops that have a record from UnaryRecord, or from BinaryRecord.
std::vector<std::string> UnaryOpTypes();
std::vector<std::string> BinaryOpTypes();

Tensor UnaryReference(const std::string& type, const Tensor& x);
// An integer divisor of 0 gives 0.
Tensor BinaryReference(const std::string& type, const Operand& x,
                       const Operand& y);

}  // namespace paddle::test
