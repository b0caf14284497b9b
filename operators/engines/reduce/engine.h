// What a device supplies: single passes. compute.h puts them together.

#pragma once

#include "framework/op/op_def.h"
#include "framework/tensor/tensor.h"
#include "operators/engines/reduce/method.h"
#include "operators/engines/reduce/pass.h"
#include "operators/engines/reduce/sink.h"

namespace paddle::operators::reduce {

enum class Purpose : uint8_t { kReduce, kScan };

struct Direction {
  bool exclusive;
  bool reverse;
};

// Makes each term of a sum ((x - center) * scale)^2.
struct Squares {
  const double* centers = nullptr;  // [outer, inner]. Null means plain x^2.
  double scale = 1;
};

struct Job {
  Method method;
  const void* input;
  Sink sink;
  // For a scan: its direction and, if it has several chunks, the total of all
  // that comes before each.
  Direction direction = {};
  const void* carries = nullptr;
  // Only on the CPU, for a compensated sum of floats.
  const Squares* squares = nullptr;
};

class Engine {
 public:
  virtual ~Engine() = default;

  virtual Pass Plan(const Extent& extent, const Method& method,
                    Purpose purpose) const = 0;

  // Leaves [outer, chunks, inner]. The pass may be one planned for a scan.
  virtual void Reduce(const Pass& pass, const Job& job) const = 0;

  // Leaves [outer, length, inner].
  virtual void Scan(const Pass& pass, const Job& job) const = 0;

  // As the `cast` op does, between dense tensors of different types.
  virtual void Cast(const framework::Tensor& from,
                    framework::Tensor& to) const = 0;
};

// Each gives the op a kernel that calls Compute with the device's engine. A
// build without CUDA adds none for it.
void AddCpuKernel(framework::OpDef& op);
void AddCudaKernel(framework::OpDef& op);

}  // namespace paddle::operators::reduce
