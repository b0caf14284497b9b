// The ops that shift, repeat and cut tensors, or make regular patterns.

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

Tensor Rolled(const OpSample& s) {
  const Ints shifts = s.Integers("shifts", {}, {"ShiftsTensor"});
  const Ints axes = s.Integers("axis", {0});
  const Tensor x = s.Integers("axis").empty() ? Flattened(s.x()) : s.x();
  return Reshaped(Rearranged(x, x.dims(),
                             [&](Ints at) {
                               for (size_t i = 0; i < axes.size(); ++i) {
                                 const auto axis = static_cast<int>(
                                     FromStart(axes[i], x.rank()));
                                 at[axis] = FromStart(
                                     (at[axis] - shifts[i]) % x.dims()[axis],
                                     x.dims()[axis]);
                               }
                               return at;
                             }),
                  s.x().dims());
}

Tensor Interleaved(const OpSample& s) {
  const auto axis = static_cast<int>(FromStart(s.Integer("dim"), s.x().rank()));
  Ints sources;
  for (int64_t i = 0; const int64_t count : s.Integers(
                          "", Ints(s.x().dims()[axis], s.Integer("Repeats")),
                          {"RepeatsTensor"}))
    sources.insert(sources.end(), count, i++);
  return Slices(s.x(), sources, axis);
}

Tensors Mesh(const OpSample& s) {
  Ints shape;
  for (const Tensor& x : s.All("X")) shape.push_back(x.numel());
  Tensors grids;
  for (const Tensor& x : s.All("X"))
    grids.push_back(Rearranged(
        x, shape, [&](const Ints& at) { return Ints{at[grids.size()]}; }));
  return grids;
}

Tensor Cropped(const OpSample& s) {
  const Ints offsets = s.Integers("offsets", {0, 0}, {"Offsets"});
  Ints shape = s.Has("Y") ? ToInts(s.In("Y").dims())
                          : s.Integers("shape", {}, {"Shape"});
  for (const int axis : {0, 1}) {
    if (shape[axis] == -1) shape[axis] = s.x().dims()[axis] - offsets[axis];
  }
  return Rearranged(s.x(), shape, [&](const Ints& at) {
    return Ints{at[0] + offsets[0], at[1] + offsets[1]};
  });
}

Samples PartialSamples(Draw& draw) {
  const OpSample op =
      draw.X({2, 4}).Input("X", draw({2, 4})).Attr("start_index", 1);
  return {op, op.Attr("length", 2)};
}

Tensor Partial(const OpSample& s) {
  const int64_t start = s.Integer("start_index");
  const int64_t length = s.Integer("length", s.x().dims()[1] - start);
  const std::array parts = {Grid(s.In("X", 0)), Grid(s.In("X", 1))};
  const bool sums = s.type == "partial_sum";
  return Tabulate(s.x().dtype(), {s.x().dims()[0], sums ? length : 2 * length},
                  [&](const Ints& at) {
                    const Ints from = {at[0], start + at[1] % length};
                    return sums ? Stored(parts[0](from) + parts[1](from),
                                         s.x().dtype())
                                : parts[at[1] / length](from);
                  });
}

Tensor Linspace(const OpSample& s) {
  const Number start = ValuesOf(s.In("Start"))[0];
  const Number stop = ValuesOf(s.In("Stop"))[0];
  const int64_t count = s.Integer("", 0, {"Num"});
  const DataType dtype = s.Type("dtype", kFloat32);
  return Tabulate(dtype, {count}, [&](const Ints& at) {
    return Cast(
        start + (stop - start) * at[0] / std::max<int64_t>(count - 1, 1),
        TypeKind::kFloat, dtype);
  });
}

Tensor LengthMask(const OpSample& s) {
  const Ints lengths = IntsOf(s.x());
  return Tabulate(s.Type("out_dtype", kInt64),
                  {s.x().numel(), s.Integer("maxlen", std::ranges::max(lengths),
                                            {"MaxLenTensor"})},
                  [&](const Ints& at) { return at[1] < lengths[at[0]]; });
}

Tensor TriangleIndices(const OpSample& s) {
  Numbers rows;
  Numbers columns;
  ForEachPoint({s.Integer("rows"), s.Integer("cols")}, [&](const Ints& at) {
    const int64_t above = at[1] - at[0] - s.Integer("offset");
    if (s.type == "tril_indices" ? above > 0 : above < 0) return;
    rows.push_back(at[0]);
    columns.push_back(at[1]);
  });
  rows.insert(rows.end(), columns.begin(), columns.end());
  return Indices({2, std::ssize(columns)}, rows);
}

// Of matrices, with frames of three that start two apart.
void AddFrames(OpRecords& records) {
  records.Add(
      OpRecord("frame")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op =
                draw.X({6, 6}).Attr("frame_length", 3).Attr("hop_length", 2);
            return {op, op.Attr("axis", 0)};
          })
          .Reference([](const OpSample& s) {
            if (s.Integer("axis", -1) == 0)
              return Rearranged(s.x(), {2, 3, 6}, [](const Ints& at) {
                return Ints{2 * at[0] + at[1], at[2]};
              });
            return Rearranged(s.x(), {6, 3, 2}, [](const Ints& at) {
              return Ints{at[0], at[1] + 2 * at[2]};
            });
          }));
  records.Add(Exact("overlap_add")
                  .Types(kNumberTypes)
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({2, 3, 2}).Attr("hop_length", 2);
                    return {op, op.Attr("axis", 0)};
                  })
                  .Reference([](const OpSample& s) {
                    const bool is_first = s.Integer("axis", -1) == 0;
                    const Grid frames(s.x());
                    Grid sums(is_first ? Dims{5, 2} : Dims{2, 5});
                    ForEachPoint(s.x().dims(), [&](const Ints& at) {
                      sums[is_first ? Ints{2 * at[0] + at[1], at[2]}
                                    : Ints{at[0], at[1] + 2 * at[2]}] +=
                          frames(at);
                    });
                    return sums.ToTensor(s.x().dtype());
                  }));
}

