// The ops that cut X into views along an axis.

#include <algorithm>
#include <any>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/families.h"
#include "operators/shape/gradients.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Ints;
using framework::kUnknownSize;
using framework::MemoryAccess;
using framework::OpDef;
using framework::Tensor;

constexpr IntArgument kSplitAxis = {"axis", "AxisTensor"};
constexpr IntsArgument kSections = {"sections", "SectionsTensorList"};

// `num` need not be given, since the outputs say as much.
int64_t CountParts(const InferContext& ctx, framework::Key slot) {
  const auto parts = static_cast<int64_t>(ctx.OutputCount(slot));
  const int64_t num = ctx.Attr<int64_t>("num");
  if (num != 0 && num != parts)
    throw ValueError("num is ", num, ", but there are ", parts, " outputs");
  return parts;
}

size_t CountSplitOutputs(const InferContext& ctx) {
  const int64_t num = ctx.Attr<int64_t>("num");
  return num > 0 ? num : std::max(kSections.Count(ctx), 1);
}

size_t CountUnstackOutputs(const InferContext& ctx) {
  if (const int64_t num = ctx.Attr<int64_t>("num"); num > 0) return num;
  const Dims& from = ctx.Input("X").dims;
  const int64_t size = from[AxisIn(from.rank(), ctx.Attr<int64_t>("axis"))];
  if (size == kUnknownSize)
    throw ValueError("the axis has an unknown size, so num is needed");
  return size;
}

Ints SectionsOf(const InferContext& ctx, int64_t size) {
  const int64_t parts = CountParts(ctx, "Out");
  std::optional<Ints> sections = kSections.Read(ctx);
  if (!sections || (sections->empty() && size == kUnknownSize))
    return Ints(parts, kUnknownSize);
  if (sections->empty()) {
    if (size % parts != 0) {
      throw ValueError("cannot split a size of ", size, " into ", parts,
                       " equal parts");
    }
    return Ints(parts, size / parts);
  }
  const auto refuse = [&](const auto&... expected) {
    return ValueError("sections is ", framework::ToString(*sections),
                      "; expected ", expected...);
  };
  if (std::ssize(*sections) != parts)
    throw refuse("one for each of ", parts, " outputs");
  if (std::ranges::min(*sections) < -1 || std::ranges::count(*sections, -1) > 1)
    throw refuse("sizes of 0 or more, and at most one -1");
  if (size == kUnknownSize) return *sections;
  int64_t left = size;
  for (const int64_t section : *sections) {
    if (left >= 0) left -= std::max<int64_t>(section, 0);
  }
  const auto rest = std::ranges::find(*sections, -1);
  if (rest == sections->end() ? left != 0 : left < 0)
    throw refuse("sizes that add up to ", size);
  if (rest != sections->end()) *rest = left;
  return *sections;
}

void InferSplitShapes(InferContext& ctx) {
  const Dims& from = ctx.Input("X").dims;
  const std::optional<int64_t> given = kSplitAxis.Read(ctx);
  const Dims whole = given ? from : UnknownDims(from.rank());
  const int axis = AxisIn(from.rank(), given.value_or(0));
  size_t part = 0;
  for (const int64_t size : SectionsOf(ctx, whole[axis]))
    ctx.Output("Out", part++).dims = Splice(whole, axis, axis + 1, {size});
}

template <typename DeviceContext>
class SplitKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = AxisIn(ctx.Input("X").dims.rank(), kSplitAxis.Read(ctx).value());
  }

  void Compute(const ExecutionContext& ctx) const override {
    const int axis = ctx.plan<int>();
    int64_t start = 0;
    for (size_t i = 0; i < ctx.OutputCount("Out"); ++i) {
      Tensor& part = ctx.Output("Out", i);
      part = ctx.Input("X").Slice(axis, start, part.dims()[axis]);
      start += part.dims()[axis];
    }
  }
};

void InferUnstackedShapes(InferContext& ctx) {
  const Dims& from = ctx.Input("X").dims;
  const int axis = AxisIn(from.rank(), ctx.Attr<int64_t>("axis"));
  const int64_t parts = CountParts(ctx, "Y");
  RequireShape(ctx, "X", Splice(from, axis, axis + 1, {parts}));
  for (int64_t i = 0; i < parts; ++i)
    ctx.Output("Y", i).dims = Splice(from, axis, axis + 1, {});
}

template <typename DeviceContext>
class UnstackKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    const int axis = AxisIn(x.rank(), ctx.Attr<int64_t>("axis"));
    for (int64_t i = 0; i < x.dims()[axis]; ++i) {
      Tensor& part = ctx.Output("Y", i);
      part = x.Slice(axis, i, 1).Reshape(part.dims());
    }
  }
};

}  // namespace

void RegisterSplitOps(framework::OpRegistry& ops) {
  constexpr const char* kNumDoc = "If not 0, the number of outputs.";
  OpDef split("split", "X split into parts along an axis.");
  split.Input("X").Output("Out", Arity::kList, CountSplitOutputs);
  kSplitAxis.AddTo(split, "The axis to cut.", 0);
  kSections.AddTo(split,
                  "The parts' sizes, one of which may be -1; none means "
                  "equal parts.");
  ops.Add(split.Attr<int64_t>("num", kNumDoc, 0)
              .InferType(KeepType)
              .InferShape(InferSplitShapes)
              .Access(MemoryAccess::kView)
              .Grad(gradient::OfSplit)
              .Kernels<SplitKernel>()
              .Pir("split", {"X", "@sections", "@axis"})
              .Pir("split_with_num", {"X", "@axis"}));
  ops.Add(
      OpDef("unstack", "The slices of X along an axis, each without that axis.")
          .Input("X")
          .Output("Y", Arity::kList, CountUnstackOutputs)
          .Attr<int64_t>("axis", "The axis to cut.", 0)
          .Attr<int64_t>("num", kNumDoc, 0)
          .InferType(KeepType)
          .InferShape(InferUnstackedShapes)
          .Access(MemoryAccess::kView)
          .Grad(gradient::OfUnstack)
          .Kernels<UnstackKernel>()
          .Api("unstack", {"axis"})
          .Pir("unstack")
          .Pir("unbind")
          .Alias({.name = "unbind", .renamed = {{"Out", "Y"}}}));
}

}  // namespace paddle::operators
