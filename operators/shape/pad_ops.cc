// Padding, as copies of boxes: X into the middle, and then, an axis at a time,
// the two margins from what is already there.

#include <algorithm>
#include <any>
#include <string>
#include <utility>
#include <vector>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/creation/fill.h"
#include "operators/families.h"
#include "operators/index/gradients.h"
#include "operators/symbols.h"
#include "platform/errors.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::Ints;
using framework::kUnknownSize;
using framework::OpDef;
using framework::Scalar;
using framework::Tensor;

constexpr IntsArgument kPaddings = {"paddings", "Paddings"};

enum class Mode : uint8_t { kConstant, kReflect, kReplicate, kCircular };

// By axis.
struct Padding {
  Dims before;
  Dims after;
  Mode mode = Mode::kConstant;
  Scalar value;

  bool crops() const {
    const auto is_negative = [](int64_t amount) { return amount < 0; };
    return std::ranges::any_of(before, is_negative) ||
           std::ranges::any_of(after, is_negative);
  }
};

// Nothing, until the amounts have been computed.
using PaddingRule = std::optional<Padding> (*)(const InferContext&);

std::optional<Ints> Amounts(const InferContext& ctx, int count) {
  std::optional<Ints> amounts = kPaddings.Read(ctx);
  if (amounts && std::ssize(*amounts) != count) {
    throw ValueError("paddings is ", framework::ToString(*amounts),
                     "; expected ", count, " amounts");
  }
  return amounts;
}

std::optional<Padding> OfEveryAxis(const InferContext& ctx) {
  const int rank = ctx.Input("X").dims.rank();
  const std::optional<Ints> amounts = Amounts(ctx, 2 * rank);
  if (!amounts) return std::nullopt;
  Padding padding = {.value = ctx.Attr<Scalar>("pad_value")};
  for (size_t i = 0; i < amounts->size(); ++i)
    (i % 2 == 0 ? padding.before : padding.after).push_back((*amounts)[i]);
  return padding;
}

std::optional<Padding> OfThreeAxes(const InferContext& ctx) {
  RequireRank(ctx, "X", 5);
  const std::optional<Ints> amounts = Amounts(ctx, 6);
  if (!amounts) return std::nullopt;
  Padding padding = {Dims::Filled(5, 0), Dims::Filled(5, 0),
                     ctx.Choice<Mode>("mode"), ctx.Attr<Scalar>("value")};
  const int width = ctx.Attr<std::string>("data_format") == "NCDHW" ? 4 : 3;
  for (size_t i = 0; i < amounts->size(); ++i) {
    Dims& side = i % 2 == 0 ? padding.before : padding.after;
    side[width - static_cast<int>(i / 2)] = (*amounts)[i];
  }
  return padding;
}

std::optional<Padding> PaddingOf(const InferContext& ctx) {
  return (*ctx.def().trait<PaddingRule>())(ctx);
}

void InferPadShape(InferContext& ctx) {
  const auto& [dtype, from] = ctx.Input("X");
  Dims& result = ctx.Output("Out").dims;
  result = UnknownDims(from.rank());
  const std::optional<Padding> padding = PaddingOf(ctx);
  if (!padding) return;
  padding->value.RequireFitsIn(dtype);
  for (int axis = 0; axis < from.rank(); ++axis) {
    if (from[axis] == kUnknownSize) continue;
    const int64_t widest =
        std::max(padding->before[axis], padding->after[axis]);
    const int64_t needed = padding->mode == Mode::kReflect ? widest : 0;
    if (padding->mode != Mode::kConstant && widest > 0 &&
        from[axis] <= needed) {
      throw ValueError("axis ", axis, " has size ", from[axis],
                       ", too little for a margin of ", widest,
                       " in this mode");
    }
    if (__builtin_add_overflow(from[axis], padding->before[axis],
                               &result[axis]) ||
        __builtin_add_overflow(result[axis], padding->after[axis],
                               &result[axis]))
      throw OutOfMemoryError("a padded size is more than 64 bits can count");
    if (result[axis] < 0) {
      throw ValueError("axis ", axis, " has size ", from[axis],
                       ", too little for the paddings ", padding->before[axis],
                       " and ", padding->after[axis]);
    }
  }
}

