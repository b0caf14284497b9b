#include "operators/common/composite_arguments.h"

#include <optional>
#include <string>
#include <vector>

namespace paddle::operators {

sym::Shape ExtentsOf(const CompositeContext& ctx,
                     const IntsArgument& argument) {
  const std::optional<framework::Key> slot = argument.Slot(ctx);
  if (!slot) {
    const auto& numbers = ctx.Attr<framework::Ints>(argument.attr);
    return {numbers.begin(), numbers.end()};
  }
  const int count = argument.Count(ctx);
  std::vector<Var> parts = ValuesIn(ctx, *slot);
  for (Var& part : parts)
    part = sym::Cast(sym::Flatten(part), DataType::kInt64);
  const Var all = sym::ReshapeTo(Concat(parts), {count});
  sym::Shape extents;
  for (int i = 0; i < count; ++i) extents.emplace_back(sym::Pick(all, 0, i));
  return extents;
}

sym::Extent ExtentOf(const CompositeContext& ctx, const IntArgument& argument) {
  RequireIntegers(ctx, argument.tensor);
  RequireSingleValue(ctx, argument.tensor);
  return ctx.HasInput(argument.tensor) ? sym::Extent(ctx.Value(argument.tensor))
                                       : ctx.Attr<int64_t>(argument.attr);
}

int AxisAttr(const framework::OpContext& ctx, const Var& x,
             framework::Key attr) {
  return AxisIn(x.rank(), ctx.Attr<int64_t>(attr), attr.name());
}

Var ChannelsFirst(const framework::OpContext& ctx, const Var& x,
                  framework::Key attr) {
  return ctx.Attr<std::string>(attr).ends_with('C') ? sym::MoveAxis(x, -1, 1)
                                                    : x;
}

Var ChannelsBack(const framework::OpContext& ctx, const Var& x,
                 framework::Key attr) {
  return ctx.Attr<std::string>(attr).ends_with('C') ? sym::MoveAxis(x, 1, -1)
                                                    : x;
}

}  // namespace paddle::operators
