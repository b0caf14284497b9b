#pragma once

#include "framework/op/op_def.h"
#include "tests/operators/common/samples.h"
#include "tests/stress/op_call.h"

namespace paddle::test {

// Makes seeded mistakes in the calls of one op.
class OpMutator {
 public:
  explicit OpMutator(const framework::OpDef& op) : op_(op) {}

  // With any values for the required inputs and attributes.
  OpCall AnyCall();

  // Changes a rank, size, type, element, attribute or slot.
  void Mutate(OpCall& call);

 private:
  int64_t AnyInteger();
  double AnyFloat();
  DataType AnyType();
  Dims AnyShape();
  Tensor AnyTensor(DataType dtype, const Dims& dims);
  framework::Attribute AnyValue(framework::AttrType type);

  void MutateTensor(Tensor& tensor);
  void MutateAttribute(const framework::AttrDef& attr, AttributeMap& attrs);
  void MutateSlots(OpCall& call);

  const framework::OpDef& op_;
  Sampler sampler_;
};

}  // namespace paddle::test
