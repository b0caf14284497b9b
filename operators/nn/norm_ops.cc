// (X - mean) / sqrt(variance + epsilon) * Scale + Bias. The four ops differ in
// which elements share their statistics.

#include <cmath>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/engines/conv/layout.h"
#include "operators/families.h"
#include "operators/nn/gradients.h"
#include "operators/nn/norm_ops.h"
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

// A number for each channel. Beside 16-bit floats it may be float32.
template <typename T>
struct PerChannel {
  PerChannel(const ExecutionContext& ctx, Key slot, float by_default = 0)
      : absent(by_default) {
    if (!ctx.HasInput(slot)) return;
    data = ctx.Input(slot).raw_data();
    is_wide = ctx.Input(slot).dtype() != framework::kDataTypeOf<T>;
  }

  HOSTDEVICE ComputeType<T> operator[](int64_t channel) const {
    if (data == nullptr) return absent;
    if (platform::HalfFloat<T> && is_wide)
      return static_cast<const float*>(data)[channel];
    return static_cast<ComputeType<T>>(static_cast<const T*>(data)[channel]);
  }

  const void* data = nullptr;
  bool is_wide = false;
  float absent;
};

// X as rows of [channels, pixels], of which `groups` make up one sample.
struct Rows {
  HOSTDEVICE int64_t length() const { return channels * pixels; }

  int64_t groups;
  int64_t channels;
  int64_t pixels;
};

template <typename T>
struct Normalizer {
  using Real = ComputeType<T>;

  struct Statistics {
    Real mean;
    Real inverse_deviation;
  };

  Normalizer(const ExecutionContext& ctx, const Tensor& x, Tensor& y, Rows rows)
      : x(x.data<T>()),
        y(y.data<T>()),
        rows(rows),
        scale(ctx, "Scale", 1),
        bias(ctx, "Bias"),
        epsilon(ctx.Attr<double>("epsilon")) {}

  HOSTDEVICE Statistics From(double mean, double variance) const {
    return {static_cast<Real>(mean),
            static_cast<Real>(1 / sqrt(variance + epsilon))};
  }

  template <typename Team, typename StatisticsOf>
  HOSTDEVICE void Apply(int64_t row, Team team,
                        StatisticsOf statistics_of) const {
    const int64_t first = row % rows.groups * rows.channels;
    const auto normalize = [&](int64_t channel, int64_t begin, int64_t step) {
      const Statistics statistics = statistics_of(first + channel);
      const Real factor = statistics.inverse_deviation * scale[first + channel];
      const Real shift = bias[first + channel];
      const int64_t origin = row * rows.length() + channel * rows.pixels;
      for (int64_t i = origin + begin; i < origin + rows.pixels; i += step)
        y[i] = T((static_cast<Real>(x[i]) - statistics.mean) * factor + shift);
    };
    if (rows.pixels == 1) {
      for (int64_t i = team.lane; i < rows.channels; i += team.size)
        normalize(i, 0, 1);
    } else {
      for (int64_t i = 0; i < rows.channels; ++i)
        normalize(i, team.lane, team.size);
    }
  }

  const T* x;
  T* y;
  Rows rows;
  PerChannel<T> scale;
  PerChannel<T> bias;
  double epsilon;
};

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
    normalizer.Apply(row, team, [=](int64_t) { return statistics; });
  }

  Normalizer<T> normalizer;
};

template <typename T>
struct StoredStatisticsFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    normalizer.Apply(row, team, [this](int64_t channel) {
      return normalizer.From(mean[channel], variance[channel]);
    });
  }

  Normalizer<T> normalizer;
  PerChannel<T> mean;
  PerChannel<T> variance;
};

template <typename DeviceContext, typename T>
class NormKernel : public framework::OpKernel<DeviceContext, T> {
 protected:
  static void Normalize(const ExecutionContext& ctx, const Tensor& x, Tensor& y,
                        Rows rows) {
    if (x.numel() == 0) return;
    ForRows(ctx.device_context<DeviceContext>(), x.numel() / rows.length(),
            rows.length(), 2, OwnStatisticsFunctor<T>{{ctx, x, y, rows}});
  }

  // Of [batch, channels, ...].
  static void NormalizeGroups(const ExecutionContext& ctx, const Tensor& x,
                              Tensor& y, int64_t groups) {
    if (x.numel() == 0) return;
    Normalize(
        ctx, x, y,
        {groups, x.dims()[1] / groups, SizeOfAxes(x.dims(), 2, x.rank())});
  }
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
    if (given.numel() == 0) return;
    const Layout layout = LayoutOf(ctx, given.dims());
    const int64_t channels = layout.ToKernel(given.dims())[1];
    if (!UsesStoredStatistics(ctx)) {
      return layout.WithChannelsOutermost().Run(
          given, ctx.Output("Y"), [&](const Tensor& x, Tensor& y) {
            this->Normalize(ctx, x, y, {channels, 1, x.numel() / channels});
          });
    }
    const int64_t pixels = SizeOfAxes(given.dims(), 2, given.rank());
    const Rows rows = layout.has_channels_last() || pixels == 1
                          ? Rows{1, channels, 1}
                          : Rows{channels, 1, pixels};
    ForRows(ctx.device_context<DeviceContext>(), given.numel() / rows.length(),
            rows.length(), 3 * platform::kStoreNs,
            StoredStatisticsFunctor<T>{{ctx, given, ctx.Output("Y"), rows},
                                       {ctx, "Mean"},
                                       {ctx, "Variance"}});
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
