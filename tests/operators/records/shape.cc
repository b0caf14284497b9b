// The ops that regroup, cut, join and pad tensors.

#include <algorithm>
#include <cstdlib>

#include "tests/operators/records/families.h"

namespace paddle::test {
namespace {

int64_t ProductOf(const Dims& dims, int64_t first, int64_t end) {
  return NumElements(Dims(Ints(dims.begin() + first, dims.begin() + end)));
}

// Without the axes that are listed, which may be negative.
Ints Without(const Ints& sizes, const Ints& axes) {
  Ints kept;
  for (int64_t axis = 0; axis < std::ssize(sizes); ++axis) {
    if (std::ranges::count(axes, axis) == 0 &&
        std::ranges::count(axes, axis - std::ssize(sizes)) == 0)
      kept.push_back(sizes[axis]);
  }
  return kept;
}

// With an axis of size 1 inserted at each of `axes` in turn.
Ints WithOnes(Ints sizes, const Ints& axes) {
  for (const int64_t axis : axes)
    sizes.insert(sizes.begin() + FromStart(axis, std::ssize(sizes) + 1), 1);
  return sizes;
}

// With leading ones, up to `rank`.
Ints Widened(Ints sizes, size_t rank) {
  if (sizes.size() < rank) sizes.insert(sizes.begin(), rank - sizes.size(), 1);
  return sizes;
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

Tensor Join(const Tensors& parts, int64_t axis) {
  Ints shape = ToInts(parts[0].dims());
  shape[axis] = 0;
  for (const Tensor& part : parts) shape[axis] += ToInts(part.dims())[axis];
  Grid joined(shape);
  int64_t start = 0;
  for (const Tensor& part : parts) {
    const Grid elements(part);
    ForEachPoint(part.dims(), [&](const Ints& at) {
      Ints to = at;
      to[axis] += start;
      joined[to] = elements(at);
    });
    start += ToInts(part.dims())[axis];
  }
  return joined.ToTensor(parts[0].dtype());
}

Tensor Stack(const OpSample& s) {
  const int64_t axis = FromStart(s.Integer("axis"), s.x().rank() + 1);
  Tensors parts = s.All("X");
  for (Tensor& part : parts)
    part = Reshaped(part, WithOnes(ToInts(part.dims()), {axis}));
  return Join(parts, axis);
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
  records.Add(OpRecord("concat")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({2, 1})
                                            .Input("X", draw({2, 0}))
                                            .Input("X", draw({2, 3}));
                    return {op.Attr("axis", -1),
                            op.Input("AxisTensor", Indices({1}, {1}))};
                  })
                  .Reference([](const OpSample& s) {
                    return Join(s.All("X"),
                                FromStart(s.Integer("axis", 0, {"AxisTensor"}),
                                          s.x().rank()));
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

// The elements of Input that the bounds select, by Python's rules.
struct Selection {
  Selection(const OpSample& s, const char* steps_attr)
      : sizes(ToInts(s.In("Input").dims())),
        firsts(sizes.size(), 0),
        steps(sizes.size(), 1) {
    const Ints axes = s.Integers("axes");
    const Ints starts =
        s.Integers("starts", {}, {"StartsTensor", "StartsTensorList"});
    const Ints ends = s.Integers("ends", {}, {"EndsTensor", "EndsTensorList"});
    const Ints strides = s.Integers(steps_attr, Ints(axes.size(), 1));
    for (size_t i = 0; i < axes.size(); ++i) {
      const int64_t axis = FromStart(axes[i], std::ssize(sizes));
      const int64_t size = sizes[axis];
      const int64_t step = steps[axis] = strides[i];
      const int64_t end = FromStart(ends[i], size);
      int64_t at = FromStart(starts[i], size);
      at = firsts[axis] =
          step > 0 ? std::max<int64_t>(at, 0) : std::min(at, size - 1);
      for (sizes[axis] = 0;
           at >= 0 && at < size && (step > 0 ? at < end : at > end); at += step)
        ++sizes[axis];
    }
  }

  Ints operator()(Ints at) const {
    for (size_t axis = 0; axis < at.size(); ++axis)
      at[axis] = firsts[axis] + at[axis] * steps[axis];
    return at;
  }

  Ints sizes;
  Ints firsts;
  Ints steps;
};

Tensor Slice(const OpSample& s) {
  const Selection selection(s, "strides");
  return Reshaped(Rearranged(s.In("Input"), selection.sizes, selection),
                  Without(selection.sizes, s.Integers("decrease_axis")));
}

Tensor SetValue(const OpSample& s) {
  const Selection selection(s, "steps");
  const Tensor& value = s.In("ValueTensor");
  const Ints shape =
      WithOnes(Without(selection.sizes, s.Integers("decrease_axes")),
               s.Integers("none_axes"));
  const Numbers values = ValuesOf(value, Widened(shape, value.rank()));
  Grid result(s.In("Input"));
  size_t next = 0;
  ForEachPoint(selection.sizes,
               [&](const Ints& at) { result[selection(at)] = values[next++]; });
  return result.ToTensor(value.dtype());
}

OpSample MiddleColumns(Draw& draw) {
  return draw.Op()
      .Input("Input", draw({3, 5}))
      .Attr("axes", Ints{1})
      .Attr("starts", Ints{1})
      .Attr("ends", Ints{-1});
}

void AddSlices(OpRecords& records) {
  records.Add(OpRecord("slice")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = MiddleColumns(draw);
                    return {
                        op, op.Attr("ends", Ints{0}),
                        op.Attr("ends", Ints{2}).Attr("decrease_axis", Ints{1}),
                        op.Input("StartsTensor", Indices({1}, {-3})),
                        op.Input("EndsTensorList", Indices({1}, {3}))};
                  })
                  .Reference(Slice));
  records.Add(OpRecord("strided_slice")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = MiddleColumns(draw);
                    return {op.Attr("strides", Ints{2}),
                            op.Attr("starts", Ints{4})
                                .Attr("ends", Ints{-9})
                                .Attr("strides", Ints{-2})};
                  })
                  .Reference(Slice));
  records.Add(OpRecord("set_value")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        MiddleColumns(draw).Attr("steps", Ints{1});
                    return {op.Input("ValueTensor", draw({3})),
                            op.Input("ValueTensor", draw({1, 3, 1})),
                            op.Input("ValueTensor", draw({3, 1, 3}))
                                .Attr("none_axes", Ints{1}),
                            op.Input("ValueTensor", draw({3}))
                                .Attr("ends", Ints{2})
                                .Attr("decrease_axes", Ints{1})};
                  })
                  .Reference(SetValue));
}

