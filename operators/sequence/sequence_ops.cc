// The ops on a batch of sequences, whose steps are rows that lie end to end.

#include <cmath>
#include <string>
#include <vector>

#include "operators/common/composite_arguments.h"
#include "operators/families.h"
#include "operators/index/indices.h"
#include "operators/sequence/sequences.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Ints;
using framework::OpDef;
using sym::Extent;
using sym::Shape;
using sym::ShapeOf;

Var ByRow(const Var& vector, const Var& x) {
  return sym::AlongAxis(vector, 0, x.rank());
}

// One row for each sequence.
Var Combined(const Sequences& all, const Var& x, const char* mode,
             double start) {
  return sym::Update(
      sym::Filled(x, Shape{all.count()} + ShapeOf(x, 1), start, x.dtype()),
      all.ids, x, mode);
}

Var PoolSequences(const CompositeContext& ctx, const Var& x) {
  const Sequences all(ctx, x);
  const auto& type = ctx.Attr<std::string>("pooltype");
  const Var lengths = ByRow(sym::Cast(all.lengths, x.dtype()), x);
  Var terms = x;
  if (type == "FIRST") terms = Where(ByRow(all.steps() == 0, x), x, 0);
  if (type == "LAST")
    terms = Where(ByRow(all.steps() + 1 == all.Spread(all.lengths), x), x, 0);
  Var pooled = type == "MAX" ? Combined(all, x, "max", -HUGE_VAL)
                             : Combined(all, terms, "add", 0);
  if (type == "AVERAGE") pooled = pooled / Maximum(lengths, 1);
  if (type == "SQRT") pooled = pooled / Sqrt(Maximum(lengths, 1));
  return Where(lengths == 0, ctx.Attr<double>("pad_value"), pooled);
}

Var SoftmaxOfSequences(const CompositeContext& ctx, const Var& x) {
  const Sequences all(ctx, x);
  const Var powers = Exp(x - all.Spread(Combined(all, x, "max", -HUGE_VAL)));
  return powers / all.Spread(Combined(all, powers, "add", 0));
}

// For each row, its step plus each of `count` distances from `first` on.
Var StepsNear(const Sequences& all, int64_t first, int64_t count) {
  return sym::Unsqueeze(all.steps(), {1}) +
         (sym::Range(all.ids, count) + first);
}

Var OfOwnSequence(const Sequences& all, const Var& by_sequence) {
  return sym::Unsqueeze(all.Spread(by_sequence), {1});
}

Var ConvolveSequences(const CompositeContext& ctx, const Var& x) {
  RequireRank(ctx, "X", 2);
  IntAttr(ctx, "contextStride", 1, 1);
  const int64_t first = IntAttr(ctx, "contextStart", -INT32_MAX);
  const Sequences all(ctx, x);
  const Var steps = StepsNear(all, first, IntAttr(ctx, "contextLength", 1));
  const Var beyond = steps - OfOwnSequence(all, all.lengths);
  // The padding's rows follow X's: those for before a sequence, then for after.
  const bool is_learnt = ctx.Attr<bool>("paddingTrainable");
  const Var table = [&] {
    // Not `?:`. If an element of a braced list throws there, GCC 12 destroys
    // the earlier ones after their storage has ended.
    if (is_learnt) return Concat({x, FloatInput(ctx, "PaddingData")});
    return sym::Pad(x, 0, 0, 1);
  }();
  const Var padding =
      is_learnt ? Where(steps < 0, steps, beyond) + std::max<int64_t>(-first, 0)
                : steps * 0;
  const Var rows = Where((steps < 0) | (beyond >= 0), padding + Extent(x, 0),
                         steps + OfOwnSequence(all, sym::Starts(all.lengths)));
  return MatMul(sym::Take(table, rows).Then("flatten2"),
                FloatInput(ctx, "Filter"));
}

Var EnumerateSequences(const CompositeContext& ctx, const Var& x) {
  RequireIntegers(ctx, "X");
  const Sequences all(ctx, x);
  const Var steps = StepsNear(all, 0, IntAttr(ctx, "win_size", 1));
  const Var is_inside = steps < OfOwnSequence(all, all.lengths);
  const Var rows =
      Where(is_inside, steps + OfOwnSequence(all, sym::Starts(all.lengths)), 0);
  return Where(is_inside, sym::Take(sym::ReshapeTo(x, {{x, 0}}), rows),
               ctx.Attr<int64_t>("pad_value"));
}

