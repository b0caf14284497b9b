// An element depends only on the seed, the step and its index. So these ops are
// as pure as any, and a program gets new numbers by counting steps.

#include <cmath>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/random/philox.h"
#include "operators/random/portable_math.h"
#include "platform/for_range.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::InferContext;
using framework::OpContext;
using framework::OpDef;

constexpr IntsArgument kShape = {"shape", "ShapeTensor", "ShapeTensorList"};

// From 0 up to but not including 1, with as many bits as Real holds. Philox's
// words make four floats, or two doubles.
template <typename Real>
HOSTDEVICE Real Fraction(const PhiloxWords& words, int index) {
  if constexpr (sizeof(Real) == 4) {
    return static_cast<float>(words[index] >> 8) * 0x1p-24F;
  } else {
    const uint64_t bits =
        uint64_t{words[2 * index]} << 32 | words[2 * index + 1];
    return static_cast<double>(bits >> 11) * 0x1p-53;
  }
}

struct Uniform {
  explicit Uniform(const OpContext& ctx)
      : min(ctx.Attr<double>("min")), max(ctx.Attr<double>("max")) {
    if (!(min <= max && std::isfinite(max - min))) {
      throw ValueError("min and max are ", min, " and ", max,
                       "; expected finite numbers, in order");
    }
  }

  // What rounds up to `max` wraps round to `min`.
  template <typename T>
  HOSTDEVICE T Draw(const PhiloxWords& words, int index) const {
    const T value =
        T(min + (max - min) * Fraction<ComputeType<T>>(words, index));
    return platform::Convert<double>(value) < max ? value : T(min);
  }

  double min;
  double max;
};

struct Gaussian {
  explicit Gaussian(const OpContext& ctx)
      : mean(ctx.Attr<double>("mean")), deviation(ctx.Attr<double>("std")) {
    if (!(deviation >= 0 && std::isfinite(mean + deviation))) {
      throw ValueError("mean and std are ", mean, " and ", deviation,
                       "; expected finite numbers, and an std of 0 or more");
    }
  }

  // Box and Muller's method makes two from each pair of fractions.
  template <typename T>
  HOSTDEVICE T Draw(const PhiloxWords& words, int index) const {
    using Real = ComputeType<T>;
    const double radius =
        sqrt(-2 * PortableLog(1.0 - Fraction<Real>(words, index & ~1)));
    const double turns = Fraction<Real>(words, index | 1);
    return T(mean + deviation * radius * PortableSine(turns, 1 - index % 2));
  }

  double mean;
  double deviation;
};

template <typename Distribution, typename T>
struct DrawFunctor {
  static constexpr int kAtOnce = sizeof(PhiloxWords) / sizeof(ComputeType<T>);

  HOSTDEVICE void operator()(int64_t group) const {
    const PhiloxWords words = Philox(seed, step == nullptr ? 0 : *step, group);
    for (int i = 0; i < kAtOnce && group * kAtOnce + i < count; ++i)
      out[group * kAtOnce + i] = distribution.template Draw<T>(words, i);
  }

  Distribution distribution;
  int64_t seed;
  const int64_t* step;
  T* out;
  int64_t count;
};

template <typename Distribution>
struct Sampler {
  template <typename DeviceContext, typename T>
  class Kernel : public framework::OpKernel<DeviceContext, T> {
   public:
    void Compute(const framework::ExecutionContext& ctx) const override {
      using Functor = DrawFunctor<Distribution, T>;
      constexpr double kGroupNs = 15;
      framework::Tensor& out = ctx.Output("Out");
      const platform::ForRange<DeviceContext> for_range(
          ctx.device_context<DeviceContext>(),
          (out.numel() + Functor::kAtOnce - 1) / Functor::kAtOnce, kGroupNs);
      for_range(Functor{
          Distribution(ctx), ctx.Attr<int64_t>("seed"),
          ctx.HasInput("Step") ? ctx.Input("Step").data<int64_t>() : nullptr,
          out.data<T>(), out.numel()});
    }
  };
};

void InferRandomShape(InferContext& ctx) {
  RequireSingleValue(ctx, "Step");
  ctx.Output("Out").dims = ShapeOrHint(ctx, kShape);
}

template <typename Distribution>
OpDef RandomOp(std::string type, std::string doc) {
  OpDef op(std::move(type), std::move(doc));
  kShape.AddTo(op, "The result's shape.");
  return op.Input("Step", framework::Arity::kOptional)
      .Output("Out")
      .Attr<int64_t>(
          "seed",
          "The numbers depend only on this and on the input Step, an int64.", 0)
      .Attr<DataType>("dtype", "The result's type.", DataType::kFloat32)
      .InferType([](InferContext& ctx) {
        [[maybe_unused]] const Distribution checked(ctx);
        RequireType(ctx, "Step", DataType::kInt64);
        const DataType dtype = ctx.Output("Out").dtype =
            ctx.Attr<DataType>("dtype");
        if (!IsFloat(dtype))
          throw TypeError("dtype is ", dtype, "; expected a float type");
      })
      .InferShape(InferRandomShape)
      .Random()
      .Trait(ExportTrait::kRefused)
      .ZeroGrad()
      .template Kernels<Sampler<Distribution>::template Kernel>(
          framework::FloatTypes());
}

}  // namespace

void RegisterRandomOps(framework::OpRegistry& ops) {
  ops.Add(
      RandomOp<Uniform>("uniform_random",
                        "Random numbers from min up to but not including max.")
          .Attr<double>("min", "The lower bound.", -1)
          .Attr<double>("max", "The upper bound.", 1)
          .Pir("uniform", {"@shape", "@min", "@max"}));
  ops.Add(RandomOp<Gaussian>("gaussian_random", "Normally distributed numbers.")
              .Attr<double>("mean", "The mean.", 0)
              .Attr<double>("std", "The standard deviation.", 1)
              .Pir("gaussian", {"@shape"}));
}

}  // namespace paddle::operators
