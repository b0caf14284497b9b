// The ops that sort and search.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

// From a function that picks positions in each row: those elements, and the
// positions.
Tensors Picked(const OpSample& s, bool reduces,
               const std::function<Ints(const Numbers&)>& pick) {
  const int64_t axis = s.Integer("axis", -1);
  Tensors results;
  for (const bool gives_positions : {false, true}) {
    const auto picked = [&](const Numbers& row) {
      Numbers values;
      for (const int64_t i : pick(row))
        values.push_back(gives_positions ? i : row[i]);
      return values;
    };
    const DataType dtype =
        gives_positions ? s.Type("dtype", kInt64) : s.x().dtype();
    results.push_back(
        reduces ? Reduce(dtype, s.x(), {axis}, s.Flag("keepdim"),
                         [&](const Numbers& row) { return picked(row)[0]; })
                : MapRows(dtype, s.x(), axis, picked));
  }
  return results;
}

Ints Commonest(const Numbers& row) {
  int64_t best = OrderOf(row)[0];
  for (const int64_t i : OrderOf(row)) {
    if (row[i] == row[best] ||
        std::ranges::count(row, row[i]) > std::ranges::count(row, row[best]))
      best = i;
  }
  return {best};
}

Tensors RunningExtremes(const OpSample& s) {
  const Number sign = s.type == "cummax" ? 1 : -1;
  return Picked(s, /*reduces=*/false, [sign](const Numbers& row) {
    Ints positions;
    for (int64_t i = 0, best = 0; i < std::ssize(row); ++i) {
      if (std::isnan(row[i]) || sign * row[i] >= sign * row[best]) best = i;
      positions.push_back(best);
    }
    return positions;
  });
}

// With equal elements, and a NaN if the type has one.
OpSample Tied(Draw& draw) {
  const Number odd = IsFloat(draw.dtype()) ? kNan : 1;
  return draw.Op()
      .Input("X", draw.Given({2, 4}, {1, 0, 1, 0, 0, odd, 1, 0}))
      .SkipGradient();
}

Samples RunningSamples(Draw& draw) {
  return {draw.X({2, 5}), Tied(draw),
          draw.X({3, 2}).Attr("axis", 0).Attr("dtype", kInt32),
          draw.X({700}).SkipGradient()};
}

Tensor Median(const OpSample& s) {
  const bool averages = s.Text("mode", "avg") == "avg";
  const DataType dtype =
      averages && !IsFloat(s.x().dtype()) ? kFloat32 : s.x().dtype();
  return Reduce(dtype, s.x(), s.Integers("axis"), s.Flag("keepdim", true),
                [&](Numbers row) {
                  const auto nans = std::erase_if(
                      row, [](Number x) { return std::isnan(x); });
                  if (row.empty() || (nans > 0 && s.type == "median"))
                    return kNan;
                  std::ranges::sort(row);
                  const Number lower = row[(row.size() - 1) / 2];
                  return averages ? (lower + row[row.size() / 2]) / 2 : lower;
                });
}

Samples MedianSamples(Draw& draw) {
  const OpSample op = draw.X({2, 3, 2});
  return {op, op.Attr("axis", Ints{1}).Attr("keepdim", false),
          op.Attr("axis", Ints{0, -1}).Attr("mode", "min"),
          Tied(draw).Attr("axis", Ints{1})};
}

