// The ops that keep X's elements in their order. The result is a view of X,
// unless its strides allow none.

#include <algorithm>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/composite.h"
#include "operators/families.h"
#include "operators/shape/gradients.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::Ints;
using framework::kUnknownSize;
using framework::OpDef;
using framework::Tensor;

constexpr IntsArgument kNewShape = {"shape", "Shape", "ShapeTensor"};
constexpr IntsArgument kExpandedShape = {"shape", "Shape",
                                         "expand_shapes_tensor"};
constexpr IntsArgument kExactShape = {"shape", "Shape"};
constexpr IntsArgument kSqueezedAxes = {"axes", "AxesTensor", "",
                                        /*has_paddle_slot=*/false};
constexpr IntsArgument kNewAxes = {"axes", "AxesTensor", "AxesTensorList"};

template <typename DeviceContext, Tensor (Tensor::*kView)(const Dims&) const>
class ViewKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    Tensor& out = ctx.Output("Out");
    out = (ctx.Input("X").*kView)(out.dims());
  }
};

template <auto kView = &Tensor::Reshape>
OpDef ViewOp(std::string type, std::string doc,
             Dims (*shape)(const InferContext& ctx, const Dims& from)) {
  return OpDef(std::move(type), std::move(doc))
      .Input("X")
      .Output("Out")
      .InferType(KeepType)
      .InferShape([shape](InferContext& ctx) {
        ctx.Output("Out").dims = shape(ctx, ctx.Input("X").dims);
      })
      .Access(framework::MemoryAccess::kView)
      .Grad(gradient::OfReshape)
      .template Kernel<ViewKernel<platform::CPUDeviceContext, kView>>()
      .template Kernel<ViewKernel<platform::CUDADeviceContext, kView>>();
}

Dims Unchanged(const InferContext& /*ctx*/, const Dims& from) { return from; }

// A 0 that the run computed may be the size that makes X empty, moved to
// another axis. PaddlePaddle 3 then copies nothing.
bool ZerosAreSizes(const Dims& from, const Dims& asked) {
  if (std::ranges::count(from, 0) == 0 || std::ranges::count(asked, 0) == 0)
    return false;
  bool copies_a_zero = false;
  for (int axis = 0; axis < asked.rank(); ++axis) {
    if (asked[axis] != 0) continue;
    if (axis >= from.rank()) return true;
    copies_a_zero |= from[axis] == 0;
  }
  return !copies_a_zero;
}

Dims WithOnesForZeros(Dims dims) {
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (dims[axis] == 0) dims[axis] = 1;
  }
  return dims;
}

