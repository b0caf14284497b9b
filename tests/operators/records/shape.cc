// The ops that regroup, split and join tensors.

#include <algorithm>

#include "tests/operators/records/families.h"
#include "tests/operators/records/sizes.h"
#include "tests/operators/reference/rows.h"

namespace paddle::test {
namespace {

int64_t ProductOf(const Dims& dims, int64_t first, int64_t end) {
  return NumElements(Dims(Ints(dims.begin() + first, dims.begin() + end)));
}

Tensor Reshape(const OpSample& s) {
  Ints shape = s.Integers("shape", {}, {"ShapeTensor", "Shape"});
  int64_t known = 1;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] == 0) shape[axis] = s.x().dims()[axis];
    if (shape[axis] != -1) known *= shape[axis];
  }
  for (int64_t& size : shape) {
    if (size == -1) size = s.x().numel() / known;
  }
  return Reshaped(s.x(), shape);
}

Tensor FlattenRange(const OpSample& s) {
  const Dims& dims = s.x().dims();
  const int64_t first = FromStart(s.Integer("start_axis", 1), dims.rank());
  const int64_t end = FromStart(s.Integer("stop_axis", 1), dims.rank()) + 1;
  Ints shape(dims.begin(), dims.begin() + first);
  shape.push_back(ProductOf(dims, first, end));
  shape.insert(shape.end(), dims.begin() + end, dims.end());
  return Reshaped(s.x(), shape);
}

void AddReshapes(OpRecords& records) {
  records.Add(OpRecord("assign")
                  .Samples([](Draw& draw) -> Samples { return {draw.X({3})}; })
                  .Reference([](const OpSample& s) { return s.x(); }));
  records.Add(OpRecord("reshape2")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 6}).Attr("shape", Ints{0, -1, 2}),
                            draw.X({3, 0}).Attr("shape", Ints{-1}),
                            draw.X({2, 3})
                                .Attr("shape", Ints{-1, -1})
                                .Input("Shape", Vector(kInt32, {3, 2}))};
                  })
                  .Reference(Reshape));
  records.Add(OpRecord("reshape_to")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3})
                                .Attr("shape", Ints{-1, -1})
                                .Input("Shape", Indices({2}, {3, 2}))};
                  })
                  .Reference([](const OpSample& s) {
                    return Reshaped(s.x(), s.Integers("shape", {}, {"Shape"}));
                  }));
  records.Add(OpRecord("flatten_contiguous_range")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3, 2}).Attr("stop_axis", 2)};
                  })
                  .Reference(FlattenRange));
  records.Add(OpRecord("flatten2")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3, 2}).Attr("axis", 2)};
                  })
                  .Reference([](const OpSample& s) {
                    const Dims& dims = s.x().dims();
                    const int64_t axis = s.Integer("axis", 1);
                    return Reshaped(s.x(),
                                    {ProductOf(dims, 0, axis),
                                     ProductOf(dims, axis, dims.rank())});
                  }));
  records.Add(OpRecord("squeeze2")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 1, 3}).Attr("axes", Ints{1})};
                  })
                  .Reference([](const OpSample& s) {
                    return Reshaped(s.x(), Without(ToInts(s.x().dims()),
                                                   s.Integers("axes")));
                  }));
  records.Add(OpRecord("unsqueeze2")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3}).Attr("axes", Ints{0, -1})};
                  })
                  .Reference([](const OpSample& s) {
                    return Reshaped(s.x(), WithOnes(ToInts(s.x().dims()),
                                                    s.Integers("axes")));
                  }));
  records.Add(OpRecord("size")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.Op().Input("Input", draw({2, 1, 3})),
                            draw.Op().Input("Input", draw({}))};
                  })
                  .Reference([](const OpSample& s) {
                    return MakeTensor(
                        kInt64, {},
                        {static_cast<Number>(s.In("Input").numel())});
                  }));
  records.Add(OpRecord("shape")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        draw.Op().Input("Input", draw({2, 1, 3}));
                    return {op, op.Attr("dtype", kInt64)};
                  })
                  .Reference([](const OpSample& s) {
                    const Dims& dims = s.In("Input").dims();
                    return Vector(s.Type("dtype", kInt32),
                                  Numbers(dims.begin(), dims.end()));
                  }));
}

Tensor PixelShuffle(const OpSample& s) {
  const int64_t r = s.Integer("upscale_factor");
  const bool is_first = s.Text("data_format", "NCHW") == "NCHW";
  const int c = is_first ? 1 : 3;
  const int h = is_first ? 2 : 1;
  Dims dims = s.x().dims();
  dims[c] /= r * r;
  dims[h] *= r;
  dims[h + 1] *= r;
  return Rearranged(s.x(), dims, [&](Ints at) {
    at[c] = (at[c] * r + at[h] % r) * r + at[h + 1] % r;
    at[h] /= r;
    at[h + 1] /= r;
    return at;
  });
}

Tensor Expand(const OpSample& s) {
  Ints shape = s.Integers("shape");
  const Ints sizes = Widened(ToInts(s.x().dims()), shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == -1) shape[axis] = sizes[axis];
  }
  return MakeTensor(s.x().dtype(), shape, ValuesOf(s.x(), shape));
}

Tensor Tile(const OpSample& s) {
  Ints shape = Widened(s.Integers("repeat_times"), s.x().rank());
  const Ints sizes = Widened(ToInts(s.x().dims()), shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] *= sizes[axis];
  return Rearranged(Reshaped(s.x(), sizes), shape, [&](Ints at) {
    for (size_t axis = 0; axis < at.size(); ++axis) at[axis] %= sizes[axis];
    return at;
  });
}

