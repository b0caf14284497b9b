// The ops that move no data: the result is a view of X.

#include <algorithm>
#include <string>
#include <utility>

#include "framework/op_kernel.h"
#include "operators/families.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::Ints;
using framework::kUnknownSize;
using framework::OpDef;
using framework::Tensor;

template <typename DeviceContext, Tensor (Tensor::*kView)(const Dims&) const>
class ViewKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    Tensor& out = ctx.Output("Out");
    out = (ctx.Input("X").*kView)(out.dims());
  }
};

template <auto kView>
OpDef ViewOp(std::string type, std::string doc,
             Dims (*shape)(const InferContext&)) {
  return OpDef(std::move(type), std::move(doc))
      .Input("X")
      .Output("Out")
      .InferType([](InferContext& ctx) {
        ctx.Output("Out").dtype = ctx.Input("X").dtype;
      })
      .InferShape(
          [shape](InferContext& ctx) { ctx.Output("Out").dims = shape(ctx); })
      .Access(framework::MemoryAccess::kView)
      .template Kernel<ViewKernel<platform::CPUDeviceContext, kView>>()
      .template Kernel<ViewKernel<platform::CUDADeviceContext, kView>>();
}

Dims Unchanged(const InferContext& ctx) { return ctx.Input("X").dims; }

Dims Reshaped(const InferContext& ctx) {
  const Dims& from = ctx.Input("X").dims;
  const Dims asked = ctx.Attr<Ints>("shape");
  const auto refuse = [&](const char* reason) {
    return ValueError("cannot reshape ", from, " to ", asked, ": ", reason);
  };
  // A copied size that is unknown is on both sides, and cancels.
  Dims result = asked;
  Dims known_from = from;
  Dims known_result = asked;
  int inferred = -1;
  for (int axis = 0; axis < asked.rank(); ++axis) {
    if (asked[axis] < -1) throw refuse("a size is below -1");
    if (asked[axis] == -1) {
      if (inferred >= 0) throw refuse("only one size may be -1");
      inferred = axis;
      known_result[axis] = 1;
    } else if (asked[axis] == 0) {
      if (axis >= from.rank()) throw refuse("a 0 has no size of X to copy");
      result[axis] = known_result[axis] = from[axis];
      if (from[axis] == kUnknownSize) known_from[axis] = known_result[axis] = 1;
    }
  }
  const int64_t have = NumElements(known_from);
  const int64_t want = NumElements(known_result);
  if (have == kUnknownSize) return result;
  if (inferred < 0) {
    // An unknown size may yet be 0, which would make any counts agree.
    if (have != want && from.is_known())
      throw refuse("the element counts differ");
    return result;
  }
  if (want == 0) throw refuse("any size would do for the -1");
  if (have % want != 0)
    throw refuse("no size for the -1 makes the counts agree");
  result[inferred] = have / want;
  return result;
}

Dims Expanded(const InferContext& ctx) {
  const Dims& from = ctx.Input("X").dims;
  const Dims asked = ctx.Attr<Ints>("shape");
  const int added = asked.rank() - from.rank();
  Dims result = asked;
  bool is_valid = added >= 0;
  for (int axis = 0; axis < asked.rank() && is_valid; ++axis) {
    const bool keeps = asked[axis] == -1 && axis >= added;
    if (keeps) result[axis] = from[axis - added];
    is_valid = keeps || asked[axis] >= 0;
  }
  if (!is_valid || !MayBroadcastTo(from, result)) {
    throw ValueError("cannot expand ", from, " to ", asked,
                     ": only a size of 1 stretches, and -1 keeps a size of X");
  }
  return result;
}

}  // namespace

void RegisterViewOps(framework::OpRegistry& ops) {
  ops.Add(ViewOp<&Tensor::BroadcastTo>("assign", "X, under another name.",
                                       Unchanged));
  ops.Add(ViewOp<&Tensor::Reshape>("reshape2", "X's elements in another shape.",
                                   Reshaped)
              .Attr<Ints>("shape",
                          "The result's shape; 0 copies X's size, and one -1 "
                          "is inferred."));
  ops.Add(ViewOp<&Tensor::BroadcastTo>("expand_v2", "X broadcast to a shape.",
                                       Expanded)
              .Attr<Ints>("shape", "The result's shape; -1 keeps X's size."));
}

}  // namespace paddle::operators
