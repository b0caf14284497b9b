// (X - mean) / sqrt(variance + epsilon) * Scale + Bias. The four ops differ in
// which elements share their statistics.

#include <cmath>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/engines/conv/layout.h"
#include "operators/engines/rows/rows.h"
#include "operators/families.h"
#include "operators/nn/gradients.h"
#include "operators/nn/norm_ops.h"
#include "operators/nn/normalizer.h"
#include "operators/nn/piecewise_norm.h"
#include "operators/nn/row_sum.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::DataType;
using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Key;
using framework::kUnknownSize;
using framework::OpDef;
using framework::Tensor;

// Two passes, so that a large mean costs the variance no digits.
template <typename T>
struct OwnStatisticsFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const int64_t length = normalizer.rows.length();
    const auto mean_of = [&](auto term) {
      RowSum<T> sum;
      for (int64_t i = team.lane; i < length; i += team.size)
        sum.Add(
            term(platform::Convert<double>(normalizer.x[row * length + i])));
      return sum.Over(team) / static_cast<double>(length);
    };
    const double mean = mean_of([](double x) { return x; });
    const auto statistics = normalizer.From(
        mean, mean_of([mean](double x) { return (x - mean) * (x - mean); }));
    normalizer.ApplyToRow(row, team, [=](int64_t) { return statistics; });
  }

  Normalizer<T> normalizer;
};

template <typename T>
struct StoredStatisticsFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    normalizer.ApplyToRow(row, team, [this](int64_t channel) {
      return normalizer.From(mean[channel], variance[channel]);
    });
  }

  Normalizer<T> normalizer;
  PerChannel<T> mean;
  PerChannel<T> variance;
};

template <typename DeviceContext, typename T>
class NormKernel : public framework::OpKernel<DeviceContext, T> {
  // A GPU's team is one block at most.
  static constexpr int64_t kLongestWholeRow = 16384;

 protected:
  static constexpr bool kIsGpu = DeviceContext::kType == DeviceType::kCUDA;

  // Calls body(normalizer). The tensors are dense.
  static void WithNormalizer(const ExecutionContext& ctx, const Tensor& x,
                             Tensor& y, NormRows rows, const auto& body) {
    const Tensor scale = DenseOrNone(ctx, "Scale");
    const Tensor bias = DenseOrNone(ctx, "Bias");
    body(Normalizer<T>{x.data<T>(), y.data<T>(), rows, PerChannel<T>(scale, 1),
                       PerChannel<T>(bias), ctx.Attr<double>("epsilon")});
  }

  void Normalize(const ExecutionContext& ctx, const Tensor& x, Tensor& y,
                 NormRows rows) const {
    if (x.numel() == 0) return;
    if (loops_ != nullptr) {
      return NormalizeOnCpu(
          *loops_, x,
          {DenseOrNone(ctx, "Scale"), DenseOrNone(ctx, "Bias"), rows.groups,
           rows.channels, rows.pixels, ctx.Attr<double>("epsilon")},
          y);
    }
    const auto& device = ctx.device_context<DeviceContext>();
    const int64_t count = x.numel() / rows.length();
    WithNormalizer(ctx, x, y, rows, [&](const Normalizer<T>& normalizer) {
      if constexpr (kIsGpu) {
        if (rows.length() > kLongestWholeRow)
          return NormalizeInPieces(device, normalizer,
                                   {1, count, rows.length()});
      }
      ForRows(device, count, rows.length(), 2,
              OwnStatisticsFunctor<T>{normalizer});
    });
  }

  // Of [batch, channels, ...].
  void NormalizeGroups(const ExecutionContext& ctx, const Tensor& x, Tensor& y,
                       int64_t groups) const {
    if (x.numel() == 0) return;
    Normalize(
        ctx, x, y,
        {groups, x.dims()[1] / groups, SizeOfAxes(x.dims(), 2, x.rank())});
  }

 private:
  const RowLoops* const loops_ = ActiveRowLoops<DeviceContext>();
};

int FirstNormalizedAxis(const framework::OpContext& ctx, const Dims& dims) {
  return AxisIn(dims.rank(), ctx.Attr<int64_t>("begin_norm_axis"),
                "begin_norm_axis");
}

