// The ops on a batch of sequences.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "tests/operators/records/layers.h"
#include "tests/operators/records/segments.h"

namespace paddle::test {
namespace {

// For an op whose result is rows of `x`, in new sequences.
Tensors Regrouped(const OpSample& s, const Tensor& x,
                  const std::vector<Ints>& segments) {
  return s.Asked({{s.output_slots[0], Slices(x, EndToEnd(segments))},
                  {"OutLengths", LengthsOf(segments)}});
}

Samples AndWithLengths(Samples samples) {
  samples.push_back(samples[0]
                        .Outputs({"Out", "OutLengths"})
                        .NotInPaddle("it keeps the lengths as LoD"));
  return samples;
}

Tensor PooledSequences(const OpSample& s) {
  const std::string kind = s.Text("pooltype", "AVERAGE");
  Tensors rows;
  for (const Ints& own : SegmentsOf(s, s.x())) {
    rows.push_back(Reduce(s.x().dtype(), Slices(s.x(), own), {0}, true,
                          [&](const Numbers& steps) {
                            const Number count = steps.size();
                            if (steps.empty()) return s.Real("pad_value");
                            if (kind == "FIRST" || kind == "LAST")
                              return kind == "FIRST" ? steps[0] : steps.back();
                            if (kind == "MAX") return std::ranges::max(steps);
                            return Total(steps) / (kind == "SUM" ? 1
                                                   : kind == "SQRT"
                                                       ? std::sqrt(count)
                                                       : count);
                          }));
  }
  return Joined(rows);
}

Tensor SequenceSoftmax(const OpSample& s) {
  Tensors parts;
  for (const Ints& own : SegmentsOf(s, s.x())) {
    parts.push_back(
        MapRows(s.x().dtype(), Slices(s.x(), own), 0, [](Numbers steps) {
          for (Number& step : steps) step = std::exp(step);
          for (const Number total = Total(steps); Number & step : steps)
            step /= total;
          return steps;
        }));
  }
  return Joined(parts);
}

Tensor SequenceConv(const OpSample& s) {
  const int64_t width = s.x().dims()[1];
  const int64_t first = s.Integer("contextStart");
  const Grid x(s.x());
  const Grid filter(s.In("Filter"));
  Tensors parts;
  for (const Ints& own : SegmentsOf(s, s.x())) {
    const int64_t length = std::ssize(own);
    parts.push_back(Tabulate(
        s.x().dtype(), {length, s.In("Filter").dims()[1]}, [&](const Ints& at) {
          Number sum = 0;
          for (const int64_t k : UpTo(s.In("Filter").dims()[0])) {
            const int64_t step = at[0] + first + k / width;
            const Number value =
                step >= 0 && step < length ? x({own[step], k % width})
                : s.Has("PaddingData")
                    ? Grid(s.In("PaddingData"))(
                          {step - first - (step < 0 ? 0 : length), k % width})
                    : 0;
            sum += value * filter({k, at[1]});
          }
          return sum;
        }));
  }
  return Joined(parts);
}

Tensors CtcAligned(const OpSample& s) {
  const Tensor& x = s.In("Input");
  const bool is_padded = s.Has("InputLength");
  const Numbers tokens = ValuesOf(x);
  const auto segments = SegmentsOf(s, x, is_padded ? "InputLength" : "Lengths");
  Numbers kept;
  Numbers lengths;
  for (const int64_t i : UpTo(std::ssize(segments))) {
    Number length = 0;
    for (const int64_t step : UpTo(std::ssize(segments[i]))) {
      const int64_t at = is_padded ? i * x.dims()[1] + step : segments[i][step];
      if (tokens[at] == s.Integer("blank") ||
          (s.Flag("merge_repeated", true) && step > 0 &&
           tokens[at] == tokens[at - 1]))
        continue;
      kept.push_back(tokens[at]);
      ++length;
    }
    lengths.push_back(length);
    if (is_padded)
      kept.resize((i + 1) * x.dims()[1], s.Integer("padding_value"));
  }
  if (kept.empty()) kept = {-1};
  return s.Asked(
      {{"Output",
        MakeTensor(x.dtype(), is_padded ? x.dims() : Dims{std::ssize(kept), 1},
                   kept)},
       {"OutputLength",
        MakeTensor(x.dtype(), {std::ssize(lengths), 1}, lengths)}});
}

void AddLayersOnSequences(OpRecords& records) {
  records.Add(Formula("sequence_pool")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({5, 2});
                    Samples samples = {op};
                    for (const char* kind :
                         {"AVERAGE", "SUM", "SQRT", "MAX", "FIRST", "LAST"})
                      samples.push_back(
                          op.Input("Lengths", Indices({3}, {2, 0, 3}))
                              .Attr("pooltype", kind)
                              .Attr("pad_value", 7.0));
                    return samples;
                  })
                  .Reference(PooledSequences));
  records.Add(Formula("sequence_softmax")
                  .Samples([](Draw& draw) -> Samples {
                    return AsSequences(draw.X({6, 1}));
                  })
                  .Reference(SequenceSoftmax));
  records.Add(Exact("sequence_conv")
                  .Types(kFloatTypes)
                  .Samples([](Draw& draw) -> Samples {
                    Samples samples =
                        AsSequences(draw.X({6, 2})
                                        .Input("Filter", draw({6, 2}))
                                        .Attr("contextLength", 3)
                                        .Attr("contextStart", -1));
                    samples.push_back(samples[0]
                                          .Input("PaddingData", draw({2, 2}))
                                          .Attr("paddingTrainable", true));
                    return samples;
                  })
                  .Reference(SequenceConv));
  records.Add(
      OpRecord("ctc_align")
          .Types(std::array{kInt32, kInt64})
          .Over({0, 2})
          .Samples([](Draw& draw) -> Samples {
            Samples samples = AsSequences(draw.Op().Input(
                "Input", draw.Given({6, 1}, {1, 1, 1, 2, 0, 2})));
            samples.insert(
                samples.end(),
                {samples[0].Attr("merge_repeated", false).Attr("blank", 2),
                 draw.Op().Input("Input", draw({3, 1}, 0, 0)),
                 draw.Op()
                     .Input("Input", draw({2, 5}))
                     .Input("InputLength", draw.Given({2, 1}, {5, 3}))
                     .Attr("padding_value", 9)
                     .Outputs({"Output", "OutputLength"})});
            return samples;
          })
          .Reference(CtcAligned));
}

