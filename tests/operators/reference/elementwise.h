// What the elementwise ops must compute, an element at a time. A type or a
// scalar that an op must refuse throws the same error here.

#pragma once

#include <string>
#include <vector>

#include "tests/operators/reference/operand.h"

namespace paddle::test {

std::vector<std::string> BinaryOpTypes();
std::vector<std::string> UnaryOpTypes();

// An integer divisor of 0 gives 0.
Tensor BinaryReference(const std::string& type, const Operand& x,
                       const Operand& y);
Tensor UnaryReference(const std::string& type, const Tensor& x);
Tensor CastReference(const Tensor& x, DataType dtype);
Tensor WhereReference(const Tensor& condition, const Operand& x,
                      const Operand& y);

// Whether the op computes on operands of `dtype`.
bool Accepts(const std::string& type, DataType dtype);

// How far a result of `dtype` may be from the reference's.
int MaxUlps(const std::string& type, DataType dtype);

}  // namespace paddle::test
