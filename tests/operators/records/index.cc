// The ops that pick elements by their positions.

#include <algorithm>
#include <utility>

#include "tests/operators/records/families.h"

namespace paddle::test {
namespace {

Tensor Repeating() { return Indices({4}, {2, 0, 2, -1}); }

// `x` at each of `picks` along an axis, which `pick_dims` replaces.
Tensor Take(const Tensor& x, int64_t axis, const Tensor& picks,
            const Ints& pick_dims) {
  const Numbers indices = ValuesOf(picks);
  Ints shape = ToInts(x.dims());
  const int64_t size = std::exchange(shape[axis], picks.numel());
  const Tensor taken = Rearranged(x, shape, [&](Ints at) {
    at[axis] = FromStart(static_cast<int64_t>(indices[at[axis]]), size);
    return at;
  });
  shape.insert(shape.erase(shape.begin() + axis), pick_dims.begin(),
               pick_dims.end());
  return Reshaped(taken, shape);
}

Tensor Gather(const OpSample& s) {
  const Tensor& index = s.In("Index");
  return Take(s.x(), FromStart(s.Integer("axis", 0, {"Axis"}), s.x().rank()),
              index, index.rank() == 0 ? Ints() : Ints{index.numel()});
}

Tensor Checked(const OpSample& s) {
  const Grid index(s.In("Index"));
  const int64_t size = s.Integer("size", 0, {"Size"});
  return Tabulate(kInt64, s.In("Index").dims(), [&](const Ints& at) {
    return FromStart(static_cast<int64_t>(index(at)), size);
  });
}

Tensor GatherNd(const OpSample& s) {
  const Grid index(s.In("Index"));
  Ints shape = ToInts(s.In("Index").dims());
  const int64_t depth = shape.back();
  shape.pop_back();
  const int64_t leading = std::ssize(shape);
  shape.insert(shape.end(), s.x().dims().begin() + depth, s.x().dims().end());
  return Rearranged(s.x(), shape, [&](const Ints& at) {
    Ints coordinate(at.begin(), at.begin() + leading);
    Ints from;
    for (coordinate.push_back(0); coordinate.back() < depth;
         ++coordinate.back())
      from.push_back(static_cast<int64_t>(index(coordinate)));
    from.insert(from.end(), at.begin() + leading, at.end());
    return from;
  });
}

Tensor GatherAt(const OpSample& s) {
  const Tensors indices = s.All("Indices");
  Dims points;
  for (const Tensor& index : indices) points = Broadcast(points, index.dims());
  std::vector<Grid> columns;
  for (const Tensor& index : indices)
    columns.emplace_back(MakeTensor(kInt64, points, ValuesOf(index, points)));
  Ints shape = ToInts(points);
  shape.insert(shape.end(), s.x().dims().begin() + std::ssize(indices),
               s.x().dims().end());
  return Rearranged(s.x(), shape, [&](const Ints& at) {
    const Ints point(at.begin(), at.begin() + points.rank());
    Ints from;
    for (int axis = 0; axis < std::ssize(columns); ++axis) {
      from.push_back(FromStart(static_cast<int64_t>(columns[axis](point)),
                               s.x().dims()[axis]));
    }
    from.insert(from.end(), at.begin() + points.rank(), at.end());
    return from;
  });
}

Tensor Lookup(const OpSample& s) {
  const Tensor& table = s.In("W");
  const int64_t padding = s.Integer("padding_idx", -1);
  const Tensor padded = Rearranged(
      table, table.dims(),
      [&](const Ints& at) { return at[0] == padding ? Ints{-1, -1} : at; }, 0);
  return Take(padded, 0, s.In("Ids"), ToInts(s.In("Ids").dims()));
}

// The first of equal elements comes first.
Tensors TopK(const OpSample& s) {
  const Tensor& x = s.x();
  if (x.rank() == 0) return {x, Indices({}, {0})};
  const auto axis =
      static_cast<int>(FromStart(s.Integer("axis", -1), x.rank()));
  const Number sign = s.Flag("largest", true) ? -1 : 1;
  const Grid elements(x);
  const auto source = [&](const Ints& at) {
    Ints from = at;
    std::vector<std::pair<Number, int64_t>> row;
    for (from[axis] = 0; from[axis] < x.dims()[axis]; ++from[axis])
      row.emplace_back(sign * elements(from), from[axis]);
    std::sort(row.begin(), row.end());
    from[axis] = row[at[axis]].second;
    return from;
  };
  Dims dims = x.dims();
  dims[axis] = s.Integer("k", 1, {"K"});
  return {
      Rearranged(x, dims, source),
      Tabulate(kInt64, dims, [&](const Ints& at) { return source(at)[axis]; })};
}

Tensor OneHot(const OpSample& s) {
  const Grid classes(s.x());
  Dims dims = s.x().dims();
  dims.push_back(s.Integer("depth", -1, {"depth_tensor"}));
  return Tabulate(s.Type("dtype", kFloat32), dims, [&](const Ints& at) {
    return classes(Ints(at.begin(), at.end() - 1)) == at.back();
  });
}

Tensor Triangle(const OpSample& s) {
  const Grid x(s.x());
  return Tabulate(s.x().dtype(), s.x().dims(), [&](const Ints& at) {
    const int64_t above = at.back() - at[at.size() - 2] - s.Integer("diagonal");
    return (s.Flag("lower") ? above <= 0 : above >= 0) ? x(at) : 0;
  });
}

}  // namespace

void AddIndexRecords(OpRecords& records) {
  records.Add(OpRecord("gather")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({2, 3});
                    return {op.Input("Index", Repeating()).Attr("axis", 1),
                            op.Input("Index", Indices({}, {1})),
                            op.Input("Index", Indices({2, 1}, {1, 1})),
                            op.Input("Index", Indices({0}, {})),
                            op.Input("Index", Repeating())
                                .Input("Axis", Indices({1}, {1}))};
                  })
                  .Reference(Gather));
  records.Add(OpRecord("check_index")
                  .NoGradient("it takes only integers")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.Op().Attr("size", 3);
                    return {op.Input("Index", Repeating()),
                            op.Input("Index", Indices({}, {-4}))
                                .Input("Size", Indices({}, {5})),
                            op.Input("Index", Indices({2, 1}, {2, 0}))
                                .Attr("from_end", false)};
                  })
                  .Reference(Checked));
  records.Add(OpRecord("gather_nd")
                  .Samples([](Draw& draw) -> Samples {
                    return {
                        draw.X({2, 3, 2})
                            .Input("Index", Indices({3, 2}, {1, 2, 0, 0, 1, 2}))
                            .NeedsKnownSizes(),
                        draw.X({2, 3}).Input("Index", Indices({2, 1}, {1, 1})),
                        draw.X({3}).Input("Index", Indices({1}, {2}))};
                  })
                  .Reference(GatherNd));
  records.Add(
      OpRecord("gather_at")
          .Samples([](Draw& draw) -> Samples {
            const OpSample rows =
                draw.X({2, 3, 2}).Input("Indices", Indices({2, 1}, {-1, 0}));
            const OpSample slices = rows.Input("Indices", Repeating());
            return {rows, slices, slices.Input("Indices", Indices({}, {1}))};
          })
          .Reference(GatherAt));
  records.Add(OpRecord("lookup_table_v2")
                  .OnlyFloatsInPaddle()
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        draw.Op()
                            .Input("W", draw({3, 2}))
                            .Input("Ids", Indices({2, 2}, {2, 1, 0, 2}));
                    return {op, op.Attr("padding_idx", 1)};
                  })
                  .Reference(Lookup));
  records.Add(OpRecord("top_k_v2")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 5}).Attr("k", 2),
                            draw.X({}).Attr("k", 1),
                            draw.X({2, 4, 2}).Attr("k", 3).Attr("axis", 1).Attr(
                                "largest", false)};
                  })
                  .Reference(TopK));
  records.Add(OpRecord("one_hot_v2")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        draw.Op()
                            .Input("X", Indices({2, 2}, {2, 0, 1, 2}))
                            .Attr("dtype", draw.dtype());
                    return {op.Attr("depth", 3),
                            op.Input("depth_tensor", Vector(kInt32, {4}))};
                  })
                  .Reference(OneHot));
  records.Add(OpRecord("tril_triu")
                  .Samples([](Draw& draw) -> Samples {
                    return {
                        draw.X({3, 4}).Attr("lower", true).Attr("diagonal", 1),
                        draw.X({2, 2, 3}).Attr("lower", false)};
                  })
                  .Reference(Triangle));
}

}  // namespace paddle::test