Tensor Transpose(const OpSample& s) {
  Ints axes = s.Integers("axis");
  Dims dims;
  for (int64_t& axis : axes) {
    axis = FromStart(axis, s.x().rank());
    dims.push_back(s.x().dims()[static_cast<int>(axis)]);
  }
  return Rearranged(s.x(), dims, [&](const Ints& at) {
    Ints from(at.size());
    for (size_t i = 0; i < at.size(); ++i) from[axes[i]] = at[i];
    return from;
  });
}

Tensor Flip(const OpSample& s) {
  const Ints sizes = ToInts(s.x().dims());
  return Rearranged(s.x(), sizes, [&](Ints at) {
    for (const int64_t given : s.Integers("axis")) {
      const int64_t axis = FromStart(given, s.x().rank());
      at[axis] = sizes[axis] - 1 - at[axis];
    }
    return at;
  });
}

void AddRearrangements(OpRecords& records) {
  records.Add(OpRecord("expand_v2")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({1, 3}).Attr("shape", Ints{2, 2, -1}),
                            draw.X({1}).Attr("shape", Ints{0})};
                  })
                  .Reference(Expand));
  records.Add(OpRecord("expand_as_v2")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.XY({1, 3}, {2, 2, 3})
                                .Attr("target_shape", Ints{2, 2, 3})
                                .Constant("Y"),
                            draw.X({2, 1}).Attr("target_shape", Ints{2, 3})};
                  })
                  .Reference([](const OpSample& s) {
                    return Expand(s.Attr("shape", s.Integers("target_shape")));
                  }));
  records.Add(OpRecord("pixel_shuffle")
                  .OnlyFloatsInPaddle()
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 8, 2, 3}).Attr("upscale_factor", 2),
                            draw.X({1, 2, 1, 18})
                                .Attr("upscale_factor", 3)
                                .Attr("data_format", "NHWC")};
                  })
                  .Reference(PixelShuffle));
  records.Add(OpRecord("tile")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3}).Attr("repeat_times", Ints{2, 1, 2})};
                  })
                  .Reference(Tile));
  records.Add(OpRecord("transpose2")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3, 4}).Attr("axis", Ints{1, -1, 0})};
                  })
                  .Reference(Transpose));
  records.Add(OpRecord("flip")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3}).Attr("axis", Ints{1})};
                  })
                  .Reference(Flip));
}

Tensor Stack(const OpSample& s) {
  const int64_t axis = FromStart(s.Integer("axis"), s.x().rank() + 1);
  Tensors parts = s.All("X");
  for (Tensor& part : parts)
    part = Reshaped(part, WithOnes(ToInts(part.dims()), {axis}));
  return Joined(parts, axis);
}

// Into as many parts as the sample has outputs.
Tensors Split(const OpSample& s) {
  const int64_t axis =
      FromStart(s.Integer("axis", 0, {"AxisTensor"}), s.x().rank());
  Ints shape = ToInts(s.x().dims());
  const int64_t count = std::ssize(s.output_slots);
  const Ints sections =
      s.Integers("sections", Ints(count, shape[axis] / count));
  int64_t rest = shape[axis];
  for (const int64_t size : sections) rest -= std::max<int64_t>(size, 0);

  Tensors parts;
  int64_t start = 0;
  for (const int64_t size : sections) {
    shape[axis] = size == -1 ? rest : size;
    parts.push_back(Rearranged(s.x(), shape, [&](Ints at) {
      at[axis] += start;
      return at;
    }));
    start += shape[axis];
  }
  return parts;
}

Tensors Unstack(const OpSample& s) {
  Tensors parts = Split(s);
  for (Tensor& part : parts)
    part = Reshaped(part, Without(ToInts(part.dims()), {s.Integer("axis")}));
  return parts;
}

void AddJoins(OpRecords& records) {
  records.Add(
      OpRecord("concat")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({2, 1})
                                    .Input("X", draw({2, 0}))
                                    .Input("X", draw({2, 3}));
            return {op.Attr("axis", -1),
                    op.Input("AxisTensor", Indices({1}, {1}))};
          })
          .Reference([](const OpSample& s) {
            return Joined(
                s.All("X"),
                FromStart(s.Integer("axis", 0, {"AxisTensor"}), s.x().rank()));
          }));
  records.Add(
      OpRecord("stack")
          .Samples([](Draw& draw) -> Samples {
            return {draw.X({2, 3}).Input("X", draw({2, 3})).Attr("axis", -1)};
          })
          .Reference(Stack));
  records.Add(
      OpRecord("split")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({2, 4}).Outputs({"Out", "Out"});
            return {op.Attr("axis", 1).Attr("sections", Ints{1, -1}),
                    op.Input("AxisTensor", Indices({1}, {1})).Attr("num", 2)};
          })
          .Reference(Split));
  records.Add(OpRecord("unstack")
                  .Samples([](Draw& draw) -> Samples {
                    return {
                        draw.X({3, 2}).Attr("axis", -1).Outputs({"Y", "Y"})};
                  })
                  .Reference(Unstack));
}

}  // namespace

void AddShapeRecords(OpRecords& records) {
  AddReshapes(records);
  AddRearrangements(records);
  AddJoins(records);
}

}  // namespace paddle::test
