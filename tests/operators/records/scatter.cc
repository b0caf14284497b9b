// The ops that read and write through masks and index tensors.

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

// `x`, with each of `values` applied in turn at the place that `target` gives.
// Without `counts_own`, an element that gets a value starts afresh.
Tensor Scattered(const Tensor& x, const Tensor& values, const std::string& mode,
                 const std::function<Ints(const Ints&)>& target,
                 bool counts_own = true) {
  const Grid old(x);
  const Grid given(values);
  std::map<Ints, Numbers> terms;
  ForEachPoint(values.dims(), [&](const Ints& at) {
    Ints to = target(at);
    for (int axis = 0; axis < x.rank(); ++axis)
      to[axis] = FromStart(to[axis], x.dims()[axis]);
    terms.try_emplace(to, counts_own ? 1 : 0, old(to))
        .first->second.push_back(given(at));
  });
  return Tabulate(x.dtype(), x.dims(), [&](const Ints& at) {
    if (!terms.contains(at)) return old(at);
    const Numbers& all = terms[at];
    const Number mean = Total(all) / all.size();
    return Stored(
        mode == "assign"        ? all.back()
        : mode == "add"         ? Total(all)
        : mode == "mean"        ? (IsFloat(x.dtype()) ? mean : std::floor(mean))
        : mode.ends_with("max") ? std::ranges::max(all)
        : mode.ends_with("min")
            ? std::ranges::min(all)
            : std::reduce(all.begin(), all.end(), Number{1}, std::multiplies()),
        x.dtype());
  });
}

Tensor UpdatedAlong(const OpSample& s) {
  const int64_t axis = FromStart(s.Integer("axis"), s.x().rank());
  const Ints index = IntsOf(s.In("Index"));
  return Scattered(s.x(), s.In(s.Has("AddValue") ? "AddValue" : "Updates"),
                   s.Text("mode", "add"), [&](Ints at) {
                     at[axis] = index[at[axis]];
                     return at;
                   });
}

Tensor UpdatedRows(const OpSample& s) {
  const Ints ids = IntsOf(s.In("Ids"));
  return Scattered(
      s.x(), s.In("Updates"), s.Flag("overwrite", true) ? "assign" : "add",
      [&](Ints at) {
        at[0] = ids[at[0]];
        return at;
      },
      /*counts_own=*/false);
}

Tensor UpdatedPoints(const OpSample& s) {
  return Scattered(s.x(), s.In("Updates"), "add", [&](const Ints& at) {
    Ints to = IntsOf(Slices(s.In("Index"), {at[0]}));
    to.insert(to.end(), at.begin() + 1, at.end());
    return to;
  });
}

// The samples' integer indices are vectors of one length.
Tensor IndexPut(const OpSample& s) {
  std::vector<Ints> columns;
  for (const Tensor& index : s.All("Indices")) {
    if (index.dtype() != kBool) {
      columns.push_back(IntsOf(index));
      continue;
    }
    columns.resize(columns.size() + index.rank());
    const Grid mask(index);
    ForEachPoint(index.dims(), [&](const Ints& at) {
      for (size_t i = 0; i < at.size() && mask(at) != 0; ++i)
        columns[columns.size() - at.size() + i].push_back(at[i]);
    });
  }
  Ints shape(s.x().dims().begin() + std::ssize(columns), s.x().dims().end());
  shape.insert(shape.begin(), std::ssize(columns[0]));
  return Scattered(
      s.x(), MakeTensor(s.x().dtype(), shape, ValuesOf(s.In("Value"), shape)),
      s.Flag("accumulate") ? "add" : "assign", [&](const Ints& at) {
        Ints to;
        for (const Ints& column : columns) to.push_back(column[at[0]]);
        to.insert(to.end(), at.begin() + 1, at.end());
        return to;
      });
}

std::function<Ints(const Ints&)> PointedAt(const OpSample& s, const Tensor& x) {
  const auto axis = static_cast<int>(FromStart(s.Integer("Axis", 1), x.rank()));
  return [axis, index = Grid(s.In("Index")), size = x.dims()[axis]](Ints at) {
    at[axis] = FromStart(static_cast<int64_t>(index(at)), size);
    return at;
  };
}

Tensor TakenAlong(const OpSample& s) {
  const Tensor& x = s.inputs[0].tensor;
  return Rearranged(x, s.In("Index").dims(), PointedAt(s, x));
}

OpSample Indexed(Draw& draw, const char* slot) {
  return draw.Op()
      .Input(slot, draw({2, 3}))
      .Input("Index", Indices({2, 4}, {2, 0, 2, 1, 0, 0, 0, 2}));
}

Samples PutSamples(Draw& draw) {
  const OpSample op =
      Indexed(draw, "Input").Input("Value", draw({2, 4})).Attr("Axis", 1);
  Samples samples = {op, op.Attr("Reduce", "add").Attr("Include_self", false),
                     op.Attr("Reduce", "amax").Attr("Include_self", false)};
  for (const char* reduce : {"add", "mul", "amin"})
    samples.push_back(op.Attr("Reduce", reduce));
  if (draw.dtype() != kBool) samples.push_back(op.Attr("Reduce", "mean"));
  return samples;
}