Tensors Expanded(const OpSample& s) {
  const auto own = SegmentsOf(s, s.x());
  std::vector<Ints> segments;
  for (int64_t i = 0; const int64_t count : IntsOf(s.In("YLengths"))) {
    segments.insert(segments.end(), count, s.Has("Lengths") ? own[i] : Ints{i});
    ++i;
  }
  return Regrouped(s, s.x(), segments);
}

OpSample Repeated(Draw& draw, int64_t rows) {
  return draw.XY({rows, 2}, {4, 1})
      .Constant("Y")
      .Input("YLengths", Indices({2}, {1, 3}));
}

Tensors Concatenated(const OpSample& s) {
  auto segments = SegmentsOf(s, s.x());
  for (size_t i = 0;
       const Ints& rows : SegmentsOf(s, s.In("X", 1), "Lengths", 1)) {
    for (const int64_t row : rows) segments[i].push_back(s.x().dims()[0] + row);
    ++i;
  }
  return Regrouped(s, Joined(s.All("X")), segments);
}

// For an op that keeps some rows of each sequence.
Tensors EachChanged(const OpSample& s,
                    const std::function<void(size_t, Ints&)>& change) {
  auto segments = SegmentsOf(s, s.x());
  for (size_t i = 0; i < segments.size(); ++i) change(i, segments[i]);
  return Regrouped(s, s.x(), segments);
}

