// The kernels of non-maximum suppression. Boxes come in groups, such as one
// class of one image, and within a group from the best to the worst.

#include <cmath>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/detection/overlap.h"
#include "operators/families.h"
#include "operators/sequence/segments.h"
#include "platform/errors.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::ExecutionContext;
using framework::InferContext;
using framework::OpDef;
using framework::Tensor;

constexpr double kOverlapNs = 2;

template <typename T>
Boxes<T> BoxesOf(const ExecutionContext& ctx) {
  const Tensor& boxes = ctx.Input("Boxes");
  return {boxes.data<T>(), static_cast<int>(boxes.dims()[1]),
          T(ctx.Attr<bool>("normalized") ? 0 : 1)};
}

// A team takes one group, and shares the boxes that it has kept so far.
template <typename T>
struct SuppressFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t group, Team team) const {
    int64_t* const own = kept + groups.begin(group);
    int64_t count = 0;
    T bound = threshold;
    for (int64_t i = groups.begin(group); i < groups.end(group); ++i) {
      bool is_dropped = count == limit;
      for (int64_t k = team.lane; k < count && !is_dropped; k += team.size) {
        const T overlap = boxes.Overlap(i, own[k]);
        is_dropped = merges_points ? !(overlap <= bound) : overlap > bound;
      }
      is_dropped = team.Min(is_dropped ? 0 : 1) == 0;
      if (team.lane == 0) keeps[i] = !is_dropped;
      if (is_dropped) continue;
      // The thread that will read it.
      if (team.lane == count % team.size) own[count] = i;
      ++count;
      if (eta < 1 && bound > T(0.5)) bound *= eta;
    }
  }

  Boxes<T> boxes;
  Segments groups;
  int64_t* kept;
  bool* keeps;
  T threshold;
  T eta;
  int64_t limit;
  bool merges_points;
};

template <typename DeviceContext, typename Unused>
class SuppressKernel : public framework::OpKernel<DeviceContext, Unused> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    ctx.Input("Boxes").dtype() == DataType::kFloat32 ? Run<float>(ctx)
                                                     : Run<double>(ctx);
  }

 private:
  template <typename T>
  static void Run(const ExecutionContext& ctx) {
    const SegmentTable groups(ctx, "Lengths", ctx.Input("Boxes").dims()[0]);
    Tensor kept(DataType::kInt64, {groups.rows()}, ctx.GetPlace());
    ForRows(ctx.device_context<DeviceContext>(), groups.count(),
            groups.longest(),
            kOverlapNs * static_cast<double>(groups.longest()),
            SuppressFunctor<T>{
                BoxesOf<T>(ctx), groups.view(), kept.data<int64_t>(),
                ctx.AllocateOutput("Out", kept.dims()).data<bool>(),
                T(ctx.Attr<double>("threshold")), T(ctx.Attr<double>("eta")),
                ctx.Attr<int64_t>("limit"), ctx.Attr<bool>("merges_points")});
  }
};

// The first pass finds each box's greatest overlap with a better one, which the
// second then reads.
template <typename T>
struct DecayFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    T result = most == nullptr ? 0 : 1;
    for (int64_t j = groups.begin(groups.Containing(i)); j < i; ++j) {
      const T overlap = boxes.Overlap(i, j);
      if (most == nullptr) {
        result = std::max(result, overlap);
      } else {
        result = std::min(
            result,
            is_gaussian
                ? std::exp((most[j] * most[j] - overlap * overlap) * sigma)
                : (1 - overlap) / (1 - most[j]));
      }
    }
    out[i] = result;
  }

  Boxes<T> boxes;
  Segments groups;
  const T* most;
  T* out;
  bool is_gaussian;
  T sigma;
};

template <typename DeviceContext, typename T>
class DecayKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const SegmentTable groups(ctx, "Lengths", ctx.Input("Boxes").dims()[0]);
    const platform::ForRange<DeviceContext> for_range(
        ctx.device_context<DeviceContext>(), groups.rows(),
        kOverlapNs * static_cast<double>(groups.longest()));
    Tensor& out = ctx.AllocateOutput("Out", {groups.rows()});
    Tensor most(out.dtype(), out.dims(), out.place());
    DecayFunctor<T> functor = {BoxesOf<T>(ctx),
                               groups.view(),
                               nullptr,
                               most.data<T>(),
                               ctx.Attr<bool>("use_gaussian"),
                               T(ctx.Attr<double>("gaussian_sigma"))};
    for_range(functor);
    functor.most = std::exchange(functor.out, out.data<T>());
    for_range(functor);
  }
};

void InferBoxCount(InferContext& ctx) {
  constexpr int64_t kMostCorners = 16;
  RequireRank(ctx, "Boxes", 2);
  const framework::Dims& dims = ctx.Input("Boxes").dims;
  if (dims[1] != framework::kUnknownSize &&
      (dims[1] < 4 || dims[1] > 2 * kMostCorners || dims[1] % 2 != 0)) {
    throw ValueError(
        "the boxes have the shape ", dims,
        "; expected 4 numbers each, or the corners of a polygon, up to ",
        kMostCorners);
  }
  ctx.Output("Out").dims = {dims[0]};
}

OpDef SuppressionOp(std::string type, std::string doc, bool gives_mask) {
  return OpDef(std::move(type), std::move(doc))
      .Input("Boxes")
      .Input("Lengths", framework::Arity::kOptional)
      .Output("Out")
      .Attr<bool>("normalized",
                  "Whether a box's width is right - left, not 1 more.", true)
      .InferType([gives_mask](InferContext& ctx) {
        const DataType dtype = ctx.Input("Boxes").dtype;
        if (dtype != DataType::kFloat64)
          RequireType(ctx, "Boxes", DataType::kFloat32);
        RequireIntegers(ctx, "Lengths");
        ctx.Output("Out").dtype = gives_mask ? DataType::kBool : dtype;
      })
      .InferShape(InferBoxCount)
      .Access(framework::MemoryAccess::kAllocatesOutputs)
      .Precision(framework::PrecisionClass::kFloat32)
      .Trait(ExportTrait::kRefused);
}

}  // namespace

void RegisterSuppressionOps(framework::OpRegistry& ops) {
  ops.Add(
      SuppressionOp("suppress_boxes",
                    "Whether each box is kept: none that was kept before it in "
                    "its group overlaps it by "
                    "more than threshold.",
                    /*gives_mask=*/true)
          .Attr<double>("threshold", "The greatest intersection over union.")
          .Attr<double>("eta",
                        "If below 1, each box that is kept multiplies a "
                        "threshold above 0.5 by this.",
                        1)
          .Attr<int64_t>("limit",
                         "The most boxes that a group keeps; -1 means all.", -1)
          .Attr<bool>("merges_points",
                      "Whether boxes with no area overlap where they meet.",
                      true)
          .ZeroGrad()
          .Kernels<SuppressKernel>(framework::AnyType()));
  ops.Add(SuppressionOp("decay_boxes",
                        "Matrix NMS's factor for each box's score, from those "
                        "before it in its group.",
                        /*gives_mask=*/false)
              .Attr<bool>("use_gaussian",
                          "Whether the decay is Gaussian, or linear.", false)
              .Attr<double>("gaussian_sigma",
                            "The factor of the squared overlaps.", 2)
              .NoGrad()
              .Kernels<DecayKernel>(framework::RealTypes()));
}

}  // namespace paddle::operators
