// The statistics are worked out again, by ops, so that they have gradients too.

#include <functional>
#include <string>

#include "operators/common/arguments.h"
#include "operators/nn/gradients.h"
#include "operators/nn/norm_ops.h"
#include "operators/symbols.h"

namespace paddle::operators::gradient {
namespace {

using framework::GradContext;
using framework::Ints;
using framework::Key;
using framework::Symbol;

// For each element of a tensor of X's shape: the mean of those that share their
// statistics with it, in a shape that broadcasts to X's.
using Average = std::function<Symbol(Symbol)>;

class Norm {
 public:
  // Scale and Bias run along the axes from `first` up to `last`.
  Norm(GradContext& ctx, int first, int last)
      : ctx_(ctx),
        x_(sym::AtLeastFloat32(ctx.Value("X"))),
        g_(sym::AtLeastFloat32(ctx.Upstream())),
        first_(first),
        last_(last) {}

  Ints OtherAxes() const {
    Ints axes = sym::AxesFrom(0, x_.rank());
    axes.erase(axes.begin() + first_, axes.begin() + last_);
    return axes;
  }

  void WithOwnStatistics(const Average& average) {
    const Symbol centred = x_ - average(x_);
    // In float64, as the kernel has it, so that the squares do not overflow.
    const Symbol squares = Square(sym::Cast(centred, DataType::kFloat64));
    const Symbol factor =
        sym::Cast(InverseDeviation(average(squares)), x_.dtype());
    const Symbol normal = centred * factor;
    ctx_.Give("X", [&] {
      const Symbol g = Scaled(g_);
      return factor * (g - average(g) - normal * average(g * normal));
    });
    GiveScaleAndBias(normal);
  }

  // They are no parameters, and get no gradients.
  void WithStoredStatistics() {
    const Symbol factor = InverseDeviation(Aligned("Variance"));
    ctx_.Give("X", [&] { return g_ * Scaled(factor); });
    GiveScaleAndBias((x_ - Aligned("Mean")) * factor);
  }

 private:
  Symbol InverseDeviation(Symbol variance) const {
    return 1 / (variance + ctx_.Attr<double>("epsilon")).Then("sqrt");
  }

  Symbol Aligned(Key slot) const {
    const Symbol values = sym::AtLeastFloat32(ctx_.Value(slot));
    framework::SymbolSlots inputs = {{"X", values}};
    Ints shape;
    for (int axis = 0; axis < x_.rank(); ++axis) {
      const bool varies = axis >= first_ && axis < last_;
      shape.push_back(varies ? x_.dims()[axis] : 1);
      inputs.emplace_back("Shape", sym::Size(x_, varies ? Ints{axis} : Ints()));
    }
    if (framework::Dims(shape).is_known())
      inputs.erase(inputs.begin() + 1, inputs.end());
    return x_.Emit("reshape_to", inputs, {{"shape", shape}});
  }

  Symbol Scaled(Symbol value) const {
    return ctx_.HasInput("Scale") ? value * Aligned("Scale") : value;
  }

  void GiveScaleAndBias(Symbol normal) {
    const auto total = [this](Key slot, Symbol terms) {
      return sym::ReshapeLike(sym::SumLike(terms, Aligned(slot)),
                              ctx_.Value(slot));
    };
    ctx_.Give("Scale", [&] { return total("Scale", g_ * normal); });
    ctx_.Give("Bias", [&] { return total("Bias", g_); });
  }

  GradContext& ctx_;
  Symbol x_;
  Symbol g_;
  int first_;
  int last_;
};

Average Over(Ints axes) {
  return [axes = std::move(axes)](Symbol x) { return sym::Mean(x, axes); };
}

}  // namespace

void OfBatchNorm(GradContext& ctx) {
  const int axis = ChannelAxis(ctx, ctx.Result().rank());
  Norm norm(ctx, axis, axis + 1);
  if (UsesStoredStatistics(ctx)) return norm.WithStoredStatistics();
  norm.WithOwnStatistics(Over(norm.OtherAxes()));
}

void OfGroupNorm(GradContext& ctx) {
  const int axis = ChannelAxis(ctx, ctx.Result().rank());
  Norm norm(ctx, axis, axis + 1);
  const int64_t groups = ctx.Attr<int64_t>("groups");
  Ints pixels = norm.OtherAxes();
  pixels.erase(pixels.begin());
  norm.WithOwnStatistics([&](Symbol x) {
    const Symbol by_channel = sym::Mean(x, pixels);
    const Symbol grouped = x.Emit(
        "reshape_to", {{"X", by_channel},
                       {"Shape", sym::Size(x, {0}) * groups},
                       {"Shape", FloorDivide(sym::Size(x, {axis}), groups)}});
    return sym::ReshapeLike(
        sym::BroadcastLike(sym::Mean(grouped, {1}), grouped), by_channel);
  });
}

void OfInstanceNorm(GradContext& ctx) {
  Norm(ctx, 1, 2).WithOwnStatistics(
      Over(sym::AxesFrom(2, ctx.Result().rank())));
}

void OfLayerNorm(GradContext& ctx) {
  const int rank = ctx.Result().rank();
  const int first = AxisIn(rank, ctx.Attr<int64_t>("begin_norm_axis"));
  Norm(ctx, first, rank).WithOwnStatistics(Over(sym::AxesFrom(first, rank)));
}

}  // namespace paddle::operators::gradient
