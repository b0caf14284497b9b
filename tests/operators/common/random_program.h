#pragma once

#include <cstdint>
#include <vector>

#include "framework/op/op_def.h"
#include "paddle/paddlet.h"
#include "tests/operators/common/samples.h"

namespace paddle::test {

std::vector<const framework::OpDef*> ElementwiseOps();

// What `op` needs to accept operands that all have one shape.
AttributeMap NeededAttrs(const framework::OpDef& op);

// Up to 40 ops, nearly all elementwise, on inputs whose sizes are unknown.
class RandomProgram {
 public:
  enum class Ops : uint8_t {
    kAll,
    kExact,  // Those that give the same bits on every device.
  };

  explicit RandomProgram(Sampler& sampler, Ops ops = Ops::kAll);

  const ProgramDesc& desc() const { return program_; }

  // New inputs, of any layout.
  FeedMap Feed();

 private:
  Var Pick();
  Scalar PickScalar();
  Var NewValue();
  Var Call(const framework::OpDef& op);

  Sampler& sampler_;
  const Ops ops_;
  std::vector<DataType> dtypes_;
  Program program_;
  std::vector<Var> inputs_;
  std::vector<Var> values_;
};

}  // namespace paddle::test