// Fills `count` positions from `to` on, outside the `size` from `first` on.
void FillMargin(const Tensor& box, int axis, int64_t first, int64_t size,
                int64_t to, int64_t count, Mode mode) {
  const int64_t edge = to < first ? first : first + size - 1;
  if (mode == Mode::kReplicate) {
    box.Slice(axis, to, count).CopyFrom(box.Slice(axis, edge, 1));
  } else if (mode == Mode::kReflect) {
    box.Slice(axis, to, count)
        .CopyFrom(box.Slice(axis, 2 * edge - to, count, -1));
  } else {
    for (const int64_t end = to + count; to < end; to += count) {
      const int64_t phase = ((to - first) % size + size) % size;
      count = std::min(end - to, size - phase);
      box.Slice(axis, to, count)
          .CopyFrom(box.Slice(axis, first + phase, count));
    }
  }
}

// Where along an axis of X each place of the result is copied from.
std::vector<int64_t> SourcesAlong(int axis, const Padding& padding,
                                  int64_t size) {
  std::vector<int64_t> sources;
  for (int64_t i = -padding.before[axis]; i < size + padding.after[axis]; ++i) {
    sources.push_back(padding.mode == Mode::kReplicate
                          ? std::clamp<int64_t>(i, 0, size - 1)
                      : padding.mode == Mode::kReflect
                          ? size - 1 - std::abs(size - 1 - std::abs(i))
                          : (i % size + size) % size);
  }
  return sources;
}

// Margins at the ends of rows are thin boxes, each of which would cost the CPU
// another pass over the result. So it makes a row at a time.
template <typename Bits>
void PadRows(const Padding& padding, const Tensor& x, Tensor& out) {
  const int last = x.rank() - 1;
  const int64_t length = x.dims()[last];
  const int64_t before = padding.before[last];
  const std::vector<int64_t> columns = SourcesAlong(last, padding, length);
  const std::vector<int64_t> rows =
      SourcesAlong(last - 1, padding, x.dims()[last - 1]);
  const int64_t width = std::ssize(columns);
  const int64_t size = std::ssize(rows) * width;
  const auto pad_matrices = [&](int64_t begin, int64_t end) {
    for (int64_t matrix = begin; matrix < end; ++matrix) {
      Bits* to = reinterpret_cast<Bits*>(out.raw_data()) + matrix * size;
      for (const int64_t row : rows) {
        const Bits* from = reinterpret_cast<const Bits*>(x.raw_data()) +
                           (matrix * x.dims()[last - 1] + row) * length;
        for (int64_t i = 0; i < before; ++i) to[i] = from[columns[i]];
        std::copy_n(from, length, to + before);
        for (int64_t i = before + length; i < width; ++i)
          to[i] = from[columns[i]];
        to += width;
      }
    }
  };
  platform::ParallelFor(out.numel() / size, 0.2 * static_cast<double>(size),
                        pad_matrices);
}

// Whether those are dense matrices with margins that repeat their elements.
bool PadsRows(const Padding& padding, const Tensor& x, const Tensor& out) {
  const int last = x.rank() - 1;
  return padding.mode != Mode::kConstant && x.place().is_cpu() &&
         x.is_contiguous() && out.dims()[last] > x.dims()[last] &&
         SizeOfAxes(out.dims(), 0, last - 1) ==
             SizeOfAxes(x.dims(), 0, last - 1);
}

