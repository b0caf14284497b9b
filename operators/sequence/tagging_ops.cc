// PaddlePaddle's two decoders for a conditional random field, over `viterbi`.

#include <array>

#include "operators/common/arguments.h"
#include "operators/families.h"
#include "operators/sequence/sequences.h"

namespace paddle::operators {
namespace {

using framework::Arity;

// The scores, and the paths as one column.
std::array<Var, 2> BestPaths(const Var& emission, const Var& transition,
                             const Var& lengths) {
  const auto results = emission.program().AppendOp("viterbi",
                                                   {{"Emission", emission},
                                                    {"Transition", transition},
                                                    {"Lengths", lengths}},
                                                   {}, {"Scores", "Path"});
  return {results[0][0], sym::Unsqueeze(results[1][0], {1})};
}

// The same for padded sequences. The paths are rows of `width`, padded with 0.
std::array<Var, 2> BestPaddedPaths(const Var& emission, const Var& transition,
                                   const Var& lengths,
                                   const sym::Extent& width) {
  const auto [scores, tags] = BestPaths(
      emission.Emit("sequence_unpad", {{"X", emission}, {"Length", lengths}}),
      transition, lengths);
  const Sequences all(lengths);
  const Var paths =
      sym::Update(sym::Filled(tags, {all.count() * width}, 0, DataType::kInt64),
                  all.ids * width + all.steps(), sym::Flatten(tags), "assign");
  return {scores, sym::ReshapeTo(paths, {all.count(), width})};
}

Var DecodeCrf(const CompositeContext& ctx, const Var& /*given*/) {
  const Var emission = FloatInput(ctx, "Emission");
  const Var transition = FloatInput(ctx, "Transition");
  const bool is_padded = ctx.HasInput("Length");
  RequireRank(ctx, "Emission", is_padded ? 3 : 2);
  const Var lengths = is_padded ? sym::Flatten(ctx.Value("Length"))
                                : Sequences(ctx, emission).lengths;
  Var paths =
      (is_padded ? BestPaddedPaths(emission, transition, lengths, {emission, 1})
                 : BestPaths(emission, transition, lengths))[1];
  if (!ctx.HasInput("Label")) return paths;
  Var is_right = paths == sym::ReshapeLike(ctx.Value("Label"), paths);
  if (is_padded)
    is_right =
        is_right & (sym::Positions(paths, 1) < sym::Unsqueeze(lengths, {1}));
  return sym::Cast(is_right, DataType::kInt64);
}

// Puts first the scores of starting with each tag, and of ending with it.
Var WithEndRows(const Var& moves, bool has_end_tags) {
  if (!has_end_tags) return sym::Pad(moves, 0, 2, 0);
  return Concat(
      {sym::Slice(moves, 0, -1), sym::Slice(moves, 0, -2, -1), moves});
}

Var DecodeViterbi(CompositeContext& ctx, const Var& emission) {
  RequireRank(ctx, "Input", 3);
  RequireRank(ctx, "Transition", 2);
  const Var transition = WithEndRows(FloatInput(ctx, "Transition"),
                                     ctx.Attr<bool>("include_bos_eos_tag"));
  const Var lengths = sym::Flatten(ctx.Value("Length"));
  const auto [scores, paths] =
      BestPaddedPaths(emission, transition, lengths, sym::Extent(Max(lengths)));
  ctx.Set("Path", paths);
  return scores;
}

}  // namespace

void RegisterTaggingOps(framework::OpRegistry& ops) {
  ops.Add(Composite("crf_decoding",
                    "The Path of viterbi, or with Label, 1 where "
                    "the two agree. With Length, "
                    "the sequences are padded.",
                    DecodeCrf, {"Emission", "ViterbiPath"})
              .Input("Transition")
              .Input("Label", Arity::kOptional)
              .Input("Length", Arity::kOptional)
              .Input("Lengths", Arity::kOptional)
              .Trait(LodTrait{{{"Emission", "Lengths"}, {"Label", "Lengths"}},
                              {{"ViterbiPath", "Lengths"}}})
              .ZeroGrad()
              .Pir("crf_decoding"));
  ops.Add(
      FloatComposite("viterbi_decode",
                     "viterbi, for padded sequences and a square Transition.",
                     DecodeViterbi, {"Input", "Scores"})
          .Input("Transition")
          .Input("Length")
          .Output("Path")
          .Attr<bool>("include_bos_eos_tag",
                      "Whether Transition's last row also scores the first "
                      "tag, and the one before it the last.",
                      true)
          .NoGrad()
          .Pir("viterbi_decode"));
}

}  // namespace paddle::operators
