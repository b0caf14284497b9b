#include "operators/common/arguments.h"

#include <algorithm>
#include <span>
#include <utility>

#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::DataType;
using framework::Dims;
using framework::InferContext;
using framework::Ints;
using framework::Key;
using framework::kUnknownSize;
using framework::Tensor;

// No argument has more than two for each axis.
constexpr int64_t kMostIntegers = 2 * framework::kMaxRank;

// kUnknownSize if the shapes do not say yet.
int64_t CountElements(const InferContext& ctx, Key slot) {
  RequireIntegers(ctx, slot);
  int64_t count = 0;
  for (size_t i = 0; i < ctx.InputCount(slot); ++i) {
    const int64_t elements = NumElements(ctx.Input(slot, i).dims);
    if (elements == kUnknownSize) return kUnknownSize;
    if (elements > kMostIntegers - count) {
      throw ValueError(slot.name(), " has too many elements; expected at most ",
                       kMostIntegers);
    }
    count += elements;
  }
  return count;
}

}  // namespace

void IntsArgument::AddTo(framework::OpDef& op, std::string doc) const {
  op.Input(tensor, Arity::kOptionalList);
  if (!list.name().empty()) op.Input(list, Arity::kOptionalList);
  op.Attr<Ints>(attr, std::move(doc), {})
      .TensorAttr({std::string(attr.name()), std::string(tensor.name()),
                   std::string(list.name()), has_paddle_slot});
}

std::optional<Key> IntsArgument::Slot(const framework::OpContext& ctx) const {
  if (!list.name().empty() && ctx.HasInput(list)) return list;
  if (ctx.HasInput(tensor)) return tensor;
  return std::nullopt;
}

std::optional<Ints> IntsArgument::Read(const InferContext& ctx) const {
  const std::optional<Key> slot = Slot(ctx);
  if (!slot) return ctx.Attr<Ints>(attr);
  CountElements(ctx, *slot);
  Ints values;
  for (size_t i = 0; i < ctx.InputCount(*slot); ++i) {
    const Tensor* given = ctx.InputTensor(*slot, i);
    if (given == nullptr) return std::nullopt;
    const Tensor host = given->To(CPUPlace());
    for (int64_t j = 0; j < host.numel(); ++j) {
      host.At(j).RequireFitsIn(DataType::kInt64);
      values.push_back(host.At(j).To<int64_t>());
    }
  }
  return values;
}

int IntsArgument::Count(const InferContext& ctx) const {
  const auto in_attr = static_cast<int>(ctx.Attr<Ints>(attr).size());
  const std::optional<Key> slot = Slot(ctx);
  if (!slot) return in_attr;
  const int64_t count = CountElements(ctx, *slot);
  if (count != kUnknownSize) return static_cast<int>(count);
  if (in_attr > 0) return in_attr;
  if (ctx.InputCount(*slot) > 1) return static_cast<int>(ctx.InputCount(*slot));
  throw ValueError("the length of ", slot->name(),
                   " is unknown; declare it, or give the attribute ",
                   attr.name(), " as many entries");
}

Dims ShapeOrHint(const InferContext& ctx, const IntsArgument& argument) {
  const std::optional<Ints> given = argument.Read(ctx);
  const Ints& shape = given ? *given : ctx.Attr<Ints>(argument.attr);
  const int64_t least = given ? 0 : kUnknownSize;
  if (std::ranges::any_of(shape, [least](int64_t n) { return n < least; })) {
    throw ValueError(argument.attr.name(), " is ", framework::ToString(shape),
                     "; expected sizes of 0 or more");
  }
  if (given) return shape;
  const int rank = argument.Count(ctx);
  return rank == std::ssize(shape) ? shape : UnknownDims(rank);
}

void IntArgument::AddTo(framework::OpDef& op, std::string doc,
                        int64_t by_default) const {
  op.Input(tensor, Arity::kOptional)
      .Attr<int64_t>(attr, std::move(doc), by_default)
      .TensorAttr({std::string(attr.name()), std::string(tensor.name()), "",
                   has_paddle_slot});
}

std::optional<int64_t> IntArgument::Read(const InferContext& ctx) const {
  if (!ctx.HasInput(tensor)) return ctx.Attr<int64_t>(attr);
  RequireIntegers(ctx, tensor);
  RequireSingleValue(ctx, tensor);
  const Tensor* given = ctx.InputTensor(tensor);
  if (given == nullptr) return std::nullopt;
  const framework::Scalar value = given->At(0);
  value.RequireFitsIn(DataType::kInt64);
  return value.To<int64_t>();
}