void AddRegroupings(OpRecords& records) {
  records.Add(OpRecord("sequence_expand")
                  .Samples([](Draw& draw) -> Samples {
                    return AndWithLengths({Repeated(draw, 3).Input(
                                               "Lengths", Indices({2}, {1, 2})),
                                           Repeated(draw, 2)});
                  })
                  .Reference(Expanded));
  records.Add(
      OpRecord("sequence_expand_as")
          .Samples([](Draw& draw) -> Samples { return {Repeated(draw, 2)}; })
          .Reference(Expanded));
  records.Add(OpRecord("sequence_concat")
                  .Samples([](Draw& draw) -> Samples {
                    return AndWithLengths(
                        {draw.X({3, 2})
                             .Input("X", draw({4, 2}))
                             .Input("Lengths", Indices({2}, {2, 1}))
                             .Input("Lengths", Indices({2}, {1, 3}))});
                  })
                  .Reference(Concatenated));
  records.Add(OpRecord("sequence_reverse")
                  .Samples([](Draw& draw) -> Samples {
                    return AsSequences(draw.X({6, 2}));
                  })
                  .Reference([](const OpSample& s) {
                    return EachChanged(s, [](size_t, Ints& rows) {
                      std::ranges::reverse(rows);
                    });
                  }));
  records.Add(OpRecord("sequence_slice")
                  .Samples([](Draw& draw) -> Samples {
                    return {AsSequences(
                        draw.X({6, 2})
                            .Input("Offset", Indices({3, 1}, {1, 0, 1}))
                            .Input("Length", Indices({3, 1}, {1, 1, 2})))[0]};
                  })
                  .Reference([](const OpSample& s) {
                    return EachChanged(s, [&](size_t i, Ints& rows) {
                      rows.erase(rows.begin(),
                                 rows.begin() + IntsOf(s.In("Offset"))[i]);
                      rows.resize(IntsOf(s.In("Length"))[i]);
                    });
                  }));
  records.Add(OpRecord("sequence_erase")
                  .Types(kIntegerTypes)
                  .Over({0, 3})
                  .Samples([](Draw& draw) -> Samples {
                    return AndWithLengths(
                        AsSequences(draw.X({6, 1}).Attr("tokens", Ints{1, 3})));
                  })
                  .Reference([](const OpSample& s) {
                    return EachChanged(s, [&](size_t, Ints& rows) {
                      std::erase_if(rows, [&](int64_t row) {
                        return std::ranges::count(s.Integers("tokens"),
                                                  IntsOf(s.x())[row]) > 0;
                      });
                    });
                  }));
  records.Add(
      OpRecord("sequence_reshape")
          .Samples([](Draw& draw) -> Samples {
            return AndWithLengths(
                AsSequences(draw.X({6, 4}).Attr("new_dim", 2)));
          })
          .Reference([](const OpSample& s) {
            const int64_t width = s.Integer("new_dim");
            return s.Asked(
                {{"Out", Reshaped(s.x(), {s.x().numel() / width, width})},
                 {"OutLengths",
                  Map({LengthsOf(SegmentsOf(s, s.x()))}, [&](const Numbers& v) {
                    return v[0] * s.x().dims()[1] / width;
                  })}});
          }));
}

Tensors PaddedSequences(const OpSample& s) {
  const auto segments = SegmentsOf(s, s.x());
  const Tensor lengths = LengthsOf(segments);
  const Dims dims = {
      lengths.numel(),
      s.Integer("padded_length", std::ranges::max(IntsOf(lengths))),
      s.x().dims()[1]};
  const Grid x(s.x());
  const Numbers padding = ValuesOf(s.In("PadValue"), {dims[2]});
  return {Tabulate(s.x().dtype(), dims,
                   [&](const Ints& at) {
                     return at[1] < std::ssize(segments[at[0]])
                                ? x({segments[at[0]][at[1]], at[2]})
                                : padding[at[2]];
                   }),
          lengths};
}

