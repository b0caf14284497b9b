#pragma once

#include <cstdint>
#include <vector>

#include "paddle/paddlet.h"
#include "tests/operators/common/op_record.h"
#include "tests/operators/common/samples.h"

namespace paddle::test {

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
  Var Call(const OpRecord& record);

  Sampler& sampler_;
  const Ops ops_;
  std::vector<DataType> dtypes_;
  Program program_;
  std::vector<Var> inputs_;
  std::vector<Var> values_;
};

}  // namespace paddle::test
