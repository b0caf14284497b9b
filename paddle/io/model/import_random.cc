// PaddlePaddle keeps a generator outside the model. Here the model counts its
// own draws, so the numbers are others, from the same distributions.

#include <utility>

#include "operators/symbols.h"
#include "paddle/io/model/import_rules.h"
#include "paddle/io/model/rule_table.h"

namespace paddle::io {
namespace {

namespace sym = operators::sym;
using framework::Ints;

// From 0 up to 1, in the shape of `x`.
Var FractionsLike(const Var& x, int64_t seed) {
  return x.Emit("uniform_random", {{"ShapeTensor", SizesLike(x)}},
                {{"min", 0.0}, {"seed", seed}});
}

// An attribute, or the tensor that the run computes for it.
Operand TakeNumber(Translation& t, const char* attr, double by_default) {
  if (t.op.inputs.contains(attr)) return Reshape(t.TakeInput(attr), {});
  return t.Take<double>(attr).value_or(by_default);
}

void Dropout(Translation& t) {
  t.op.inputs.erase("Seed");
  const bool is_test = t.Take<bool>("is_test").value_or(false);
  const bool upscales =
      t.Take<std::string>("dropout_implementation") == "upscale_in_train";
  const Operand share = TakeNumber(t, "dropout_prob", 0.5);
  const Var x = t.Input("X");
  if (share.scalar() && is_test && !upscales) {
    t.op.attrs.merge(AttributeMap{
        {"is_test", true}, {"dropout_prob", share.scalar()->To<double>()}});
    return;
  }
  if ((is_test && upscales) ||
      (share.scalar() && share.scalar()->To<double>() == 0))
    return t.Replace(x);
  const Var rest =
      1 - (share.var() ? sym::Cast(*share.var(), x.dtype())
                       : sym::Number(x, *share.scalar(), x.dtype()));
  if (is_test) return t.Replace(x * rest);
  const int64_t seed = t.Take<bool>("fix_seed").value_or(false)
                           ? t.Take<int64_t>("seed").value_or(0)
                           : 0;
  t.Replace(Where(FractionsLike(x, seed) < rest,
                  upscales ? x / Where(rest > 0, rest, 1) : x, 0));
}

void Uniform(Translation& t) {
  t.Expect("diag_num", int64_t{0});
  t.op.attrs.erase("diag_step");
  t.op.attrs.erase("diag_val");
  if (!t.op.inputs.contains("min") && !t.op.inputs.contains("max")) return;
  const Operand low = TakeNumber(t, "min", -1);
  const Operand high = TakeNumber(t, "max", 1);
  t.op.attrs["min"] = 0.0;
  t.Then([&](const Var& x) {
    return sym::Cast(Add(low, x * Subtract(high, low)), x.dtype());
  });
}

void RandomSlopes(Translation& t) {
  if (t.Take<bool>("is_test").value_or(true)) return;
  const double lower = t.Take<double>("lower").value_or(1.0 / 8);
  const double upper = t.Take<double>("upper").value_or(1.0 / 3);
  const Var x = t.Input("X");
  t.Replace(Where(
      x < 0,
      x * sym::Cast(FractionsLike(x, 0) * (upper - lower) + lower, x.dtype()),
      x));
}

void CopyBatchSize(Translation& t) {
  AttributeMap attrs = {{"shape", t.Take<Ints>("shape").value_or(Ints())}};
  for (const char* attr : {"input_dim_idx", "output_dim_idx"})
    attrs[attr] = t.Take<int64_t>(attr).value_or(0);
  const Var like = t.TakeInput("Input");
  t.SetInput("ShapeTensor", SizesLike(like.Emit("fill_constant_batch_size_like",
                                                {{"Input", like}}, attrs)));
  t.op.type.resize(t.op.type.find("_batch"));
}

void SampleClasses(Translation& t) {
  t.Expect("min", 0.0);
  t.Expect("max", 1.0);
  const Var drawn = t.Input("X").Then(
      "multinomial",
      {{"replacement", true}, {"seed", t.Take<int64_t>("seed").value_or(0)}});
  t.Replace(Reshape(drawn, {-1}));
}

}  // namespace

void ApplyRandomRules(Translation& t) {
  if (IsAmong(t.op.type, {"uniform_random_batch_size_like",
                          "gaussian_random_batch_size_like"}))
    CopyBatchSize(t);
  if (t.op.type == "sampling_id") SampleClasses(t);
  static const auto* const rules =
      new RuleTable<Translation>{{{"dropout"}, Dropout},
                                 {{"uniform_random"}, Uniform},
                                 {{"rrelu"}, RandomSlopes}};
  for (const auto rule : rules->For(t.op.type)) rule(t);
}

// An op with a seed of its own draws the same numbers each time, as it did
// there.
bool CountRandomSteps(SavedProgram& saved) {
  bool is_changed = false;
  for (SavedBlock& block : saved.blocks) {
    for (SavedOp& op : std::exchange(block.ops, {})) {
      const framework::OpDef* def =
          framework::OpRegistry::Global().Find(op.type);
      const auto seed = op.attrs.find("seed");
      const bool counts = def != nullptr && def->is_random() &&
                          (seed == op.attrs.end() ||
                           seed->second == framework::Attribute(int64_t{0}));
      if (counts) op.inputs["Step"] = {kRandomStep};
      block.ops.push_back(std::move(op));
      if (!counts) continue;
      block.ops.push_back({{"scale",
                            {{"X", {kRandomStep}}},
                            {{"Out", {kRandomStep}}},
                            {{"bias", Scalar(1)}}}});
      is_changed = true;
    }
  }
  if (is_changed)
    saved.blocks[0].vars[kRandomStep] = {{DataType::kInt64, {}},
                                         /*persistable=*/true};
  return is_changed;
}

}  // namespace paddle::io