void AddSorts(OpRecords& records) {
  records.Add(OpRecord("sort")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 5}), Tied(draw).Attr("descending", true),
                            draw.X({3, 2}).Attr("axis", 0), draw.X({})};
                  })
                  .Reference([](const OpSample& s) {
                    return Picked(s, /*reduces=*/false,
                                  [&](const Numbers& row) {
                                    return OrderOf(row, s.Flag("descending"));
                                  })[0];
                  }));
  records.Add(OpRecord("argsort")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 5}),
                            Tied(draw),
                            Tied(draw).Attr("descending", true),
                            draw.X({3, 2}).Attr("axis", 0),
                            draw.X({}),
                            draw.X({3000}).SkipGradient()};
                  })
                  .Reference([](const OpSample& s) {
                    if (s.x().rank() != 1)
                      return Picked(s, /*reduces=*/false,
                                    [&](const Numbers& row) {
                                      return OrderOf(row, s.Flag("descending"));
                                    });
                    const Ints order =
                        OrderOf(ValuesOf(s.x()));  // Once, since it is long.
                    return Tensors{Slices(s.x(), order), FromInts(order)};
                  }));
  records.Add(OpRecord("kthvalue")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 5}).Attr("k", 2),
                            draw.X({3, 2}).Attr("k", 3).Attr("axis", 0).Attr(
                                "keepdim", true)};
                  })
                  .Reference([](const OpSample& s) {
                    return Picked(s, /*reduces=*/true, [&](const Numbers& row) {
                      return Ints{OrderOf(row)[s.Integer("k") - 1]};
                    });
                  }));
  records.Add(OpRecord("mode")
                  .Over({-1, 1, 1})
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({3, 6}), draw.X({4, 2}).Attr("axis", 0).Attr(
                                                "keepdim", true)};
                  })
                  .Reference([](const OpSample& s) {
                    return Picked(s, /*reduces=*/true, Commonest);
                  }));
  for (const char* type : {"cummax", "cummin"})
    records.Add(
        OpRecord(type).Samples(RunningSamples).Reference(RunningExtremes));
  for (const char* type : {"median", "nanmedian"})
    records.Add(
        OpRecord(type).Over(kEighths).Samples(MedianSamples).Reference(Median));
}

std::vector<Numbers> ItemsOf(const Tensor& x, int64_t axis) {
  std::vector<Numbers> items;
  for (const int64_t i : UpTo(x.dims()[static_cast<int>(axis)]))
    items.push_back(ValuesOf(Slices(x, {i}, axis)));
  return items;
}

Tensors Distinct(const OpSample& s) {
  const bool has_axis = !s.Integers("axis").empty();
  const Tensor x = has_axis ? s.x() : Flattened(s.x());
  const int64_t axis = has_axis ? s.Integers("axis")[0] : 0;
  const std::vector<Numbers> items = ItemsOf(x, axis);
  const auto item_at = [&](int64_t i) { return items[i]; };
  Ints first_of_each;
  Ints firsts;
  for (const int64_t i : UpTo(std::ssize(items))) {
    first_of_each.push_back(
        s.type == "unique" ? std::ranges::find(items, items[i]) - items.begin()
        : i > 0 && items[i - 1] == items[i] ? first_of_each.back()
                                            : i);
    if (first_of_each.back() == i) firsts.push_back(i);
  }
  if (s.Flag("is_sorted")) std::ranges::sort(firsts, {}, item_at);
  Ints counts;
  for (const int64_t first : firsts)
    counts.push_back(std::ranges::count(first_of_each, first));
  for (int64_t& first : first_of_each)
    first = std::ranges::find(firsts, first) - firsts.begin();
  const DataType dtype = s.Type("dtype", kInt64);
  return s.Asked({{"Out", Slices(x, firsts, axis)},
                  {"Indices", FromInts(firsts, dtype)},
                  {"Index", FromInts(first_of_each, dtype)},
                  {"Counts", FromInts(counts, dtype)}});
}

Tensor NonZero(const OpSample& s) {
  const Tensor& x = s.In("Condition");
  const Grid grid(x);
  Numbers rows;
  int64_t count = 0;
  ForEachPoint(x.dims(), [&](const Ints& at) {
    if (grid(at) == 0) return;
    rows.insert(rows.end(), at.begin(), at.end());
    ++count;
  });
  return Indices({count, x.rank()}, rows);
}

