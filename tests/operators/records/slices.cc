// The ops that take a box out of a tensor, put one in, or pad around it.

#include <algorithm>
#include <cstdlib>
#include <string>

#include "tests/operators/records/families.h"
#include "tests/operators/records/sizes.h"

namespace paddle::test {
namespace {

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

void AddSliceRecords(OpRecords& records) {
  AddSlices(records);
  AddPads(records);
}

}  // namespace paddle::test
