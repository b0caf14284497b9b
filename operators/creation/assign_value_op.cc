#include <algorithm>
#include <mutex>

#include "framework/op/op_kernel.h"
#include "operators/families.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::ConstantTensor;
using framework::DataType;
using framework::Floats;
using framework::InferContext;
using framework::Ints;
using framework::Tensor;

Tensor ValueOf(const InferContext& ctx) {
  if (const auto* value = ctx.OptionalAttr<ConstantTensor>("value"))
    return *value->tensor;
  Tensor value(ctx.Output("Out").dtype, ctx.Output("Out").dims);
  VisitDataType(value.dtype(), [&]<typename T>() {
    const auto convert = [](auto number) {
      return platform::Convert<T>(number);
    };
    std::ranges::transform(ctx.Attr<Ints>("int64_values"), value.data<T>(),
                           convert);
    std::ranges::transform(ctx.Attr<Floats>("fp64_values"), value.data<T>(),
                           convert);
  });
  return value;
}

// Builds the tensor once. Every run's result is a view of it.
template <typename DeviceContext>
class AssignValueKernel : public framework::OpKernel<DeviceContext> {
 public:
  explicit AssignValueKernel(const InferContext& ctx) : value_(ValueOf(ctx)) {}

  void Compute(const framework::ExecutionContext& ctx) const override {
    if (ctx.GetPlace().is_cpu()) {
      ctx.Output("Out") = value_;
      return;
    }
    const std::lock_guard lock(mutex_);
    if (!on_gpu_.defined()) on_gpu_ = value_.To(ctx.GetPlace());
    ctx.Output("Out") = on_gpu_;
  }

 private:
  const Tensor value_;
  mutable std::mutex mutex_;
  mutable Tensor on_gpu_;
};

void InferAssignValueType(InferContext& ctx) {
  const DataType dtype = ctx.Attr<DataType>("dtype");
  const Ints& integers = ctx.Attr<Ints>("int64_values");
  if (IsFloat(dtype) ? !integers.empty()
                     : !ctx.Attr<Floats>("fp64_values").empty()) {
    throw TypeError("dtype is ", dtype, "; expected its elements in ",
                    IsFloat(dtype) ? "fp64_values" : "int64_values");
  }
  if (dtype != DataType::kUInt64) {
    for (const int64_t number : integers)
      framework::Scalar(number).RequireFitsIn(dtype);
  }
  ctx.Output("Out").dtype = dtype;
}

void InferAssignValueShape(InferContext& ctx) {
  const framework::Dims shape = ctx.Attr<Ints>("shape");
  auto count = std::ssize(ctx.Attr<Ints>("int64_values")) +
               std::ssize(ctx.Attr<Floats>("fp64_values"));
  if (const auto* value = ctx.OptionalAttr<ConstantTensor>("value")) {
    if (value->tensor->meta() !=
        framework::TensorMeta{ctx.Attr<DataType>("dtype"), shape})
      throw ValueError("value is ", value->tensor->meta(),
                       "; expected it to match dtype and shape");
    count += value->tensor->numel();
  }
  if (!shape.is_known() || NumElements(shape) != count) {
    throw ValueError("shape is ", shape, ", but there are ", count, " values");
  }
  ctx.Output("Out").dims = shape;
}

}  // namespace

void RegisterAssignValue(framework::OpRegistry& ops) {
  ops.Add(framework::OpDef("assign_value",
                           "A tensor whose elements are given in the program.")
              .Output("Out")
              .Attr<Ints>("shape", "The result's shape.")
              .Attr<DataType>("dtype", "The result's type.", DataType::kFloat32)
              .Attr<Ints>("int64_values",
                          "The elements, if integers or bools; a uint64 wraps.",
                          {})
              .Attr<Floats>("fp64_values", "The elements, if floats.", {})
              .OptionalAttr<ConstantTensor>(
                  "value",
                  "The elements of a large array, in place of those lists.")
              .InferType(InferAssignValueType)
              .InferShape(InferAssignValueShape)
              .Access(framework::MemoryAccess::kView)
              .ZeroGrad()
              .Kernels<AssignValueKernel>()
              .Pir("assign_value", {"-"})
              .Pir({.name = "full_int_array",
                    .renamed = {{"value", "values"}},
                    .implied = {{"shape", Ints{-1}}}}));
}

}  // namespace paddle::operators