int AxisIn(int rank, int64_t axis, std::string_view name) {
  if (axis < -rank || axis >= rank) {
    throw ValueError(name, " is ", axis, "; expected from ", -rank,
                     " up to but not including ", rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims AxesIn(int rank, const Ints& axes, std::string_view name) {
  Dims result;
  for (const int64_t given : axes) {
    const int64_t axis = given < 0 ? given + rank : given;
    if (axis < 0 || axis >= rank || std::ranges::count(result, axis) > 0) {
      throw ValueError(name, " is ", framework::ToString(axes),
                       "; expected different axes from ", -rank,
                       " up to but not including ", rank);
    }
    result.push_back(axis);
  }
  return result;
}

int64_t IntAttr(const framework::OpContext& ctx, Key attr, int64_t least,
                int64_t most) {
  const int64_t number = ctx.Attr<int64_t>(attr);
  if (number < least || number > most) {
    throw ValueError(attr.name(), " is ", number, "; expected from ", least,
                     " to ", most);
  }
  return number;
}

const Ints& IntsAttr(const framework::OpContext& ctx, Key attr, size_t count,
                     int64_t least) {
  const auto& numbers = ctx.Attr<Ints>(attr);
  const auto fits = [least](int64_t n) { return n >= least && n <= INT32_MAX; };
  if (numbers.size() != count || !std::ranges::all_of(numbers, fits)) {
    throw ValueError(attr.name(), " is ", framework::ToString(numbers),
                     "; expected ", count, " numbers from ", least, " to ",
                     INT32_MAX);
  }
  return numbers;
}

int64_t SizeOfAxes(const Dims& dims, int begin, int end) {
  return NumElements(Dims(std::span(dims.begin() + begin, dims.begin() + end)));
}

Dims Splice(const Dims& dims, int begin, int end, const Dims& middle) {
  Dims result(std::span<const int64_t>(dims.begin(), begin));
  for (const int64_t size : middle) result.push_back(size);
  for (const int64_t size : std::span(dims).subspan(end))
    result.push_back(size);
  return result;
}

void RequireIntegers(const InferContext& ctx, Key slot) {
  for (size_t i = 0; i < ctx.InputCount(slot); ++i) {
    const DataType dtype = ctx.Input(slot, i).dtype;
    if (KindOf(dtype) != framework::TypeKind::kInteger)
      throw TypeError(slot.name(), " is ", dtype, "; expected integers");
  }
}

void RequireFloats(const InferContext& ctx, Key slot) {
  for (size_t i = 0; i < ctx.InputCount(slot); ++i) {
    const DataType dtype = ctx.Input(slot, i).dtype;
    if (!IsFloat(dtype))
      throw TypeError(slot.name(), " is ", dtype, "; expected floats");
  }
}

void RequireType(const InferContext& ctx, Key slot, DataType dtype) {
  for (size_t i = 0; i < ctx.InputCount(slot); ++i) {
    const DataType given = ctx.Input(slot, i).dtype;
    if (given != dtype)
      throw TypeError(slot.name(), " is ", given, "; expected ", dtype);
  }
}

void RequireRank(const InferContext& ctx, Key slot, int rank) {
  if (ctx.HasInput(slot) && ctx.Input(slot).dims.rank() != rank) {
    throw ValueError(slot.name(), " has the shape ", ctx.Input(slot).dims,
                     "; expected ", rank, rank == 1 ? " axis" : " axes");
  }
}

void RequireLeastRank(const InferContext& ctx, Key slot, int rank) {
  if (ctx.HasInput(slot) && ctx.Input(slot).dims.rank() < rank) {
    throw ValueError(slot.name(), " has the shape ", ctx.Input(slot).dims,
                     "; expected ", rank, rank == 1 ? " axis" : " axes",
                     " or more");
  }
}

void RequireShape(const InferContext& ctx, Key slot, const Dims& dims,
                  size_t index) {
  if (ctx.HasInput(slot) && !MayBeEqual(ctx.Input(slot, index).dims, dims)) {
    throw ValueError(slot.name(), " has the shape ",
                     ctx.Input(slot, index).dims, "; expected ", dims);
  }
}

void RequireSingleValue(const InferContext& ctx, Key slot) {
  if (!ctx.HasInput(slot)) return;
  const Dims& dims = ctx.Input(slot).dims;
  if (!MayBeEqual(dims, Dims::Filled(dims.rank(), 1))) {
    throw ValueError(slot.name(), " has the shape ", dims,
                     "; expected one element");
  }
}

void KeepType(InferContext& ctx) {
  const Key slot(ctx.def().outputs()[0].name);
  for (size_t i = 0; i < ctx.OutputCount(slot); ++i)
    ctx.Output(slot, i).dtype = ctx.InputAt(0).dtype;
}

}  // namespace paddle::operators
