#include "operators/nn/window_op.h"

#include <algorithm>
#include <utility>

#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::Ints;
using framework::kUnknownSize;

enum class Padding : uint8_t { kExplicit, kSame, kValid };

bool AreFrom(const Ints& numbers, int64_t least) {
  return std::ranges::all_of(
      numbers, [least](int64_t n) { return n >= least && n <= INT32_MAX; });
}

}  // namespace

framework::OpDef WindowOp(std::string type, std::string doc,
                          const WindowFamily& family) {
  framework::OpDef op(std::move(type), std::move(doc));
  op.Trait(family)
      .Attr<Ints>("strides", "The window's step along each spatial axis.",
                  Ints(family.rank, 1))
      .Attr<Ints>("paddings",
                  "For each spatial axis, one number for both ends, or two: "
                  "before and after.",
                  Ints(family.rank, 0))
      .ChoiceAttr("padding_algorithm",
                  "EXPLICIT uses paddings. SAME pads to give ceil(size / "
                  "stride) results, and sets dilations to 1. VALID does not "
                  "pad.",
                  {"EXPLICIT", "SAME", "VALID"});
  Layout::AddTo(op, "data_format", family.rank);
  return op;
}

Window ReadWindow(const framework::OpContext& ctx, const Dims& dims,
                  const Dims& kernel_sizes, const Dims& dilations) {
  const int rank = FamilyOf(ctx).rank;
  const Dims strides =
      OnePerAxis(ctx.Attr<Ints>("strides"), rank, "strides", 1);
  const auto padding = ctx.Choice<Padding>("padding_algorithm");
  const Ints& amounts = ctx.Attr<Ints>("paddings");
  const bool is_symmetric = std::ssize(amounts) == rank;
  if ((!is_symmetric && std::ssize(amounts) != 2 * rank) ||
      !AreFrom(amounts, 0)) {
    throw ValueError("paddings is ", framework::ToString(amounts),
                     "; expected ", rank, " or ", 2 * rank,
                     " numbers from 0 to ", INT32_MAX);
  }
  Window window = {.rank = rank};
  for (int i = 0; i < rank; ++i) {
    WindowAxis& axis = window.axes[i];
    axis = {.image = dims[i + 2],
            .kernel_size = kernel_sizes[i],
            .positions = kUnknownSize,
            .stride = strides[i],
            .dilation = dilations[i]};
    RequireSpatialSize(axis.image, "the image");
    RequireSpatialSize(axis.kernel_size, "the window");
    if (padding == Padding::kExplicit) {
      axis.pad_before = amounts[is_symmetric ? i : 2 * i];
      axis.pad_after = amounts[is_symmetric ? i : 2 * i + 1];
    } else if (padding == Padding::kSame) {
      const int64_t last = (axis.image - 1) / axis.stride * axis.stride;
      const int64_t total =
          std::max<int64_t>(last + axis.kernel_size - axis.image, 0);
      axis.dilation = 1;
      axis.pad_before = total / 2;
      axis.pad_after = total - axis.pad_before;
    }
  }
  return window;
}

Dims OnePerAxis(const Ints& given, int rank, std::string_view name,
                int64_t least) {
  if (std::ssize(given) != rank || !AreFrom(given, least)) {
    throw ValueError(name, " is ", framework::ToString(given), "; expected ",
                     rank, rank == 1 ? " number" : " numbers", " from ", least,
                     " to ", INT32_MAX);
  }
  return given;
}

void RequireSpatialSize(int64_t size, std::string_view what) {
  if (size != kUnknownSize && (size < 1 || size > INT32_MAX)) {
    throw ValueError(what, " has a side of ", size, "; expected from 1 to ",
                     INT32_MAX);
  }
}

}  // namespace paddle::operators