Tensor Insertions(const OpSample& s) {
  const Tensor& sorted = s.In("SortedSequence");
  const Grid values(s.In("Values"));
  return Tabulate(
      s.Flag("out_int32") ? kInt32 : kInt64, s.In("Values").dims(),
      [&](const Ints& at) {
        return std::ranges::count_if(
            ValuesOf(sorted.rank() == 1 ? sorted : Slices(sorted, {at[0]})),
            [&](Number x) {
              return s.Flag("right") ? x <= values(at) : x < values(at);
            });
      });
}

Tensor BeamPaths(const OpSample& s) {
  const Tensor& ids = s.In("Ids");
  const Grid parents(s.In("Parents"));
  return Rearranged(ids, ids.dims(), [&](Ints at) {
    for (int64_t step = ids.dims()[0] - 1; step > at[0]; --step)
      at[2] = static_cast<int64_t>(parents({step, at[1], at[2]}));
    return at;
  });
}

void AddSearches(OpRecords& records) {
  constexpr Domain kFew = {-1, 1, 1};
  records.Add(OpRecord("unique")
                  .Over(kFew)
                  .Samples([](Draw& draw) -> Samples {
                    const auto sorted = [](const OpSample& op) {
                      return op.Attr("is_sorted", true)
                          .Outputs({"Out", "Indices", "Index", "Counts"});
                    };
                    return {sorted(draw.X({3, 4})),
                            sorted(draw.X({2, 12}))
                                .Attr("axis", Ints{1})
                                .Attr("dtype", kInt32),
                            draw.X({9}).Outputs({"Out", "Index"}),
                            draw.X({9})
                                .Outputs({"Out", "Indices", "Counts"})
                                .NotInPaddle("it counts only sorted items")};
                  })
                  .Reference(Distinct));
  records.Add(OpRecord("unique_consecutive")
                  .Over(kFew)
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({3, 4}).Outputs({"Out", "Index", "Counts"}),
                            draw.X({14, 1}).Attr("axis", Ints{0})};
                  })
                  .Reference(Distinct));
  records.Add(OpRecord("argsort_rows")
                  .Over(kFew)
                  .NotInPaddle()
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({12, 3}), draw.X({0, 2}), draw.X({2, 0})};
                  })
                  .Reference([](const OpSample& s) {
                    const std::vector<Numbers> rows = ItemsOf(s.x(), 0);
                    Ints order = UpTo(std::ssize(rows));
                    std::ranges::sort(order, {}, [&](int64_t i) {
                      return std::pair(rows[i], i);
                    });
                    return FromInts(order);
                  }));
  records.Add(OpRecord("where_index")
                  .Over(kFew)
                  .Samples([](Draw& draw) -> Samples {
                    Samples samples;
                    for (const Tensor& x : {draw({2, 3, 2}), draw({3}, 0, 0),
                                            draw({0, 2}), draw({3000})})
                      samples.push_back(draw.Op().Input("Condition", x));
                    return samples;
                  })
                  .Reference(NonZero));
  records.Add(
      OpRecord("searchsorted")
          .Over({-2, 2, 0.5})
          .Samples([](Draw& draw) -> Samples {
            const auto among = [&](const Dims& dims) {
              return draw.Op()
                  .Input("SortedSequence", MapRows(draw.dtype(), draw(dims), -1,
                                                   [](Numbers row) {
                                                     std::ranges::sort(row);
                                                     return row;
                                                   }))
                  .Input("Values", draw({2, 5}));
            };
            return {among({7}),
                    among({2, 6}).Attr("right", true).Attr("out_int32", true)};
          })
          .Reference(Insertions));
  records.Add(OpRecord("gather_tree")
                  .Types(std::array{kInt32, kInt64})
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.Op()
                                .Input("Ids", draw({4, 2, 3}, 0, 50))
                                .Input("Parents", draw({4, 2, 3}, 0, 2))};
                  })
                  .Reference(BeamPaths));
}

}  // namespace

void AddOrderRecords(OpRecords& records) {
  AddSorts(records);
  AddSearches(records);
}

}  // namespace paddle::test