Var ReverseSequences(const CompositeContext& ctx, const Var& x) {
  const Sequences all(ctx, x);
  return sym::Take(x, all.Spread(CumSum(all.lengths)) - 1 - all.steps());
}

// The rows of new sequences, each a run of `x` from its own start.
Var RunsOfRows(const Var& x, const Var& starts, const Var& lengths) {
  const Sequences runs(lengths);
  return sym::Take(x, runs.Spread(starts) + runs.steps());
}

Var ExpandSequences(CompositeContext& ctx, const Var& x) {
  const Sequences of_y(ctx, ctx.Value("Y"), "YLengths");
  const Var lengths = ctx.HasInput("Lengths")
                          ? Sequences(ctx, x).lengths
                          : sym::Filled(x, {{x, 0}}, 1, DataType::kInt64);
  const Var checked = sym::ReshapeTo(lengths, {of_y.count()});
  ctx.Set("OutLengths", of_y.Spread(checked));
  return RunsOfRows(x, of_y.Spread(sym::Starts(checked)), of_y.Spread(checked));
}

Var ExpandRows(const CompositeContext& ctx, const Var& x) {
  const Sequences of_y(ctx, ctx.Value("Y"), "YLengths");
  return of_y.Spread(sym::ReshapeTo(x, Shape{of_y.count()} + ShapeOf(x, 1)));
}

void ConcatSequences(CompositeContext& ctx) {
  const std::vector<Var> parts = ValuesIn(ctx, "X");
  std::vector<Var> ids;
  std::vector<Var> lengths;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Sequences all(ctx, parts[i], "Lengths", i);
    ids.push_back(all.ids);
    lengths.push_back(all.lengths);
  }
  ctx.Set("Out", sym::Take(Concat(parts), sym::SortedOrder(Concat(ids))));
  ctx.Set("OutLengths", Sum(Stack(lengths), {0}));
}

Var SliceSequences(const CompositeContext& ctx, const Var& x) {
  const Sequences all(ctx, x);
  const Sequences parts(sym::ReshapeTo(ctx.Value("Length"), {all.count()}));
  const Var steps =
      parts.Spread(sym::ReshapeTo(ctx.Value("Offset"), {all.count()})) +
      parts.steps();
  // A step outside its sequence becomes a row outside X, which is refused.
  const Var is_inside = (steps >= 0) & (steps < parts.Spread(all.lengths));
  return sym::Take(
      x, Where(is_inside, parts.Spread(sym::Starts(all.lengths)) + steps,
               Extent(x, 0).operand()));
}

Var ReshapeSequences(CompositeContext& ctx, const Var& x) {
  RequireRank(ctx, "X", 2);
  const int64_t width = IntAttr(ctx, "new_dim", 1);
  const Var lengths =
      FloorDivide(Sequences(ctx, x).lengths * Extent(x, 1), width);
  ctx.Set("OutLengths", lengths);
  return sym::ReshapeTo(x, {Extent(Sum(lengths)), width});
}

// The rows of [sequences, length, ...], with `padding` after each sequence.
Var Padded(const Sequences& all, const Var& x, const Extent& length,
           const Var& padding) {
  const Shape step = ShapeOf(x, 1);
  const Var rows = all.ids * length + sym::InRange(all.steps(), length);
  return sym::ReshapeTo(
      sym::Update(sym::ExpandTo(padding, Shape{all.count() * length} + step),
                  rows, x, "assign"),
      Shape{all.count(), length} + step);
}

Var PadSequences(CompositeContext& ctx, const Var& x) {
  const Sequences all(ctx, x);
  const int64_t length = IntAttr(ctx, "padded_length", -1);
  const Var padding = sym::Cast(ctx.Value("PadValue"), x.dtype());
  ctx.Set("Length", all.lengths);
  return Padded(all, x, length < 0 ? Extent(Max(all.lengths)) : length,
                x.rank() == 1 ? Reshape(padding, {}) : padding);
}

Var UnpadSequences(const CompositeContext& ctx, const Var& x) {
  RequireLeastRank(ctx, "X", 2);
  const Sequences all(sym::ReshapeTo(ctx.Value("Length"), {{x, 0}}));
  const Extent length(x, 1);
  const Shape step = x.rank() == 2 ? Shape{1} : ShapeOf(x, 2);
  return sym::Take(sym::ReshapeTo(x, Shape{all.count() * length} + step),
                   all.ids * length + sym::InRange(all.steps(), length));
}

