#include "operators/engines/conv/window.h"

#include <string>

#include "operators/engines/conv/layout.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Ints;
using framework::kUnknownSize;

enum class Padding : uint8_t { kExplicit, kSame, kValid };

bool AreFrom(const Ints& numbers, int64_t least) {
  return std::ranges::all_of(
      numbers, [least](int64_t n) { return n >= least && n <= INT32_MAX; });
}

}  // namespace

void AddWindowAttrs(framework::OpDef& op) {
  op.Attr<Ints>("strides", "The window's steps, down and across.", {1, 1})
      .Attr<Ints>("paddings",
                  "For height and width; or top, bottom, left and right.",
                  {0, 0})
      .ChoiceAttr(
          "padding_algorithm",
          "SAME pads to a size of ceil(size / stride), and sets dilations "
          "to 1. VALID does not pad.",
          {"EXPLICIT", "SAME", "VALID"});
  Layout::AddTo(op, "data_format");
}

std::array<int64_t, 2> AsPair(const Ints& given, std::string_view name,
                              int64_t least) {
  if (given.size() != 2 || !AreFrom(given, least)) {
    throw ValueError(name, " is ", framework::ToString(given),
                     "; expected two numbers from ", least, " to ", INT32_MAX);
  }
  return {given[0], given[1]};
}

Window ReadWindow(const framework::OpContext& ctx, const framework::Dims& dims,
                  std::array<int64_t, 2> taps,
                  std::array<int64_t, 2> dilations) {
  const auto strides = AsPair(ctx.Attr<Ints>("strides"), "strides", 1);
  const auto padding = ctx.Choice<Padding>("padding_algorithm");
  const Ints& amounts = ctx.Attr<Ints>("paddings");
  if ((amounts.size() != 2 && amounts.size() != 4) || !AreFrom(amounts, 0)) {
    throw ValueError("paddings is ", framework::ToString(amounts),
                     "; expected two or four numbers from 0 to ", INT32_MAX);
  }
  Window window;
  for (size_t axis = 0; axis < 2; ++axis) {
    WindowAxis& slide = window[axis];
    slide = {dims[static_cast<int>(axis) + 2],
             taps[axis],
             kUnknownSize,
             strides[axis],
             dilations[axis],
             0,
             0};
    RequireSpatialSize(slide.image, "the image");
    RequireSpatialSize(slide.kernel_size, "the window");
    if (padding == Padding::kExplicit) {
      slide.pad_before = amounts[amounts.size() == 2 ? axis : 2 * axis];
      slide.pad_after = amounts[amounts.size() == 2 ? axis : 2 * axis + 1];
    } else if (padding == Padding::kSame) {
      const int64_t last = (slide.image - 1) / slide.stride * slide.stride;
      const int64_t total =
          std::max<int64_t>(last + slide.kernel_size - slide.image, 0);
      slide.dilation = 1;
      slide.pad_before = total / 2;
      slide.pad_after = total - slide.pad_before;
    }
  }
  return window;
}

void RequireSpatialSize(int64_t size, std::string_view what) {
  if (size != kUnknownSize && (size < 1 || size > INT32_MAX)) {
    throw ValueError(what, " has a side of ", size, "; expected from 1 to ",
                     INT32_MAX);
  }
}

}  // namespace paddle::operators
