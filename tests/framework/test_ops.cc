#include "tests/framework/test_ops.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>

#include "framework/op/op_kernel.h"
#include "framework/op/op_registry.h"
#include "platform/errors.h"

namespace paddle::framework {

ScaleCalls scale_calls;

namespace {

using platform::CPUDeviceContext;

template <typename DeviceContext, typename T>
class ScaleKernel : public OpKernel<DeviceContext, T> {
 public:
  explicit ScaleKernel(const InferContext& ctx)
      : refuses_zero_(ctx.Attr<std::string>("on_zero") == "error") {
    ++scale_calls.kernel_constructions;
  }

  void Compute(const ExecutionContext& ctx) const override {
    const auto factor = static_cast<T>(ctx.Attr<int64_t>("factor"));
    const T* x = ctx.Input("X").data<T>();
    Tensor& out = ctx.Output("Out");
    for (int64_t i = 0; i < out.numel(); ++i) {
      if (refuses_zero_ && x[i] == 0) throw ZeroDivisionError("X has a zero");
      out.data<T>()[i] = x[i] * factor;
    }
  }

 private:
  bool refuses_zero_;
};

template <void (*compute)(const ExecutionContext&)>
class FunctionKernel : public OpKernel<CPUDeviceContext, int32_t> {
 public:
  void Compute(const ExecutionContext& ctx) const override { compute(ctx); }
};

// Clears the output first, so that memory shared with an input would show.
void Sum(const ExecutionContext& ctx) {
  const int64_t count = ctx.Output("Out").numel();
  auto* out = ctx.Output("Out").data<int32_t>();
  std::fill_n(out, count, 0);
  for (size_t k = 0; k < ctx.InputCount("X"); ++k) {
    const auto* x = ctx.Input("X", k).data<int32_t>();
    for (int64_t i = 0; i < count; ++i) out[i] += x[i];
  }
}

void AddBroadcast(const ExecutionContext& ctx) {
  Tensor& out = ctx.Output("Out");
  Values sums = ValuesOf(ctx.Input("X").BroadcastTo(out.dims()));
  const Values y = ValuesOf(ctx.Input("Y").BroadcastTo(out.dims()));
  for (size_t i = 0; i < sums.size(); ++i) sums[i] += y[i];
  out.CopyFrom(Tensor::Of(out.dims(), sums));
}

void Reverse(const ExecutionContext& ctx) {
  ctx.Output("Out") = Reversed(ctx.Input("X"));
}

void Flatten(const ExecutionContext& ctx) {
  ctx.Output("Out") = ctx.Input("X").Reshape(ctx.Output("Out").dims());
}

void Iota(const ExecutionContext& ctx) {
  auto* out = ctx.Output("Out").data<int32_t>();
  std::iota(out, out + ctx.Output("Out").numel(), 0);
}

void SameType(InferContext& ctx) {
  ctx.Output("Out").dtype = ctx.Input("X").dtype;
}

void SameShape(InferContext& ctx) {
  ctx.Output("Out").dims = ctx.Input("X").dims;
}

void Nonzero(const ExecutionContext& ctx) {
  const Tensor& x = ctx.Input("X");
  Values found;
  std::copy_if(x.data<int32_t>(), x.data<int32_t>() + x.numel(),
               std::back_inserter(found), std::identity());
  std::ranges::copy(
      found, ctx.AllocateOutput("Out", {std::ssize(found)}).data<int32_t>());
}

OpDef Unary(const std::string& type, Arity arity = Arity::kOne) {
  return OpDef(type, "For tests.")
      .Input("X", arity)
      .Output("Out")
      .InferType(SameType)
      .InferShape(SameShape);
}

bool RegisterTestOps() {
  OpRegistry& registry = OpRegistry::Global();
  registry.Add(Unary("test_scale")
                   .Attr<int64_t>("factor", "The multiplier.", 2)
                   .ChoiceAttr("on_zero", "What 0 gives.", {"zero", "error"})
                   .InferType([](InferContext& ctx) {
                     ++scale_calls.type_inferences;
                     SameType(ctx);
                   })
                   .InferShape([](InferContext& ctx) {
                     ++scale_calls.shape_inferences;
                     SameShape(ctx);
                   })
                   .Kernels<ScaleKernel>(TypeList<int32_t, float>()));
  registry.Add(Unary("test_sum", Arity::kList).Kernel<FunctionKernel<Sum>>());
  registry.Add(Unary("test_add")
                   .Input("Y")
                   .InferShape([](InferContext& ctx) {
                     ctx.Output("Out").dims =
                         Broadcast(ctx.Input("X").dims, ctx.Input("Y").dims);
                   })
                   .Access(MemoryAccess::kElementwise)
                   .Kernel<FunctionKernel<AddBroadcast>>());
  registry.Add(Unary("test_reverse")
                   .Access(MemoryAccess::kView)
                   .Kernel<FunctionKernel<Reverse>>());
  registry.Add(Unary("test_flatten")
                   .InferShape([](InferContext& ctx) {
                     ctx.Output("Out").dims.push_back(
                         NumElements(ctx.Input("X").dims));
                   })
                   .Access(MemoryAccess::kView)
                   .Kernel<FunctionKernel<Flatten>>());
  registry.Add(Unary("test_iota")
                   .InferShape([](InferContext& ctx) {
                     const Tensor* x = ctx.InputTensor("X");
                     ctx.Output("Out").dims = {x ? x->At(0).To<int64_t>()
                                                 : kUnknownSize};
                   })
                   .Kernel<FunctionKernel<Iota>>());
  registry.Add(Unary("test_nonzero")
                   .InferShape([](InferContext& ctx) {
                     ctx.Output("Out").dims = {kUnknownSize};
                   })
                   .Access(MemoryAccess::kAllocatesOutputs)
                   .Kernel<FunctionKernel<Nonzero>>());
  registry.Add(Unary("test_branch")
                   .Attr<BlockIndex>("body", "Never run.")
                   .Kernel<FunctionKernel<Sum>>());
  return true;
}

[[maybe_unused]] const bool registered = RegisterTestOps();

}  // namespace

OpDesc Op(const std::string& type, const Strings& x, const std::string& out,
          const AttributeMap& attrs) {
  return {type, {{"X", x}}, {{"Out", {out}}}, attrs};
}

OpDesc Add(const std::string& x, const std::string& y, const std::string& out) {
  return {"test_add", {{"X", {x}}, {"Y", {y}}}, {{"Out", {out}}}};
}

ProgramDesc Program(const Strings& inputs, const std::vector<OpDesc>& ops,
                    const Strings& outputs) {
  ProgramDesc program;
  for (const std::string& name : inputs) {
    program.AddInput(name, {DataType::kInt32, {kUnknownSize}});
  }
  for (const OpDesc& op : ops) program.AppendOp(op);
  for (const std::string& name : outputs) program.AddOutput(name);
  return program;
}

Tensor Vector(const Values& values) {
  return Tensor::Of({std::ssize(values)}, values);
}

Tensor Counting(const Dims& dims) {
  Values values(NumElements(dims));
  std::iota(values.begin(), values.end(), 0);
  return Tensor::Of(dims, values);
}

Values ValuesOf(const Tensor& tensor) { return tensor.ToVector<int32_t>(); }

Tensor Reversed(const Tensor& tensor) {
  const int64_t size = tensor.dims()[0];
  return tensor.Slice(0, size - 1, size, -1);
}

}  // namespace paddle::framework