Tensor Unpadded(const OpSample& s) {
  const Dims& dims = s.x().dims();
  Ints rows;
  for (int64_t i = 0; const int64_t length : IntsOf(s.In("Length"))) {
    for (const int64_t step : UpTo(length)) rows.push_back(i * dims[1] + step);
    ++i;
  }
  return Slices(
      Reshaped(s.x(), {dims[0] * dims[1], dims.rank() == 2 ? 1 : dims[2]}),
      rows);
}

Tensor Enumerated(const OpSample& s) {
  Tensors parts;
  for (const Ints& own : SegmentsOf(s, s.x()))
    parts.push_back(Rearranged(
        Slices(s.x(), own), {std::ssize(own), s.Integer("win_size")},
        [](const Ints& at) { return Ints{at[0] + at[1], 0}; },
        s.Integer("pad_value")));
  return Joined(parts);
}

Tensor ScatteredSequences(const OpSample& s) {
  Grid sums(s.x());
  for (int64_t i = 0; const Ints& rows : SegmentsOf(s, s.In("Ids"))) {
    for (const int64_t row : rows) {
      Number& sum = sums[{i, IntsOf(s.In("Ids"))[row]}];
      sum = Stored(sum + ValuesOf(s.In("Updates"))[row], s.x().dtype());
    }
    ++i;
  }
  return sums.ToTensor(s.x().dtype());
}

void AddSegmentOps(OpRecords& records) {
  records.Add(OpRecord("segment_ids")
                  .Types(kIntegerTypes)
                  .Over({0, 3})
                  .NotInPaddle()
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.Op().Input("Lengths", draw({7})),
                            draw.Op().Input("Lengths", draw({0}))};
                  })
                  .Reference([](const OpSample& s) {
                    Ints ids;
                    for (int64_t i = 0;
                         const int64_t length : IntsOf(s.In("Lengths")))
                      ids.insert(ids.end(), length, i++);
                    return FromInts(ids);
                  }));
  records.Add(
      OpRecord("sequence_lengths")
          .NotInPaddle()
          .Samples([](Draw& draw) -> Samples {
            return {draw.X({5, 2}).Input("Offsets", Indices({4}, {0, 2, 2, 5})),
                    draw.X({3}).Input("Offsets", Indices({0}, {}))};
          })
          .Reference([](const OpSample& s) {
            Ints offsets = IntsOf(s.In("Offsets"));
            if (offsets.empty()) return FromInts({s.x().dims()[0]});
            std::adjacent_difference(offsets.begin(), offsets.end(),
                                     offsets.begin());
            return FromInts({offsets.begin() + 1, offsets.end()});
          }));
}

}  // namespace

void AddSequenceRecords(OpRecords& records) {
  AddLayersOnSequences(records);
  AddRegroupings(records);
  AddSegmentOps(records);
  records.Add(
      OpRecord("sequence_pad")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({6, 2});
            return {AsSequences(op.Input("PadValue", draw({1})))[0],
                    op.Input("PadValue", draw({2})).Attr("padded_length", 7)};
          })
          .Reference(PaddedSequences));
  records.Add(OpRecord("sequence_unpad")
                  .Samples([](Draw& draw) -> Samples {
                    return {
                        draw.X({2, 3, 2}).Input("Length", Indices({2}, {3, 1})),
                        draw.X({2, 3}).Input("Length", Indices({2}, {1, 2}))};
                  })
                  .Reference(Unpadded));
  records.Add(
      OpRecord("sequence_enumerate")
          .Types(kIntegerTypes)
          .Over({0, 50})
          .Samples([](Draw& draw) -> Samples {
            return AsSequences(
                draw.X({6, 1}).Attr("win_size", 2).Attr("pad_value", 99));
          })
          .Reference(Enumerated));
  records.Add(Exact("sequence_scatter")
                  .Samples([](Draw& draw) -> Samples {
                    return {AsSequences(
                        draw.X({3, 4})
                            .Input("Ids", Indices({6, 1}, {1, 1, 0, 3, 2, 0}))
                            .Input("Updates", draw({6, 1})))[0]};
                  })
                  .Reference(ScatteredSequences));
}

}  // namespace paddle::test
