// Attributes that inputs may override, as many of PaddlePaddle's ops have. Read
// them in InferShape and Replan: see InferContext::InputTensor.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "framework/op/op_context.h"

namespace paddle::operators {

// A list of integers. Each slot takes any number of integer tensors, whose
// elements are put end to end. `list` wins over `tensor`, and that over `attr`.
struct IntsArgument {
  framework::Key attr;
  framework::Key tensor;
  framework::Key list = "";     // Not every op has one.
  bool has_paddle_slot = true;  // See TensorAttrDef.

  // Adds the slots and the attribute, which is empty by default.
  void AddTo(framework::OpDef& op, std::string doc) const;

  // The slot that overrides the attribute, if any does.
  std::optional<framework::Key> Slot(const framework::OpContext& ctx) const;

  // Nothing, until the tensors have been computed.
  std::optional<framework::Ints> Read(const framework::InferContext& ctx) const;

  // How many integers there will be. Where the tensors' shapes do not say, the
  // attribute's length must.
  int Count(const framework::InferContext& ctx) const;
};

// A shape that is taken as it is. Until the tensors have been computed, it is
// the attribute, in which -1 is an unknown size, or else all unknown.
framework::Dims ShapeOrHint(const framework::InferContext& ctx,
                            const IntsArgument& argument);

// One integer.
struct IntArgument {
  framework::Key attr;
  framework::Key tensor;
  bool has_paddle_slot = true;

  void AddTo(framework::OpDef& op, std::string doc, int64_t by_default) const;
  std::optional<int64_t> Read(const framework::InferContext& ctx) const;
};

// `axis` counted from the front. Throws ValueError, with `name` as the subject,
// unless it is from -rank up to but not including rank.
int AxisIn(int rank, int64_t axis, std::string_view name = "axis");

// The same for a list, in which no axis may come twice.
framework::Dims AxesIn(int rank, const framework::Ints& axes,
                       std::string_view name = "axes");

// An attribute that must be from `least` to `most`. These throw ValueError.
int64_t IntAttr(const framework::OpContext& ctx, framework::Key attr,
                int64_t least, int64_t most = INT32_MAX);
// The same, for a list that must have `count` numbers.
const framework::Ints& IntsAttr(const framework::OpContext& ctx,
                                framework::Key attr, size_t count,
                                int64_t least);

// The product of the sizes from axis `begin` up to `end`, or kUnknownSize.
int64_t SizeOfAxes(const framework::Dims& dims, int begin, int end);

// A shape of which only the rank is known.
inline framework::Dims UnknownDims(int rank) {
  return framework::Dims::Filled(rank, framework::kUnknownSize);
}

// `dims` with the axes from `begin` up to `end` replaced by `middle`.
framework::Dims Splice(const framework::Dims& dims, int begin, int end,
                       const framework::Dims& middle);

// These throw TypeError or ValueError, and pass over a slot that is empty.
void RequireIntegers(const framework::InferContext& ctx, framework::Key slot);
void RequireFloats(const framework::InferContext& ctx, framework::Key slot);
void RequireType(const framework::InferContext& ctx, framework::Key slot,
                 framework::DataType dtype);
void RequireRank(const framework::InferContext& ctx, framework::Key slot,
                 int rank);
void RequireLeastRank(const framework::InferContext& ctx, framework::Key slot,
                      int rank);
void RequireShape(const framework::InferContext& ctx, framework::Key slot,
                  const framework::Dims& dims, size_t index = 0);

// For an input that stands for a number: one element, in any rank.
void RequireSingleValue(const framework::InferContext& ctx,
                        framework::Key slot);

// For InferType: the first output slot has the first input's type.
void KeepType(framework::InferContext& ctx);

}  // namespace paddle::operators