void AddChoices(OpRecords& records) {
  records.Add(OpRecord("multiplex")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({3, 2})
                                .Input("X", draw({3, 2}))
                                .Input("Ids", Indices({3, 1}, {1, 0, 1}))};
                  })
                  .Reference([](const OpSample& s) {
                    const Ints ids = s.Integers("", {}, {"Ids"});
                    return Tabulate(s.x().dtype(), s.x().dims(),
                                    [&](const Ints& at) {
                                      return Grid(s.In("X", ids[at[0]]))(at);
                                    });
                  }));
  records.Add(OpRecord("shard_index")
                  .NoGradient("it takes only integers")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.Op()
                                .Input("X", Indices({4, 1}, {3, 4, 7, 8}))
                                .Attr("index_num", 11)
                                .Attr("nshards", 3)
                                .Attr("shard_id", 1)};
                  })
                  .Reference([](const OpSample& s) {
                    return Map({s.x()}, [](const Numbers& v) {
                      return v[0] >= 4 && v[0] < 8 ? v[0] - 4 : -1;
                    });
                  }));
}

void AddPatterns(OpRecords& records) {
  records.Add(
      OpRecord("logspace")
          .Within({.ulps = 8})
          .Samples([](Draw& draw) -> Samples {
            return {draw.Op()
                        .Input("Start", draw.Given({1}, {4}))
                        .Input("Stop", draw.Given({1}, {0}))
                        .Input("Num", Vector(kInt32, {5}))
                        .Input("Base", draw.Given({1}, {2}))
                        .Attr("dtype",
                              IsFloat(draw.dtype()) ? draw.dtype() : kFloat32)};
          })
          .Reference([](const OpSample& s) {
            return Map({Linspace(s), s.In("Base")},
                       [](const Numbers& v) { return std::pow(v[1], v[0]); });
          }));
  records.Add(Exact("linspace")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.Op()
                                            .Input("Start", draw({1}))
                                            .Input("Stop", draw({1}))
                                            .Attr("dtype", draw.dtype());
                    return {op.Input("Num", Vector(kInt32, {5})),
                            op.Input("Num", Vector(kInt32, {1}))};
                  })
                  .Reference(Linspace));
  records.Add(OpRecord("sequence_mask")
                  .Over({0, 4, 1})
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({4});
                    return {op,
                            op.Attr("maxlen", 6).Attr("out_dtype", kFloat32),
                            op.Input("MaxLenTensor", Vector(kInt64, {3}))};
                  })
                  .Reference(LengthMask));
  for (const char* type : {"tril_indices", "triu_indices"})
    records.Add(OpRecord(type)
                    .Samples([](Draw& draw) -> Samples {
                      const OpSample op =
                          draw.Op().Attr("rows", 3).Attr("cols", 4);
                      return {op, op.Attr("offset", -1)};
                    })
                    .Reference(TriangleIndices));
}

}  // namespace

void AddRearrangeRecords(OpRecords& records) {
  AddFrames(records);
  AddChoices(records);
  AddPatterns(records);
  records.Add(
      OpRecord("roll")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({2, 5});
            return {op.Attr("shifts", Ints{3}),
                    op.Attr("shifts", Ints{-7, 1}).Attr("axis", Ints{-1, 0}),
                    op.Input("ShiftsTensor", Indices({1}, {5}))
                        .Attr("axis", Ints{1})
                        .NeedsKnownSizes()
                        .SkipGradient()};
          })
          .Reference(Rolled));
  records.Add(OpRecord("repeat_interleave")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3}).Attr("Repeats", 2),
                            draw.X({2, 3})
                                .Input("RepeatsTensor", Indices({3}, {2, 0, 3}))
                                .Attr("dim", 1)};
                  })
                  .Reference(Interleaved));
  records.Add(
      OpRecord("meshgrid")
          .Samples([](Draw& draw) -> Samples {
            return {draw.X({2}).Input("X", draw({3})).Outputs({"Out", "Out"})};
          })
          .Reference(Mesh));
  records.Add(
      OpRecord("broadcast_tensors")
          .Samples([](Draw& draw) -> Samples {
            return {
                draw.X({2, 1}).Input("X", draw({3})).Outputs({"Out", "Out"})};
          })
          .Reference([](const OpSample& s) -> Tensors {
            return {Map(s.All("X"), [](const Numbers& v) { return v[0]; }),
                    Map(s.All("X"), [](const Numbers& v) { return v[1]; })};
          }));
  records.Add(
      OpRecord("crop_tensor")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({3, 4});
            return {op.Attr("shape", Ints{2, -1}).Attr("offsets", Ints{1, 1}),
                    op.Input("Y", draw({2, 2})).Constant("Y"),
                    op.Input("Shape", Vector(kInt32, {-1, 2}))
                        .Input("Offsets", Vector(kInt32, {1, 2}))
                        .NeedsKnownSizes()
                        .SkipGradient()};
          })
          .Reference(Cropped));
  records.Add(
      OpRecord("partial_concat").Samples(PartialSamples).Reference(Partial));
  records.Add(Exact("partial_sum")
                  .Types(kNumberTypes)
                  .Samples(PartialSamples)
                  .Reference(Partial));
}

}  // namespace paddle::test
