// The decoders of conditional random fields.

#include <algorithm>
#include <vector>

#include "tests/operators/records/layers.h"
#include "tests/operators/records/segments.h"

namespace paddle::test {
namespace {

struct Tagging {
  Number score = -kInf;
  Ints tags;
};

// Tries every path. Transition's rows score the first tag, the last, and then
// each move.
Tagging BestTagging(const Tensor& emission, const Tensor& transition) {
  const Grid own(emission);
  const Grid moves(transition);
  Tagging best;
  ForEachPoint(Ints(emission.dims()[0], emission.dims()[1]),
               [&](const Ints& tags) {
                 Number score = moves({0, tags[0]}) + moves({1, tags.back()});
                 for (const int64_t i : UpTo(std::ssize(tags)))
                   score += own({i, tags[i]}) +
                            (i > 0 ? moves({2 + tags[i - 1], tags[i]}) : 0);
                 if (score > best.score) best = {score, tags};
               });
  return best;
}

// The scores and the paths. If the input is padded, so are they, to `width`.
Tensors BestTaggings(const OpSample& s, const Tensor& emission,
                     const Tensor& transition, int64_t width = 0) {
  const bool is_padded = emission.rank() == 3;
  Numbers scores;
  std::vector<Ints> paths;
  for (const Ints& rows :
       SegmentsOf(s, emission, is_padded ? "Length" : "Lengths")) {
    const Tagging best = BestTagging(
        is_padded ? Rearranged(emission, {std::ssize(rows), emission.dims()[2]},
                               [&](const Ints& at) {
                                 return Ints{std::ssize(paths), at[0], at[1]};
                               })
                  : Slices(emission, rows),
        transition);
    scores.push_back(best.score);
    paths.push_back(best.tags);
    if (is_padded) paths.back().resize(width);
  }
  const Tensor all = FromInts(EndToEnd(paths));
  return {Vector(emission.dtype(), scores),
          is_padded ? Reshaped(all, {std::ssize(paths), width}) : all};
}

Tensor CrfTags(const OpSample& s) {
  const Tensor& emission = s.In("Emission");
  Tensor tags =
      BestTaggings(s, emission, s.In("Transition"), emission.dims()[1])[1];
  if (tags.rank() == 1) tags = Reshaped(tags, {tags.numel(), 1});
  return s.Has("Label") ? Map({tags, s.In("Label")},
                              [](const Numbers& v) { return v[0] == v[1]; })
                        : tags;
}

Tensors ViterbiDecoded(const OpSample& s) {
  const Tensor& moves = s.In("Transition");
  const int64_t tags = moves.dims()[0];
  const Tensor transition = Rearranged(
      moves, {tags + 2, tags},
      [&](const Ints& at) {
        return Ints{at[0] < 2 && s.Flag("include_bos_eos_tag", true)
                        ? tags - 1 - at[0]
                        : at[0] - 2,
                    at[1]};
      },
      0);
  return BestTaggings(s, s.In("Input"), transition,
                      std::ranges::max(IntsOf(s.In("Length"))));
}

OpSample OfTags(Draw& draw, const Dims& emission) {
  return draw.Op()
      .Input("Emission", draw(emission))
      .Input("Transition", draw({5, 3}));
}

constexpr const char* kForDecoding = "it is for decoding";

}  // namespace

void AddTaggingRecords(OpRecords& records) {
  records.Add(Formula("viterbi")
                  .Types(kRealTypes)
                  .NotInPaddle()
                  .NoGradient(kForDecoding)
                  .Samples([](Draw& draw) -> Samples {
                    return AsSequences(OfTags(draw, {6, 3}));
                  })
                  .Reference([](const OpSample& s) {
                    return BestTaggings(s, s.In("Emission"),
                                        s.In("Transition"));
                  }));
  records.Add(
      OpRecord("crf_decoding")
          .Types(kFloatTypes)
          .Samples([](Draw& draw) -> Samples {
            Samples samples = AsSequences(OfTags(draw, {6, 3}));
            samples.push_back(
                samples[0].Input("Label", Indices({6, 1}, {0, 1, 2, 0, 1, 2})));
            samples.push_back(
                OfTags(draw, {2, 4, 3}).Input("Length", Indices({2}, {3, 2})));
            return samples;
          })
          .Reference(CrfTags));
  records.Add(Formula("viterbi_decode")
                  .NoGradient(kForDecoding)
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        draw.Op()
                            .Input("Input", draw({3, 4, 4}))
                            .Input("Transition", draw({4, 4}))
                            .Input("Length", Indices({3}, {3, 1, 2}));
                    return {op, op.Attr("include_bos_eos_tag", false)};
                  })
                  .Reference(ViterbiDecoded));
}

}  // namespace paddle::test
