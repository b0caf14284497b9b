#include "paddle/inference/slot.h"

#include <algorithm>
#include <array>
#include <utility>

#include "platform/threads/thread_pool.h"

namespace paddle::inference {
namespace {

// In the order of paddle_infer::DataType.
constexpr std::array kPaddleTypes = {
    DataType::kFloat32, DataType::kInt64,   DataType::kInt32,
    DataType::kUInt8,   DataType::kInt8,    DataType::kFloat16,
    DataType::kBool,    DataType::kFloat64, DataType::kBFloat16};

bool Holds(const Tensor& memory, const Dims& dims) {
  return memory.defined() && memory.numel() >= NumElements(dims);
}

// The first elements of the memory, in that shape.
Tensor Front(const Tensor& memory, const Dims& dims) {
  if (memory.dims() == dims) return memory;
  return memory.Contiguous().View(dims, DenseStrides(dims));
}

}  // namespace

paddle_infer::DataType ToPaddle(DataType dtype) {
  const auto* found = std::ranges::find(kPaddleTypes, dtype);
  if (found == kPaddleTypes.end())
    throw TypeError("Paddle Inference has no name for the type ", dtype);
  return static_cast<paddle_infer::DataType>(found - kPaddleTypes.begin());
}

DataType FromPaddle(paddle_infer::DataType type) {
  const auto index = static_cast<size_t>(type);
  if (index >= kPaddleTypes.size())
    throw TypeError("Paddle Inference has no type ", index);
  return kPaddleTypes[index];
}

Slot::Slot(Role role, std::string name, DataType dtype,
           std::shared_ptr<Device> device)
    : role_(role),
      name_(std::move(name)),
      dtype_(dtype),
      device_(std::move(device)) {}

DataType Slot::dtype() const {
  const Tensor memory = Load().memory;
  return memory.defined() ? memory.dtype() : dtype_;
}

Place Slot::place() const {
  const Tensor memory = Load().memory;
  return memory.defined() ? memory.place() : device_->place;
}

Tensor Slot::Value() const {
  const State state = Load();
  if (state.has_dims && Holds(state.memory, state.dims))
    return Front(state.memory, state.dims);
  if (role_ == Role::kOutput)
    throw ValueError(Subject(), " has no value until a run has succeeded");
  throw ValueError(Subject(), " has not been given data",
                   state.has_dims ? StrCat(" of the shape ", state.dims) : "");
}

Tensor Slot::Value(DataType dtype) const {
  Tensor value = Value();
  if (value.dtype() != dtype)
    throw TypeError(Subject(), " is ", value.meta(), "; asked for ", dtype);
  return value;
}

Tensor Slot::CopyToCpu() const {
  const Tensor value = Value();
  Tensor copy(value.dtype(), value.dims());
  CopyTo(copy);
  return copy;
}

void Slot::CopyTo(Tensor destination) const {
  const platform::ScopedThreads threads(device_->threads);
  destination.CopyFrom(Value(destination.dtype()));
}

void Slot::Share(Tensor memory) {
  if (role_ == Role::kOutput && !memory.is_contiguous())
    throw ValueError("the memory for ", Subject(), " is not contiguous");
  if (!memory.place().is_cpu()) device_->is_shared = true;
  const Dims dims = memory.dims();
  Store({.memory = std::move(memory),
         .is_borrowed = true,
         .has_dims = true,
         .dims = dims,
         .lod = lod()});
}

void Slot::Reshape(const Dims& dims) {
  RequireInput("reshape");
  if (std::ranges::any_of(dims, [](int64_t size) { return size < 0; })) {
    throw ValueError("cannot reshape ", Subject(), " to ", dims,
                     "; expected sizes of 0 or more");
  }
  State state = Load();
  state.has_dims = true;
  state.dims = dims;
  Store(std::move(state));
}

void Slot::SetLod(Lod lod) {
  RequireInput("set the LoD of");
  State state = Load();
  state.lod = std::move(lod);
  Store(std::move(state));
}

Dims Slot::RequireDims() const {
  RequireInput("write to");
  const State state = Load();
  if (!state.has_dims)
    throw ValueError(Subject(), " has no shape; call Reshape first");
  return state.dims;
}

Tensor Slot::Allocate(DataType dtype, Place place) {
  const Dims dims = RequireDims();
  State state = Load();
  if (state.is_borrowed || !Holds(state.memory, dims) ||
      state.memory.dtype() != dtype || state.memory.place() != place) {
    state.memory = Tensor(dtype, dims, place);
    state.is_borrowed = false;
    Store(state);
  }
  return Front(state.memory, dims);
}

void Slot::CopyFrom(const Tensor& source) {
  RequireInput("write to");
  const platform::ScopedThreads threads(device_->threads);
  Reshape(source.dims());
  Allocate(source.dtype(), device_->place).CopyFrom(source);
}

void Slot::Clear() {
  State state = Load();
  Store(state.is_borrowed ? State{std::move(state.memory), true} : State());
}

void Slot::Deliver(const Tensor& result, Lod lod) {
  State state = Load();
  if (!state.is_borrowed) {
    state.memory = result;
  } else if (state.memory.dtype() == result.dtype() &&
             Holds(state.memory, result.dims())) {
    Front(state.memory, result.dims()).CopyFrom(result);
  } else {
    throw ValueError(Subject(), " is ", result.meta(),
                     ", which does not fit the shared memory of ",
                     state.memory.meta());
  }
  state.has_dims = true;
  state.dims = result.dims();
  state.lod = std::move(lod);
  Store(std::move(state));
}

Slot::State Slot::Load() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void Slot::Store(State state) {
  const std::lock_guard lock(mutex_);
  std::swap(state_, state);
}

std::string Slot::Subject() const {
  return (role_ == Role::kInput ? "the input " : "the output ") + Quote(name_);
}

void Slot::RequireInput(const char* action) const {
  if (role_ != Role::kInput)
    throw ValueError("cannot ", action, " ", Subject(), "; only a run does");
}

}  // namespace paddle::inference