template <typename DeviceContext, typename T>
class LayerNormKernel : public NormKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    const int first = FirstNormalizedAxis(ctx, x.dims());
    this->Normalize(ctx, x, ctx.Output("Y"),
                    {1, SizeOfAxes(x.dims(), first, x.rank()), 1});
  }
};

template <typename DeviceContext, typename T>
class InstanceNormKernel : public NormKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    this->NormalizeGroups(ctx, x, ctx.Output("Y"), x.dims()[1]);
  }
};

Layout LayoutOf(const framework::OpContext& ctx, const Dims& dims) {
  return {ctx, "data_layout", dims.rank()};
}

template <typename DeviceContext, typename T>
class GroupNormKernel : public NormKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& given = ctx.Input("X");
    LayoutOf(ctx, given.dims())
        .Run(given, ctx.Output("Y"), [&](const Tensor& x, Tensor& y) {
          this->NormalizeGroups(ctx, x, y, ctx.Attr<int64_t>("groups"));
        });
  }
};

template <typename DeviceContext, typename T>
class BatchNormKernel : public NormKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& given = ctx.Input("X");
    Tensor y = ctx.Output("Y");
    if (given.numel() == 0) return;
    if (!this->kIsGpu && !UsesStoredStatistics(ctx)) {
      return LayoutOf(ctx, y.dims())
          .WithChannelsOutermost()
          .Run(given, y, [&](const Tensor& x, Tensor& out) {
            this->Normalize(ctx, x, out,
                            {x.dims()[0], 1, x.numel() / x.dims()[0]});
          });
    }
    // In the order of the result's memory.
    Tensor x = given;
    int axis = ChannelAxis(ctx, y.rank());
    if (!y.is_contiguous()) {
      x = x.Transpose({0, 2, 3, 1});
      y = y.Transpose({0, 2, 3, 1});
      axis = axis == 1 ? 3 : 2;
    }
    NormalizeAlong(ctx, axis, x.Contiguous(), y);
  }

 private:
  void NormalizeAlong(const ExecutionContext& ctx, int axis, const Tensor& x,
                      Tensor& y) const {
    const auto& device = ctx.device_context<DeviceContext>();
    const int64_t channels = x.dims()[axis];
    const int64_t pixels = SizeOfAxes(x.dims(), axis + 1, x.rank());
    if constexpr (BatchNormKernel::kIsGpu) {
      if (!UsesStoredStatistics(ctx)) {
        return this->WithNormalizer(
            ctx, x, y, {channels, 1, pixels},
            [&](const Normalizer<T>& normalizer) {
              NormalizeInPieces(
                  device, normalizer,
                  {SizeOfAxes(x.dims(), 0, axis), channels, pixels});
            });
      }
    }
    const Tensor mean = DenseOrNone(ctx, "Mean");
    const Tensor variance = DenseOrNone(ctx, "Variance");
    const NormRows rows =
        pixels == 1 ? NormRows{1, channels, 1} : NormRows{channels, 1, pixels};
    this->WithNormalizer(ctx, x, y, rows, [&](const Normalizer<T>& normalizer) {
      ForRows(device, x.numel() / rows.length(), rows.length(),
              3 * platform::kStoreNs,
              StoredStatisticsFunctor<T>{normalizer, PerChannel<T>(mean),
                                         PerChannel<T>(variance)});
    });
  }
};

void InferNormType(InferContext& ctx) {
  const DataType dtype = ctx.Input("X").dtype;
  for (const framework::SlotDef& def : ctx.def().inputs()) {
    const Key slot(def.name);
    const bool is_wider = SizeOf(dtype) == 2 && ctx.HasInput(slot) &&
                          ctx.Input(slot).dtype == DataType::kFloat32;
    if (!is_wider) RequireType(ctx, slot, dtype);
  }
  KeepType(ctx);
}

