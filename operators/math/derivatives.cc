#include "operators/math/derivatives.h"

#include <numbers>
#include <optional>
#include <string>

#include "operators/engines/elementwise/elementwise_op.h"

namespace paddle::operators::derivative {
namespace {

using framework::Dims;
using framework::GradContext;
using framework::Key;
using framework::Scalar;
using framework::Symbol;

// An op's operands as it saw them, aligned and promoted, and the way back from
// there. The 16-bit floats are widened, so that a formula rounds only once.
class Operands {
 public:
  explicit Operands(GradContext& ctx)
      : g(sym::AtLeastFloat32(ctx.Upstream())),
        ctx_(ctx),
        shifts_(ShiftsOf(ctx)) {}

  Symbol Get(Key slot) const { return sym::Cast(Aligned(slot), g.dtype()); }
  Symbol Result() const { return sym::AtLeastFloat32(ctx_.Result()); }

  // The tensor if there is one, else the attribute if there is one.
  std::optional<Symbol> Find(Key slot, Key attr) const {
    if (ctx_.HasInput(slot)) return Get(slot);
    const auto* number = ctx_.OptionalAttr<Scalar>(attr);
    if (number == nullptr) return std::nullopt;
    return sym::AtLeastFloat32(sym::Number(g, *number, ctx_.Result().dtype()));
  }

  // `make` gives a gradient with the result's shape.
  void Give(Key slot, platform::FunctionRef<Symbol()> make) const {
    ctx_.Give(slot, [&] {
      const Symbol gradient =
          MayBeStretched(slot) ? sym::SumLike(make(), Aligned(slot)) : make();
      return ShiftOf(slot) == 0 ? gradient
                                : sym::ReshapeLike(gradient, ctx_.Value(slot));
    });
  }

  Symbol g;

 private:
  int ShiftOf(Key slot) const { return shifts_[ctx_.InputPosition(slot)]; }

  Symbol Aligned(Key slot) const {
    const Symbol x = ctx_.Value(slot);
    const int rank = x.rank() + ShiftOf(slot);
    return sym::Squeeze(sym::Unsqueeze(x, sym::AxesFrom(x.rank(), rank)),
                        sym::AxesFrom(rank, x.rank()));
  }

  bool MayBeStretched(Key slot) const {
    if (ctx_.Value(slot).ShapeSource().id() == ctx_.Result().ShapeSource().id())
      return false;
    const Dims own = Shifted(ctx_.Input(slot).dims, ShiftOf(slot));
    for (size_t i = 0; i < ctx_.num_inputs(); ++i) {
      if (i != ctx_.InputPosition(slot) &&
          sym::MayStretch(own, Shifted(ctx_.InputAt(i).dims, shifts_[i])))
        return true;
    }
    return false;
  }

  GradContext& ctx_;
  AxisShifts shifts_;
};

// Of an arithmetic op. `g` is the gradient from before its activation.
class Pair : public Operands {
 public:
  explicit Pair(GradContext& ctx) : Operands(ctx) {
    const framework::AttributeMap attrs = ctx.AllAttrs();
    const auto act = attrs.find("act");
    if (act == attrs.end() || act->second == framework::Attribute("")) return;
    g = (act->second == framework::Attribute("relu") ? Relu : Relu6)(g, g,
                                                                     Result());
  }

