// Runs ops under OpTest against their references.

#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "paddle/testing/op_test.h"
#include "tests/operators/common/elementwise_record.h"
#include "tests/operators/common/samples.h"

namespace paddle::test {

OpTest TestOf(const OpSample& sample);
OpSample SampleOf(const OpTest& test);

// What the op's record says of the sample, by output slot.
std::vector<NamedTensor> ExpectedOutputs(const OpSample& sample);

// What the op's record says of the test's first output.
Tensor ReferenceOf(const OpTest& test);

// Expects the record's required outputs, within the test's own tolerance.
void ExpectReference(const OpTest& test);

// How far a result of `dtype` may be from the reference's.
int MaxUlps(const std::string& type, DataType dtype);

// Gives a tensor as the input `slot`, and a scalar as the attribute `attr`.
OpTest WithOperand(const OpTest& test, const std::string& slot,
                   const std::string& attr, const Operand& operand);

// The op on `x` and `y`. As in the reference, an integer divisor of 0 gives 0.
OpTest BinaryTest(const std::string& type, const Operand& x, const Operand& y);

// These expect the reference's result. If the reference throws, the test fails,
// so that an error in one element cannot hide all the others.
void CheckBinary(const std::string& type, const Operand& x, const Operand& y);
void CheckUnary(const std::string& type, const Tensor& x);

// Expects what `reference` gives, by default the record's, or the TypeError,
// OverflowError or ValueError that it throws.
void CheckOutcome(const OpTest& test, const std::function<Tensor()>& reference);
void CheckOutcome(const OpTest& test);
void CheckBinaryOutcome(const std::string& type, const Operand& x,
                        const Operand& y);

// `y`, but with no negative integers if the op is elementwise_pow.
Tensor ValidY(const std::string& type, const Tensor& y);

// The dtypes that the op computes on.
std::vector<DataType> DataTypesOf(const std::string& type);

// A suite that has op types for parameters, and is instantiated with OpName.
class PerOpTest : public ::testing::TestWithParam<std::string> {
 protected:
  const std::string type = GetParam();
  Sampler sampler;
};

inline std::string OpName(const ::testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace paddle::test