Var ScatterSequences(const CompositeContext& ctx, const Var& x) {
  RequireRank(ctx, "X", 2);
  const Var ids = sym::Flatten(ctx.Value("Ids"));
  const Var points =
      Stack({Sequences(ctx, ids).ids, sym::Cast(ids, DataType::kInt64)}, 1);
  return x.Emit("scatter_nd_add",
                {{"X", x},
                 {"Index", points},
                 {"Updates", sym::Flatten(ctx.Value("Updates"))}});
}

Var EraseTokens(CompositeContext& ctx, const Var& x) {
  RequireIntegers(ctx, "X");
  const Sequences all(ctx, x);
  const auto& tokens = ctx.Attr<Ints>("tokens");
  const Var column = sym::ReshapeTo(x, {{x, 0}, 1});
  const Var kept = sym::NonZero(
      All(sym::Cast(column, DataType::kInt64) !=
              Constant(x.program(), Tensor::Of({std::ssize(tokens)}, tokens)),
          {1}));
  ctx.Set("OutLengths", sym::CountEach(sym::Take(all.ids, kept), all.count()));
  return sym::Take(column, kept);
}

Var AlignCtc(CompositeContext& ctx, const Var& given) {
  RequireIndices(ctx, "Input");
  const bool is_padded = ctx.HasInput("InputLength");
  const Var x =
      is_padded
          ? given.Emit("sequence_unpad",
                       {{"X", given}, {"Length", ctx.Value("InputLength")}})
          : given;
  const Sequences all =
      is_padded ? Sequences(ctx.Value("InputLength")) : Sequences(ctx, x);
  const Var tokens = sym::ReshapeTo(x, {{x, 0}});
  Var keeps = tokens != ctx.Attr<int64_t>("blank");
  if (ctx.Attr<bool>("merge_repeated"))
    keeps =
        keeps & ((all.steps() == 0) |
                 (tokens != sym::Slice(sym::Pad(tokens, 0, 1, 0), 0, 0, -1)));
  const Var kept = sym::NonZero(keeps);
  const Var lengths = sym::CountEach(sym::Take(all.ids, kept), all.count());
  const Var found = sym::Take(tokens, kept);
  ctx.Set("OutputLength", sym::Cast(sym::Unsqueeze(lengths, {1}), x.dtype()));
  if (is_padded)
    return Padded(
        Sequences(lengths), found, {given, 1},
        sym::Number(x, ctx.Attr<int64_t>("padding_value"), x.dtype()));
  const Extent rows(Maximum(sym::Size(found, {0}), 1));
  return sym::Unsqueeze(
      sym::Slice(Concat({found, sym::Filled(x, {1}, -1, x.dtype())}), 0, 0,
                 rows),
      {1});
}

// For an op that makes new sequences of those in X.
OpDef Regrouping(OpDef op) {
  return op.Input("Lengths", Arity::kOptional)
      .Output("OutLengths", Arity::kOptional)
      .Trait(LodTrait{{{"X", "Lengths"}}, {{"Out", "OutLengths"}}});
}

void AddSequenceLayers(framework::OpRegistry& ops) {
  ops.Add(
      OnSequences(FloatComposite("sequence_pool", "One row for each sequence.",
                                 PoolSequences),
                  {})
          .ChoiceAttr("pooltype",
                      "Which. SQRT is the sum over the root of the length.",
                      {"AVERAGE", "SUM", "SQRT", "MAX", "FIRST", "LAST"})
          .Attr<double>("pad_value", "What an empty sequence gives.", 0)
          .Ignores({"is_test"})
          .SideOutputs({"MaxIndex"}));
  ops.Add(OnSequences(FloatComposite("sequence_softmax",
                                     "The softmax over each sequence.",
                                     SoftmaxOfSequences),
                      {"Out"})
              .Ignores({"is_test", "data_format"}));
  ops.Add(
      OnSequences(
          FloatComposite("sequence_conv",
                         "The rows near each row, side by side, times Filter.",
                         ConvolveSequences)
              .Input("Filter")
              .Input("PaddingData", Arity::kOptional),
          {"Out"})
          .Attr<int64_t>("contextLength", "How many rows.")
          .Attr<int64_t>("contextStart",
                         "The first of them, counted from the row itself.", 0)
          .Attr<int64_t>("contextStride", "Must be 1.", 1)
          .Attr<bool>("paddingTrainable",
                      "Whether PaddingData lies beyond the ends, or zeros.",
                      false));
  ops.Add(
      Composite("ctc_align",
                "Each sequence of tokens without repeats and blanks, or [[-1]] "
                "if nothing is left. "
                "With InputLength, the sequences are padded rows.",
                AlignCtc, {"Input", "Output"})
          .Input("InputLength", Arity::kOptional)
          .Input("Lengths", Arity::kOptional)
          .Output("OutputLength", Arity::kOptional)
          .Attr<int64_t>("blank", "The blank token.", 0)
          .Attr<bool>("merge_repeated",
                      "Whether a run of one token counts once.", true)
          .Attr<int64_t>("padding_value", "What pads the result's rows.", 0)
          .Trait(LodTrait{{{"Input", "Lengths"}}, {{"Output", "OutputLength"}}})
          .ZeroGrad());
}