Tensor MaskedElements(const OpSample& s) {
  const Dims dims = BroadcastDims(s.x().dims(), s.In("Mask").dims());
  const Numbers mask = ValuesOf(s.In("Mask"), dims);
  Numbers kept;
  for (size_t i = 0; const Number value : ValuesOf(s.x(), dims)) {
    if (mask[i++] != 0) kept.push_back(value);
  }
  return Vector(s.x().dtype(), kept);
}

Tensor Checkered() { return MakeTensor(kBool, {2, 3}, {1, 0, 1, 0, 1, 0}); }

}  // namespace

void AddScatterRecords(OpRecords& records) {
  records.Add(
      Exact("index_update")
          .NotInPaddle()
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({2, 3})
                                    .Input("Index", Indices({4}, {2, 0, 2, -1}))
                                    .Input("Updates", draw({2, 4}))
                                    .Attr("axis", 1);
            Samples samples;
            for (const char* mode : {"add", "assign", "mul", "max", "min"})
              samples.push_back(op.Attr("mode", mode));
            samples.push_back(
                draw.Op()
                    .Input("X", draw.Given({2}, {0, 2}))
                    .Input("Index", Indices({4}, {0, 0, 1, 1}))
                    .Input("Updates", draw.Given({4}, {0, 3, 0, 2}))
                    .Attr("mode", "mul"));
            return samples;
          })
          .Reference(UpdatedAlong));
  records.Add(Exact("index_add")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3})
                                .Input("Index", Indices({4}, {2, 0, 2, -1}))
                                .Input("AddValue", draw({2, 4}))
                                .Attr("axis", 1)};
                  })
                  .Reference(UpdatedAlong));
  records.Add(Exact("scatter")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        draw.X({4, 2})
                            .Input("Ids", Indices({3}, {2, 0, 2}))
                            .Input("Updates", draw({3, 2}));
                    return {op, op.Attr("overwrite", false)};
                  })
                  .Reference(UpdatedRows));
  records.Add(Exact("scatter_nd_add")
                  .Samples([](Draw& draw) -> Samples {
                    return {
                        draw.X({2, 3, 2})
                            .Input("Index", Indices({3, 2}, {1, 2, 0, 0, 1, 2}))
                            .Input("Updates", draw({3, 2})),
                        draw.X({3})
                            .Input("Index", Indices({2, 1}, {1, 1}))
                            .Input("Updates", draw({2}))};
                  })
                  .Reference(UpdatedPoints));
  records.Add(
      Exact("index_put")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({2, 3, 2});
            const OpSample masked = op.Input("Indices", Checkered());
            const OpSample listed =
                op.Input("Indices", Indices({3}, {1, 0, 1}))
                    .Input("Indices", Indices({3}, {-1, 0, 2}));
            return {
                listed.Input("Value", draw({3, 2})).Attr("accumulate", true),
                listed.Input("Value", draw({2})),
                masked.Input("Value", draw({3, 2})),
                masked.Input("Value", draw({1}))};
          })
          .Reference(IndexPut));
  records.Add(OpRecord("take_along_axis")
                  .Samples([](Draw& draw) -> Samples {
                    return {Indexed(draw, "Input").Attr("Axis", -1),
                            draw.Op()
                                .Input("Input", draw({3, 2}))
                                .Input("Index", Indices({1, 2}, {-1, 0}))
                                .Attr("Axis", 0)};
                  })
                  .Reference(TakenAlong));
  records.Add(
      OpRecord("index_sample")
          .Samples([](Draw& draw) -> Samples { return {Indexed(draw, "X")}; })
          .Reference(TakenAlong));
  records.Add(Exact("put_along_axis")
                  .Samples(PutSamples)
                  .Reference([](const OpSample& s) {
                    const Tensor& x = s.In("Input");
                    return Scattered(
                        x, s.In("Value"), s.Text("Reduce", "assign"),
                        PointedAt(s, x), s.Flag("Include_self", true));
                  }));
  records.Add(OpRecord("masked_select")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3}).Input("Mask", Checkered()),
                            draw.X({3}).Input("Mask", Checkered()),
                            draw.X({2}).Input("Mask", Vector(kBool, {0, 0}))};
                  })
                  .Reference(MaskedElements));
  records.Add(OpRecord("masked_fill")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 2, 3})
                                .Input("Mask", Checkered())
                                .Input("Value", draw({}))};
                  })
                  .Reference([](const OpSample& s) {
                    return Map({s.x(), s.In("Mask"), s.In("Value")},
                               [](const Numbers& v) {
                                 return v[1] != 0 ? v[2] : v[0];
                               });
                  }));
}

}  // namespace paddle::test
