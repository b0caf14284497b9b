// The ops that read the diagonals of matrices, or make matrices from them.

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "operators/common/composite_arguments.h"
#include "operators/families.h"
#include "operators/index/indexing.h"

namespace paddle::operators {
namespace {

using framework::Ints;
using framework::OpDef;
using sym::Extent;
using sym::Shape;
using sym::ShapeOf;

// Where in a flattened matrix a diagonal's elements are.
Var DiagonalPlaces(const Var& beside, const Extent& rows, const Extent& columns,
                   int64_t offset) {
  const int64_t row = std::max<int64_t>(-offset, 0);
  const int64_t column = std::max<int64_t>(offset, 0);
  return sym::Range(beside, (rows - row).AtMost(columns - column)) *
             (columns + 1) +
         (columns * row + column);
}

int64_t OffsetOf(const CompositeContext& ctx) {
  return IntAttr(ctx, "offset", -INT32_MAX);
}

// The order that puts two axes last.
Ints WithLast(int rank, int64_t first, int64_t second) {
  const Dims two = AxesIn(rank, {first, second}, "the pair of axes");
  Ints order = sym::AxesFrom(0, rank);
  std::erase_if(order,
                [&](int64_t axis) { return axis == two[0] || axis == two[1]; });
  order.insert(order.end(), two.begin(), two.end());
  return order;
}

Var DiagonalOfLast(const Var& x, int64_t offset) {
  const int first = x.rank() - 2;
  return sym::Take(sym::ReshapeTo(x, ShapeOf(x, 0, first) +
                                         Shape{Product(ShapeOf(x, first))}),
                   DiagonalPlaces(x, {x, -2}, {x, -1}, offset), first);
}

Var DiagonalOf(const CompositeContext& ctx, const Var& x) {
  const Ints order = WithLast(x.rank(), ctx.Attr<int64_t>("axis1"),
                              ctx.Attr<int64_t>("axis2"));
  return DiagonalOfLast(sym::Transpose(x, order), OffsetOf(ctx));
}

OpDef DiagonalOp(const char* type, std::string doc, UnaryDecomposition rule) {
  return Composite(type, std::move(doc), std::move(rule), {.input = "Input"})
      .Attr<int64_t>("offset",
                     "The diagonal: 0 is the main one, 1 the one above.", 0)
      .Attr<int64_t>("axis1", "The axis of the rows.", 0)
      .Attr<int64_t>("axis2", "The axis of the columns.", 1)
      .Pir({.name = type});
}

Var EmbedInMatrices(const Var& x, int64_t offset, double padding) {
  const Extent side = Extent(x, -1) + std::abs(offset);
  const Shape batch = ShapeOf(x, 0, x.rank() - 1);
  const Var flat = sym::Update(
      sym::Filled(x, batch + Shape{side * side}, padding, x.dtype()),
      DiagonalPlaces(x, side, side, offset), x, "assign", x.rank() - 1);
  return sym::ReshapeTo(flat, batch + Shape{side, side});
}

Var DiagEmbed(const CompositeContext& ctx, const Var& x) {
  const Ints order = WithLast(x.rank() + 1, ctx.Attr<int64_t>("dim1"),
                              ctx.Attr<int64_t>("dim2"));
  Ints back(order.size());
  for (int i = 0; i < std::ssize(order); ++i) back[order[i]] = i;
  return sym::Transpose(EmbedInMatrices(x, OffsetOf(ctx), 0), back);
}

Var DiagOf(const CompositeContext& ctx, const Var& x) {
  if (x.rank() < 2)
    return EmbedInMatrices(sym::Flatten(x), OffsetOf(ctx),
                           ctx.Attr<double>("padding_value"));
  RequireRank(ctx, "X", 2);
  return DiagonalOfLast(x, OffsetOf(ctx));
}

}  // namespace

void RegisterDiagonalOps(framework::OpRegistry& ops) {
  ops.Add(DiagonalOp("diagonal",
                     "A diagonal of each matrix, along a new last axis.",
                     DiagonalOf));
  ops.Add(DiagonalOp("trace", "The sum of a diagonal of each matrix.",
                     [](const CompositeContext& ctx, const Var& x) {
                       return sym::Cast(Sum(DiagonalOf(ctx, x), {-1}),
                                        x.dtype());
                     }));
  ops.Add(
      Composite("diag_embed",
                "Matrices with the last axis of Input on a diagonal.",
                DiagEmbed, {.input = "Input"})
          .Attr<int64_t>("offset",
                         "The diagonal: 0 is the main one, 1 the one above.", 0)
          .Attr<int64_t>("dim1", "The result's axis of the rows.", -2)
          .Attr<int64_t>("dim2", "The result's axis of the columns.", -1)
          .Pir("diag_embed"));
  ops.Add(
      Composite(
          "diag_v2",
          "A matrix's diagonal, or a matrix with a vector on its diagonal.",
          DiagOf)
          .Attr<int64_t>("offset",
                         "The diagonal: 0 is the main one, 1 the one above.", 0)
          .Attr<double>("padding_value", "The matrix's other elements.", 0)
          .Pir("diag")
          .Alias({.name = "diag", .renamed = {{"Diagonal", "X"}}}));
}

}  // namespace paddle::operators