  Symbol x() const { return Find("X", "scalar_x").value(); }
  Symbol y() const { return Find("Y", "scalar_y").value(); }
};

Symbol Apply(const char* type, Symbol x, Symbol y) {
  return x.Emit(type, {{"X", x}, {"Y", y}});
}

// For an op that chooses one operand. A tie is split in half.
void Choose(GradContext& ctx, Symbol (*loses)(Symbol own, Symbol other)) {
  const Pair op(ctx);
  const auto share = [&](Symbol own, Symbol other) {
    return sym::Where(loses(own, other), 0,
                      sym::Where(own == other, op.g * 0.5, op.g));
  };
  op.Give("X", [&] { return share(op.x(), op.y()); });
  op.Give("Y", [&] { return share(op.y(), op.x()); });
}

Symbol Leak(Symbol g, Symbol x, auto slope) {
  return sym::Where(x > 0, g, g * slope);
}

// Beyond this, a sigmoid is 0 or 1 in every type. Clipping to it keeps a factor
// of X from overflowing beside one that is 0.
Symbol Saturated(const Symbol& x) { return paddle::Clip(x, -1000, 1000); }

// 1 - sigmoid(x) would lose all its digits for a large x.
Symbol SigmoidSlope(const Symbol& x) {
  return x.Then("sigmoid") * (-x).Then("sigmoid");
}

Symbol TimesSiluSlope(const Symbol& g, const Symbol& given) {
  const Symbol x = Saturated(given);
  return g * (x.Then("sigmoid") + x * SigmoidSlope(x));
}

// `combine(a) * b`, where `combine` multiplies or divides by a third number. No
// partial result overflows or underflows unless the whole does: if `a` and `b`
// lie on opposite sides of 1 they go first, and otherwise `b` goes last.
Symbol InSafeOrder(const Symbol& a, const Symbol& b,
                   platform::FunctionRef<Symbol(Symbol)> combine) {
  const Symbol are_opposite = (a.Then("abs") < 1) != (b.Then("abs") < 1);
  return combine(a * sym::Where(are_opposite, b, 1)) *
         sym::Where(are_opposite, 1, b);
}

}  // namespace

framework::OpDef::GradMaker Unary(UnaryRule rule) {
  return [rule](GradContext& ctx) {
    const Operands op(ctx);
    op.Give("X", [&] { return rule(op.g, op.Get("X"), op.Result()); });
  };
}

Symbol TimesExp(const Symbol& g, const Symbol& x) {
  const Symbol half = (x * 0.5).Then("exp");
  return g * half * half;
}

// The slope is an even function, and the square of `root`.
Symbol TimesSigmoidSlope(const Symbol& g, const Symbol& x) {
  const Symbol half = (sym::Where(x < 0, x, -x) * 0.5).Then("exp");
  const Symbol root = half / (1 + half * half);
  return g * root * root;
}

Symbol Relu(Symbol g, Symbol /*x*/, Symbol y) {
  return sym::Where(y <= 0, 0, g);
}

Symbol Relu6(Symbol g, Symbol /*x*/, Symbol y) {
  return sym::Where((y <= 0) | (y >= 6), 0, g);
}

void Add(GradContext& ctx) {
  const Pair op(ctx);
  op.Give("X", [&] { return op.g; });
  op.Give("Y", [&] { return op.g; });
}

void Subtract(GradContext& ctx) {
  const Pair op(ctx);
  op.Give("X", [&] { return op.g; });
  op.Give("Y", [&] { return -op.g; });
}

void Multiply(GradContext& ctx) {
  const Pair op(ctx);
  op.Give("X", [&] { return op.g * op.y(); });
  op.Give("Y", [&] { return op.g * op.x(); });
}

void Divide(GradContext& ctx) {
  const Pair op(ctx);
  op.Give("X", [&] { return op.g / op.y(); });
  op.Give("Y", [&] {
    return InSafeOrder(-op.g, op.x() / op.y(),
                       [&](Symbol part) { return part / op.y(); });
  });
}

void Remainder(GradContext& ctx) {
  const Pair op(ctx);
  op.Give("X", [&] { return op.g; });
  op.Give("Y", [&] {
    return -op.g * Apply("elementwise_floordiv", op.x(), op.y());
  });
}

// trunc(X / Y) would be one too many where the quotient rounds up.
void Fmod(GradContext& ctx) {
  const Pair op(ctx);
  op.Give("X", [&] { return op.g; });
  op.Give("Y", [&] {
    const Symbol x = op.x();
    const Symbol y = op.y();
    return -op.g * x.Then("sign") * y.Then("sign") *
           Apply("elementwise_floordiv", x.Then("abs"), y.Then("abs"));
  });
}

void CopySign(GradContext& ctx) {
  const Pair op(ctx);
  op.Give("X", [&] {
    return op.g * paddle::Sign(op.x()) * paddle::Sign(op.Result());
  });
}

// Dividing by the larger operand first keeps the squares in range.
void Atan2(GradContext& ctx) {
  const Pair op(ctx);
  const Symbol size = Maximum(paddle::Abs(op.x()), paddle::Abs(op.y()));
  const Symbol x = op.x() / size;
  const Symbol y = op.y() / size;
  const Symbol norm = (x * x + y * y) * size;
  op.Give("X", [&] { return op.g * y / norm; });
  op.Give("Y", [&] { return -op.g * x / norm; });
}

// X to the 0 and 0 to the Y are constant, where the formulas would give NaN.
void Power(GradContext& ctx) {
  const Pair op(ctx);
  const auto* fixed = ctx.OptionalAttr<Scalar>("scalar_y");
  op.Give("X", [&] {
    if (fixed != nullptr && fixed->To<double>() == 2) return op.g * op.x() * 2;
    const Symbol y = op.y();
    const Symbol x = sym::Where((y == 0) & (op.x() == 0), 1, op.x());
    // In two halves, since X to the Y - 1 may overflow where the result does
    // not.
    const Symbol half = ((y - 1) / 2).Then("round");
    const Symbol whole = sym::Where(half.Then("isfinite"), half, 0);
    return op.g * y * Apply("elementwise_pow", x, whole) *
           Apply("elementwise_pow", x, y - 1 - whole);
  });
  op.Give("Y", [&] {
    const Symbol y = op.y();
    const Symbol x = sym::Where((op.x() == 0) & (y >= 0), 1, op.x());
    return InSafeOrder(op.g, Apply("elementwise_pow", x, y),
                       [&](Symbol part) { return part * x.Then("log"); });
  });
}

void Maximum(GradContext& ctx) {
  Choose(ctx, [](Symbol own, Symbol other) { return own < other; });
}

void Minimum(GradContext& ctx) {
  Choose(ctx, [](Symbol own, Symbol other) { return own > other; });
}

void Fmax(GradContext& ctx) {
  Choose(ctx, [](Symbol own, Symbol other) {
    return (own < other) | own.Then("isnan");
  });
}

void Fmin(GradContext& ctx) {
  Choose(ctx, [](Symbol own, Symbol other) {
    return (own > other) | own.Then("isnan");
  });
}

void Scale(GradContext& ctx) {
  const Operands op(ctx);
  op.Give("X", [&] { return op.g * op.Find("ScaleTensor", "scale").value(); });
  op.Give("ScaleTensor", [&] {
    const auto* bias = ctx.OptionalAttr<Scalar>("bias");
    const bool is_biased = bias && !ctx.Attr<bool>("bias_after_scale");
    return op.g * (is_biased ? op.Get("X") + *bias : op.Get("X"));
  });
}

// At a bound, all of the gradient is X's.
void Clip(GradContext& ctx) {
  const Operands op(ctx);
  const Symbol x = op.Get("X");
  const std::optional<Symbol> low = op.Find("Min", "min");
  const std::optional<Symbol> high = op.Find("Max", "max");
  Symbol rest = op.g;
  if (high) {
    const Symbol is_high = low ? (x > *high) | (*low > *high) : x > *high;
    op.Give("Max", [&] { return sym::Where(is_high, rest, 0); });
    rest = sym::Where(is_high, 0, rest);
  }
  if (low) {
    const Symbol is_low = x < *low;
    op.Give("Min", [&] { return sym::Where(is_low, rest, 0); });
    rest = sym::Where(is_low, 0, rest);
  }
  op.Give("X", [&] { return rest; });
}

void Where(GradContext& ctx) {
  const Operands op(ctx);
  op.Give("X", [&] { return sym::Where(ctx.Value("Condition"), op.g, 0); });
  op.Give("Y", [&] { return sym::Where(ctx.Value("Condition"), 0, op.g); });
}

void LeakyRelu(GradContext& ctx) {
  const Operands op(ctx);
  op.Give("X",
          [&] { return Leak(op.g, op.Get("X"), ctx.Attr<double>("alpha")); });
}

void PRelu(GradContext& ctx) {
  const Operands op(ctx);
  const Symbol x = op.Get("X");
  op.Give("X", [&] { return Leak(op.g, x, op.Get("Alpha")); });
  op.Give("Alpha", [&] { return sym::Where(x > 0, 0, op.g * x); });
}

void HardSigmoid(GradContext& ctx) {
  const Operands op(ctx);
  op.Give("X", [&] {
    const Symbol y = op.Result();
    return sym::Where((y <= 0) | (y >= 1), 0, op.g * ctx.Attr<double>("slope"));
  });
}

void HardSwish(GradContext& ctx) {
  const Operands op(ctx);
  op.Give("X", [&] {
    const double most = ctx.Attr<double>("threshold");
    const Symbol x = op.Get("X");
    const Symbol gate = x + ctx.Attr<double>("offset");
    const Symbol slope = sym::Where(gate >= most, most, gate + x);
    return sym::Where(gate <= 0, 0, op.g * (slope / ctx.Attr<double>("scale")));
  });
}

void Silu(GradContext& ctx) {
  const Operands op(ctx);
  op.Give("X", [&] { return TimesSiluSlope(op.g, op.Get("X")); });
}

void Swish(GradContext& ctx) {
  const Operands op(ctx);
  op.Give("X", [&] {
    return TimesSiluSlope(op.g, op.Get("X") * ctx.Attr<double>("beta"));
  });
}

// Y is X / 2 * (1 + odd(X)).
void Gelu(GradContext& ctx) {
  const Operands op(ctx);
  op.Give("X", [&] {
    using std::numbers::inv_sqrtpi, std::numbers::sqrt2;
    constexpr double kSlopeAt0 = sqrt2 * inv_sqrtpi;
    constexpr double kCubic = 0.044715;
    const Symbol x = Saturated(op.Get("X"));
    if (!ctx.Attr<bool>("approximate")) {
      return op.g * (0.5 * (1 + (x * (1 / sqrt2)).Then("erf") +
                            x * (x * x * -0.5).Then("exp") * kSlopeAt0));
    }
    // With tanh, half of 1 + odd(X) is a sigmoid.
    const Symbol inner = x * (x * x * kCubic + 1) * (2 * kSlopeAt0);
    return op.g *
           (inner.Then("sigmoid") + x * (x * x * (3 * kCubic) + 1) *
                                        (2 * kSlopeAt0) * SigmoidSlope(inner));
  });
}

// Y is X * tanh(softplus(X)).
void Mish(GradContext& ctx) {
  const Operands op(ctx);
  op.Give("X", [&] {
    const Symbol x = Saturated(op.Get("X"));
    const Symbol soft = x.Then("softplus", ctx.AllAttrs());
    const Symbol rise =
        sym::Where(x > ctx.Attr<double>("threshold"), 1, x.Then("sigmoid"));
    return op.g * (soft.Then("tanh") + x * rise * SigmoidSlope(soft * 2) * 4);
  });
}

// It is linear in X.
void Dropout(GradContext& ctx) {
  const Operands op(ctx);
  op.Give("X", [&] {
    framework::SymbolSlots inputs = ctx.AllValues();
    inputs[0].second = op.g;
    return op.g.Emit("dropout", inputs, ctx.AllAttrs());
  });
}

}  // namespace paddle::operators::derivative