// `margins` has what comes before and after each axis.
Tensor Padded(const Tensor& x, const Ints& margins, const std::string& mode,
              Number fill) {
  const Ints sizes = ToInts(x.dims());
  Ints shape = sizes;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] += margins[2 * axis] + margins[2 * axis + 1];
  const auto source = [&](Ints at) {
    for (size_t axis = 0; axis < at.size(); ++axis) {
      const int64_t last = sizes[axis] - 1;
      int64_t& i = at[axis] -= margins[2 * axis];
      if (mode == "reflect") i = last - std::abs(last - std::abs(i));
      if (mode == "replicate") i = std::clamp<int64_t>(i, 0, last);
      if (mode == "circular") i = FromStart(i % sizes[axis], sizes[axis]);
    }
    return at;
  };
  return Rearranged(x, shape, source, Cast(fill, TypeKind::kFloat, x.dtype()));
}

Tensor Pad3d(const OpSample& s) {
  const Ints p = s.Integers("paddings", {}, {"Paddings"});
  const Ints margins =
      s.Text("data_format", "NCDHW") == "NCDHW"
          ? Ints{0, 0, 0, 0, p[4], p[5], p[2], p[3], p[0], p[1]}
          : Ints{0, 0, p[4], p[5], p[2], p[3], p[0], p[1], 0, 0};
  return Padded(s.x(), margins, s.Text("mode", "constant"), s.Real("value"));
}

void AddPads(OpRecords& records) {
  records.Add(
      OpRecord("pad")
          .Samples([](Draw& draw) -> Samples {
            return {draw.X({2, 3}).Attr("paddings", Ints{1, 0, 0, 2}),
                    draw.X({2})
                        .Input("Paddings", Indices({2}, {1, 2}))
                        .Attr("pad_value", 2.5)
                        .NotInPaddle("its pad takes no tensor for paddings")};
          })
          .Reference([](const OpSample& s) {
            return Padded(s.x(), s.Integers("paddings", {}, {"Paddings"}),
                          "constant", s.Real("pad_value"));
          }));
  records.Add(
      OpRecord("pad3d")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({1, 1, 1, 2, 3})
                                    .Attr("paddings", Ints{2, 1, 0, 1, 0, 0})
                                    .Attr("value", 0.5);
            return {op, op.Attr("mode", "reflect"),
                    op.Attr("mode", "replicate"), op.Attr("mode", "circular"),
                    op.Attr("data_format", "NDHWC")};
          })
          .Reference(Pad3d));
}

}  // namespace

void AddShapeRecords(OpRecords& records) {
  AddReshapes(records);
  AddRearrangements(records);
  AddJoins(records);
  AddSlices(records);
  AddPads(records);
}

}  // namespace paddle::test