// `count_channels` says how many numbers each input but X has.
OpDef NormOp(std::string type, std::string doc, int least_rank,
             int64_t (*count_channels)(const InferContext& ctx,
                                       const Dims& x)) {
  const auto infer_shape = [=](InferContext& ctx) {
    const Dims& x = ctx.Output("Y").dims = ctx.Input("X").dims;
    if (x.rank() < least_rank)
      throw ValueError("X has the shape ", x, "; expected a rank of ",
                       least_rank, " or more");
    const int64_t channels = count_channels(ctx, x);
    for (const framework::SlotDef& def :
         std::span(ctx.def().inputs()).subspan(1)) {
      const Key slot(def.name);
      if (!ctx.HasInput(slot)) continue;
      const Dims& dims = ctx.Input(slot).dims;
      if (!framework::MayBeEqual({NumElements(dims)}, {channels})) {
        throw ValueError(def.name, " has the shape ", dims, "; expected ",
                         channels, " elements");
      }
    }
  };
  return OpDef(std::move(type), std::move(doc))
      .Input("X")
      .Input("Scale", Arity::kOptional)
      .Input("Bias", Arity::kOptional)
      .Output("Y")
      .Attr<double>("epsilon", "What is added to the variance.", 1e-5)
      .InferType(InferNormType)
      .Trait(framework::FlushesSubnormals())
      .Precision(framework::PrecisionClass::kFloat32)
      .InferShape(infer_shape);
}

int64_t ChannelsByLayout(const InferContext& ctx, const Dims& x) {
  return LayoutOf(ctx, x).ToKernel(x)[1];
}

int64_t ChannelsInGroups(const InferContext& ctx, const Dims& x) {
  const int64_t channels = ChannelsByLayout(ctx, x);
  const int64_t groups = ctx.Attr<int64_t>("groups");
  if (groups < 1 || (channels != kUnknownSize && channels % groups != 0))
    throw ValueError("groups is ", groups,
                     "; expected a divisor of the channels");
  return channels;
}

}  // namespace

void RegisterNormOps(framework::OpRegistry& ops) {
  constexpr framework::FloatTypes kFloats;
  OpDef batch =
      NormOp("batch_norm", "Each channel normalised, over the whole batch.", 2,
             ChannelsByLayout);
  Layout::AddTo(batch, "data_layout");
  ops.Add(
      batch.Trait(BatchNormTrait())
          .Access(framework::MemoryAccess::kStrided)
          .Input("Mean")
          .Input("Variance")
          .Attr<bool>(
              "use_global_stats",
              "Whether to use Mean and Variance, not the batch's statistics.",
              false)
          .Attr<bool>(
              "is_test",
              "Whether this is inference, which uses Mean and Variance too.",
              false)
          .Attr<bool>(
              "trainable_statistics",
              "Whether to use the batch's statistics even when is_test is set.",
              false)
          .Grad(gradient::OfBatchNorm)
          .Kernels<BatchNormKernel>(kFloats)
          .Pir({.name = "batch_norm",
                .operands = {"X", "Mean", "Variance", "Scale", "Bias"},
                .renamed = {{"data_format", "data_layout"}}})
          .Alias({"sync_batch_norm"})
          .Ignores({"momentum"})
          .SideOutputs({"MeanOut", "VarianceOut", "SavedMean", "SavedVariance",
                        "ReserveSpace"}));

  OpDef group =
      NormOp("group_norm", "Each sample's groups of channels normalised.", 2,
             ChannelsInGroups);
  Layout::AddTo(group, "data_layout");
  ops.Add(group
              .Attr<int64_t>("groups",
                             "How many groups the channels are split into.")
              .Grad(gradient::OfGroupNorm)
              .Kernels<GroupNormKernel>(kFloats)
              .Pir({.name = "group_norm",
                    .renamed = {{"data_format", "data_layout"}}})
              .SideOutputs({"Mean", "Variance"}));

  ops.Add(
      NormOp("instance_norm", "Each sample's channels normalised.", 2,
             [](const InferContext& /*ctx*/, const Dims& x) { return x[1]; })
          .Grad(gradient::OfInstanceNorm)
          .Kernels<InstanceNormKernel>(kFloats)
          .Pir("instance_norm")
          .SideOutputs({"SavedMean", "SavedVariance"})
          .Ignores({"is_test"}));

  ops.Add(NormOp("layer_norm", "X normalised over its last axes.", 1,
                 [](const InferContext& ctx, const Dims& x) {
                   return SizeOfAxes(x, FirstNormalizedAxis(ctx, x), x.rank());
                 })
              .Attr<int64_t>("begin_norm_axis",
                             "The first of the axes that are normalised over.",
                             1)
              .Grad(gradient::OfLayerNorm)
              .Kernels<LayerNormKernel>(kFloats)
              .Pir("layer_norm")
              .SideOutputs({"Mean", "Variance"})
              .Ignores({"is_test"}));
}

}  // namespace paddle::operators