void AddSequenceExpansions(framework::OpRegistry& ops) {
  ops.Add(Composite("sequence_expand",
                    "Each sequence of X, as often as that of Y has rows. "
                    "Without Lengths, each row of X is one.",
                    ExpandSequences)
              .Input("Y")
              .Input("Lengths", Arity::kOptional)
              .Input("YLengths", Arity::kOptional)
              .Output("OutLengths", Arity::kOptional)
              .Ignores({"ref_level"})
              .Trait(LodTrait{{{"X", "Lengths"}, {"Y", "YLengths"}},
                              {{"Out", "OutLengths"}}}));
  ops.Add(Composite("sequence_expand_as",
                    "Each row of X, as often as that sequence of Y has rows.",
                    ExpandRows)
              .Input("Y")
              .Input("YLengths", Arity::kOptional)
              .Trait(LodTrait{{{"Y", "YLengths"}}, {{"Out", "YLengths"}}}));
  ops.Add(
      OpDef(
          "sequence_concat",
          "The first sequences of all of X joined, then the second, and so on.")
          .Input("X", Arity::kList)
          .Input("Lengths", Arity::kOptionalList)
          .Output("Out")
          .Output("OutLengths", Arity::kOptional)
          .Composite(ConcatSequences)
          .Trait(LodTrait{{{"X", "Lengths"}}, {{"Out", "OutLengths"}}}));
}

}  // namespace

void RegisterSequenceOps(framework::OpRegistry& ops) {
  AddSequenceLayers(ops);
  AddSequenceExpansions(ops);
  ops.Add(OnSequences(Composite("sequence_reverse", "Each sequence backwards.",
                                ReverseSequences, {.output = "Y"}),
                      {"Y"}));
  ops.Add(
      OnSequences(
          Composite("sequence_enumerate",
                    "Each token with those that follow it in its sequence.",
                    EnumerateSequences),
          {"Out"})
          .Attr<int64_t>("win_size", "How many tokens a row has.")
          .Attr<int64_t>("pad_value", "What lies beyond a sequence's end.", 0)
          .ZeroGrad());
  ops.Add(OnSequences(Composite("sequence_pad",
                                "The sequences, padded with PadValue to one "
                                "length, and their Length.",
                                PadSequences)
                          .Input("PadValue"),
                      {})
              .Output("Length")
              .Attr<int64_t>("padded_length",
                             "That length; -1 means the longest's.", -1));
  ops.Add(
      Composite("sequence_unpad",
                "The first Length steps of each padded sequence, end to end.",
                UnpadSequences)
          .Input("Length")
          .Trait(LodTrait{.outputs = {{"Out", "Length"}}}));
  ops.Add(Composite("sequence_slice",
                    "Length steps of each sequence, from its Offset on.",
                    SliceSequences)
              .Input("Offset")
              .Input("Length")
              .Input("Lengths", Arity::kOptional)
              .Trait(LodTrait{{{"X", "Lengths"}}, {{"Out", "Length"}}}));
  ops.Add(Regrouping(
              Composite("sequence_reshape",
                        "Each sequence's elements, in rows of another width.",
                        ReshapeSequences))
              .Attr<int64_t>("new_dim", "That width."));
  ops.Add(
      Regrouping(Composite("sequence_erase",
                           "The sequences without some tokens.", EraseTokens))
          .Attr<Ints>("tokens", "Those tokens.")
          .ZeroGrad());
  ops.Add(Composite("sequence_scatter",
                    "X, with each sequence of Updates added to its own row, at "
                    "the columns Ids.",
                    ScatterSequences)
              .Input("Ids")
              .Input("Updates")
              .Input("Lengths", Arity::kOptional)
              .Trait(LodTrait{
                  .inputs = {{"Ids", "Lengths"}, {"Updates", "Lengths"}}}));
}

}  // namespace paddle::operators