template <typename DeviceContext>
class PadKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = PaddingOf(ctx).value();
  }

  void Compute(const framework::ExecutionContext& ctx) const override {
    const auto& padding = ctx.plan<Padding>();
    Tensor& out = ctx.Output("Out");
    if (out.numel() == 0) return;
    (padding.crops() ? PadAndCrop : Pad)(padding, ctx.Input("X"), out);
  }

 private:
  // Cropping comes second, since a margin may repeat what is cropped.
  static void PadAndCrop(const Padding& given, const Tensor& x, Tensor& out) {
    Padding padding = given;
    Dims dims = x.dims();
    for (int axis = 0; axis < x.rank(); ++axis) {
      for (Dims* side : {&padding.before, &padding.after})
        dims[axis] += (*side)[axis] = std::max<int64_t>((*side)[axis], 0);
    }
    Tensor padded(x.dtype(), dims, out.place());
    Pad(padding, x, padded);
    for (int axis = 0; axis < x.rank(); ++axis) {
      padded = padded.Slice(axis, padding.before[axis] - given.before[axis],
                            out.dims()[axis]);
    }
    out.CopyFrom(padded);
  }

  static void Pad(const Padding& padding, const Tensor& x, Tensor& out) {
    const auto& [before, after, mode, value] = padding;
    // All of the axes up to `last`, and X's part of the others.
    const auto box = [&, &before = before](int last) {
      Tensor view = out;
      for (int axis = last + 1; axis < x.rank(); ++axis)
        view = view.Slice(axis, before[axis], x.dims()[axis]);
      return view;
    };
    if (PadsRows(padding, x, out)) {
      return VisitBitsType(
          x.dtype(), [&]<typename Bits>() { PadRows<Bits>(padding, x, out); });
    }
    if (mode == Mode::kConstant) Fill(out, value);
    box(-1).CopyFrom(x);
    for (int axis = 0; axis < x.rank() && mode != Mode::kConstant; ++axis) {
      const int64_t first = before[axis];
      const int64_t size = x.dims()[axis];
      if (first > 0) FillMargin(box(axis), axis, first, size, 0, first, mode);
      if (after[axis] > 0)
        FillMargin(box(axis), axis, first, size, first + size, after[axis],
                   mode);
    }
  }
};

void Differentiate(framework::GradContext& ctx) {
  const std::optional<Padding> padding = PaddingOf(ctx);
  if (!padding || padding->mode != Mode::kConstant || padding->crops())
    return gradient::OfCopies(ctx);
  ctx.Give("X", [&] {
    const framework::Symbol g = ctx.Upstream();
    Ints ends;
    for (const int64_t after : padding->after)
      ends.push_back(after == 0 ? INT64_MAX : -after);
    return g.Emit(
        "slice", {{"Input", g}},
        {{"axes", sym::AxesFrom(0, g.rank())},
         {"starts", Ints(padding->before.begin(), padding->before.end())},
         {"ends", ends}});
  });
}

OpDef PadOp(std::string type, std::string doc, PaddingRule rule,
            const IntsArgument& paddings, std::string paddings_doc) {
  OpDef op(std::move(type), std::move(doc));
  op.Input("X").Output("Out");
  paddings.AddTo(op, std::move(paddings_doc));
  return op.Trait(rule)
      .InferType(KeepType)
      .InferShape(InferPadShape)
      .Access(framework::MemoryAccess::kStrided)
      .Grad(Differentiate)
      .Kernels<PadKernel>();
}

}  // namespace

void RegisterPadOps(framework::OpRegistry& ops) {
  ops.Add(
      PadOp("pad", "X padded with a constant.", OfEveryAxis,
            {kPaddings.attr, kPaddings.tensor, "", /*has_paddle_slot=*/false},
            "For each axis, the padding before it and after it. A negative "
            "amount crops.")
          .Attr<Scalar>("pad_value", "The value of constant padding.", 0)
          .Pir("pad", {"X", "@pad_value"}));
  ops.Add(PadOp("pad3d", "X padded on its three spatial axes.", OfThreeAxes,
                kPaddings,
                "The padding at the left, right, top, bottom, front and back. "
                "A negative amount crops.")
              .ChoiceAttr("mode", "How the padding is filled.",
                          {"constant", "reflect", "replicate", "circular"})
              .Attr<Scalar>("value", "The value of constant padding.", 0)
              .ChoiceAttr("data_format",
                          "Whether the channels are axis 1 or the last axis.",
                          {"NCDHW", "NDHWC"})
              .Pir({.name = "pad3d", .renamed = {{"pad_value", "value"}}}));
}

}  // namespace paddle::operators
