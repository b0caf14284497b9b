#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "paddle/api/types.h"
#include "paddle/inference/paddle_api.h"

namespace paddle::inference {

using Lod = std::vector<std::vector<size_t>>;

// What a predictor runs on. Its slots have it too, since they may outlive it.
struct Device {
  Place place;
  int threads = 0;  // For ScopedThreads.
  // Whether the caller may have GPU work in flight on a slot's memory.
  std::atomic<bool> is_shared = false;
};

// PaddlePaddle's name for a type, and the other way. They throw TypeError if
// there is none.
paddle_infer::DataType ToPaddle(DataType dtype);
DataType FromPaddle(paddle_infer::DataType type);

// One input or output of a predictor: what its handles refer to.
//
// As in PaddlePaddle, it is a shape and some memory, which change apart. It has
// a value if the memory is large enough for the shape.
class Slot {
 public:
  enum class Role { kInput, kOutput };

  // It reports `dtype` for as long as it has no memory.
  Slot(Role role, std::string name, DataType dtype,
       std::shared_ptr<Device> device);

  const std::string& name() const { return name_; }
  bool is_input() const { return role_ == Role::kInput; }
  Device& device() const { return *device_; }
  Dims dims() const { return Load().dims; }
  Lod lod() const { return Load().lod; }
  DataType dtype() const;
  Place place() const;

  // A view of the memory. Throws ValueError if there is no value, or TypeError
  // if it is not of `dtype`.
  Tensor Value() const;
  Tensor Value(DataType dtype) const;

  // A dense copy of the value, on the CPU.
  Tensor CopyToCpu() const;
  void CopyTo(Tensor destination) const;

  // Runs then read `memory`, or write to it.
  void Share(Tensor memory);

  // For an input.

  void Reshape(const Dims& dims);
  void SetLod(Lod lod);
  // Throws unless Reshape has been called.
  Dims RequireDims() const;
  // Memory for the shape, which is kept from the last call if it will do.
  Tensor Allocate(DataType dtype, Place place);
  // Takes the source's shape too.
  void CopyFrom(const Tensor& source);

  // For an output.

  void Clear();
  void Deliver(const Tensor& result, Lod lod);

 private:
  struct State {
    Tensor memory;
    bool is_borrowed = false;
    bool has_dims = false;
    Dims dims = {0};
    Lod lod;
  };

  // The lock keeps a host from crashing if its threads share a predictor by
  // mistake. Nothing is freed under it, since that may need Python's GIL.
  State Load() const;
  void Store(State state);

  std::string Subject() const;
  void RequireInput(const char* action) const;

  const Role role_;
  const std::string name_;
  const DataType dtype_;
  const std::shared_ptr<Device> device_;
  mutable std::mutex mutex_;
  State state_;
};

}  // namespace paddle::inference