Dims Reshaped(const InferContext& ctx, const Dims& from) {
  const std::optional<Ints> shape = kNewShape.Read(ctx);
  if (!shape) return UnknownDims(kNewShape.Count(ctx));
  const Dims asked = *shape;
  const auto refuse = [&](const char* reason) {
    return ValueError("cannot reshape ", from, " to ", asked, ": ", reason);
  };
  const bool infers = std::ranges::count(asked, -1) > 0;
  const bool copies = !kNewShape.Slot(ctx) || !ZerosAreSizes(from, asked);
  // A size that is on both sides cancels, if it is unknown, or if it is a 0
  // that would hide the size of the -1.
  Dims result = asked;
  Dims known_from = from;
  Dims known_result = asked;
  if (!copies && infers) {
    known_from = WithOnesForZeros(from);
    known_result = WithOnesForZeros(asked);
  }
  int inferred = -1;
  for (int axis = 0; axis < asked.rank(); ++axis) {
    if (asked[axis] < -1) throw refuse("a size is below -1");
    if (asked[axis] == -1) {
      if (inferred >= 0) throw refuse("only one size may be -1");
      inferred = axis;
      known_result[axis] = 1;
    } else if (asked[axis] == 0 && copies) {
      if (axis >= from.rank()) throw refuse("a 0 has no size of X to copy");
      result[axis] = known_result[axis] = from[axis];
      if (from[axis] == kUnknownSize || (from[axis] == 0 && infers))
        known_from[axis] = known_result[axis] = 1;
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
  if (have % want != 0)
    throw refuse("no size for the -1 makes the counts agree");
  result[inferred] = have / want;
  return result;
}

Dims ReshapedExactly(const InferContext& ctx, const Dims& from) {
  const Dims result = ShapeOrHint(ctx, kExactShape);
  if (!framework::MayBeEqual({NumElements(from)}, {NumElements(result)})) {
    throw ValueError("cannot reshape ", from, " to ", result,
                     ": the element counts differ");
  }
  return result;
}

Dims Flattened(const InferContext& ctx, const Dims& from) {
  const int rank = std::max(from.rank(), 1);
  const int first = AxisIn(rank, ctx.Attr<int64_t>("start_axis"), "start_axis");
  const int last = AxisIn(rank, ctx.Attr<int64_t>("stop_axis"), "stop_axis");
  if (last < first) {
    throw ValueError("start_axis is ", first, " and stop_axis is ", last,
                     "; expected them in order");
  }
  if (from.rank() == 0) return {1};
  return Splice(from, first, last + 1, {SizeOfAxes(from, first, last + 1)});
}

Dims AsMatrix(const InferContext& ctx, const Dims& from) {
  const int64_t axis = ctx.Attr<int64_t>("axis");
  if (axis < 0 || axis > from.rank())
    throw ValueError("axis is ", axis, "; expected from 0 to ", from.rank());
  const auto cut = static_cast<int>(axis);
  return {SizeOfAxes(from, 0, cut), SizeOfAxes(from, cut, from.rank())};
}

// Until a size is known, it is taken for 1 only if its axis is listed.
Dims Squeezed(const InferContext& ctx, const Dims& from) {
  const std::optional<Ints> axes = kSqueezedAxes.Read(ctx);
  if (!axes)
    return UnknownDims(std::max(from.rank() - kSqueezedAxes.Count(ctx), 0));
  Dims is_listed = Dims::Filled(framework::kMaxRank, 0);
  for (const int64_t axis : *axes)
    is_listed[AxisIn(std::max(from.rank(), 1), axis, "an axis")] = 1;
  Dims result;
  for (int axis = 0; axis < from.rank(); ++axis) {
    const bool goes = is_listed[axis] != 0
                          ? from[axis] == 1 || from[axis] == kUnknownSize
                          : axes->empty() && from[axis] == 1;
    if (!goes) result.push_back(from[axis]);
  }
  return result;
}

Dims Unsqueezed(const InferContext& ctx, const Dims& from) {
  const std::optional<Ints> axes = kNewAxes.Read(ctx);
  if (!axes) return UnknownDims(from.rank() + kNewAxes.Count(ctx));
  Dims result = from;
  for (const int64_t given : *axes) {
    const int axis = AxisIn(result.rank() + 1, given, "an axis");
    result = Splice(result, axis, axis, {1});
  }
  return result;
}

Dims Expanded(const InferContext& ctx, const Dims& from) {
  const std::optional<Ints> shape = kExpandedShape.Read(ctx);
  if (!shape) return UnknownDims(kExpandedShape.Count(ctx));
  const Dims asked = *shape;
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

Var ExpandAs(const CompositeContext& ctx, const Var& x) {
  if (ctx.HasInput("Y")) return sym::BroadcastLike(x, ctx.Value("Y"));
  return x.Then("expand_v2", {{"shape", ctx.Attr<Ints>("target_shape")}});
}

OpDef With(OpDef op, const IntsArgument& argument, std::string doc) {
  argument.AddTo(op, std::move(doc));
  return op;
}

}  // namespace

void RegisterReshapeOps(framework::OpRegistry& ops) {
  ops.Add(ViewOp<&Tensor::BroadcastTo>("assign", "A copy of X.", Unchanged)
              .Trait(CopyTrait())
              .Grad(gradient::OfAssign)
              .Pir("assign")
              .Pir("assign_out", {"X", "-"})
              .Pir("share_data")
              .Alias({"share_data"})
              // Of real numbers.
              .Pir("conj")
              .Alias({"conj"}));
  ops.Add(With(ViewOp("reshape2", "X's elements in another shape.", Reshaped),
               kNewShape,
               "The result's shape; 0 copies X's size, and one -1 is "
               "inferred. When an input gives the shape of an empty X, each 0 "
               "means a size of 0 instead, if copying could not keep X's empty "
               "axis. So [0, -1] turns [1, 0, 4] into [0, 4].")
              .Pir("reshape")
              .Pir("legacy_reshape")
              .Alias({"reshape"})
              .Ignores({"inplace"})
              .SideOutputs({"XShape"}));
  ops.Add(With(
      ViewOp("reshape_to",
             "reshape2, but with no special meaning for a size of 0 or -1.",
             ReshapedExactly),
      kExactShape, "The result's shape."));
  ops.Add(ViewOp("flatten_contiguous_range",
                 "X with neighbouring axes merged into one.", Flattened)
              .Attr<int64_t>("start_axis", "The first axis to merge.", 1)
              .Attr<int64_t>("stop_axis", "The last axis to merge.", 1)
              .Pir("flatten")
              .SideOutputs({"XShape"}));
  ops.Add(ViewOp("flatten2", "X as a matrix.", AsMatrix)
              .Attr<int64_t>("axis",
                             "The axes before this one make the rows, and the "
                             "rest the columns.",
                             1)
              .Alias({"flatten"})
              .SideOutputs({"XShape"}));
  ops.Add(With(ViewOp("squeeze2", "X without axes of size 1.", Squeezed),
               kSqueezedAxes,
               "The axes to drop if their size is 1. None means all such axes.")
              .Pir("squeeze")
              .Alias({"squeeze"})
              .SideOutputs({"XShape"}));
  ops.Add(With(ViewOp("unsqueeze2", "X with more axes of size 1.", Unsqueezed),
               kNewAxes,
               "Where to insert an axis of size 1, one after another.")
              .Pir("unsqueeze")
              .Alias({"unsqueeze"})
              .SideOutputs({"XShape"}));
  ops.Add(With(ViewOp<&Tensor::BroadcastTo>(
                   "expand_v2", "X broadcast to a shape.", Expanded),
               kExpandedShape, "The result's shape; -1 keeps X's size.")
              .Grad(gradient::OfExpand)
              .Pir("expand"));
  ops.Add(Composite("expand_as_v2", "X broadcast to the shape of Y.", ExpandAs)
              .Input("Y", framework::Arity::kOptional)
              .Attr<Ints>("target_shape",
                          "The result's shape, unless Y is given.", {})
              .Pir("expand_as"));
}

}  // namespace paddle::operators
