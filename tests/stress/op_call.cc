#include "tests/stress/op_call.h"

#include "framework/op/op_registry.h"
#include "tests/operators/gradients/cases.h"
#include "tests/paddle/api/classifier.h"

namespace paddle::test {
namespace {

using Calls = std::multimap<std::string, OpCall>;

ProgramDesc ProgramOf(const OpCall& call, FeedMap& values) {
  ProgramDesc program;
  program.AppendBlock(0);
  OpDesc op{.type = call.type, .attrs = call.attrs};
  for (const auto& [slot, tensor] : call.inputs) {
    const std::string name = StrCat("in", values.size());
    TensorMeta meta{tensor.dtype(), tensor.dims()};
    if (!call.sizes_are_declared && !call.inputs_are_constant)
      meta.dims = Dims::Filled(meta.dims.rank(), kUnknownSize);
    if (call.inputs_are_constant) {
      program.DeclareVar({.name = name, .meta = meta, .persistable = true});
    } else {
      program.AddInput(name, meta);
    }
    op.inputs[slot].push_back(name);
    values[name] = tensor;
  }
  const bool runs_a_block = call.attrs.contains("sub_block");
  for (const std::string& slot : call.output_slots) {
    const std::string name =
        StrCat(runs_a_block ? "in" : "out", program.outputs().size());
    if (runs_a_block) {
      program.AppendOp(
          name == "in0"
              ? OpDesc{"fill_constant",
                       {},
                       {{"Out", {name}}},
                       {{"shape", Ints()}, {"value", false}, {"dtype", kBool}}}
              : OpDesc{"square", {{"X", {name}}}, {{"Out", {name}}}, {}},
          /*block=*/1);
    }
    op.outputs[slot].push_back(name);
    program.AddOutput(name);
  }
  program.AppendOp(op);
  return program;
}

// Adds each op of the program, with the values that a run gives it.
void Record(const ProgramDesc& program, Executor& executor, const FeedMap& feed,
            Calls& calls) {
  constexpr size_t kMostOfEach = 24;
  for (const OpDesc& op : program.block().ops) {
    if (calls.count(op.type) >= kMostOfEach) continue;
    OpCall call{.type = op.type, .attrs = op.attrs};
    for (const auto& [slot, names] : op.inputs) {
      for (const std::string& name : names)
        call.inputs.push_back({slot, executor.Run(program, feed, {name})[0]});
    }
    for (const auto& [slot, names] : op.outputs)
      call.output_slots.insert(call.output_slots.end(), names.size(), slot);
    calls.emplace(op.type, call);
  }
}

void RecordWithGradients(const OpCall& call, Calls& calls) {
  FeedMap feed;
  Program program(ProgramOf(call, feed));
  std::vector<Var> floats;
  for (const auto& [name, value] : feed) {
    if (value.dtype() == kFloat64) floats.push_back(program.Find(name));
  }
  const Var result = program.Find("out0");
  if (result.dtype() == kFloat64 && !floats.empty())
    Gradients(Sum(Square(result)), floats);
  Executor executor;
  Record(program, executor, feed, calls);
}

}  // namespace

OpCall BareCall(const framework::OpDef& op) {
  OpCall call{.type = op.type()};
  for (const framework::SlotDef& slot : op.outputs()) {
    if (!IsOptional(slot.arity)) call.output_slots.push_back(slot.name);
  }
  return call;
}

Calls WorkingCalls() {
  Calls calls;
  for (const auto& [op, output_slots] : AllCases()) {
    OpCall call = BareCall(framework::OpRegistry::Global().Get(op.type()));
    call.inputs = op.inputs();
    call.attrs = op.attrs();
    if (!output_slots.empty()) call.output_slots = output_slots;
    RecordWithGradients(call, calls);
  }
  for (const TrainingOptions& options : std::vector<TrainingOptions>{
           {.optimizer = Sgd(), .clip_norm = 1},
           {.optimizer = Momentum(), .precision = kFloat16},
           {.optimizer = AdamW()}}) {
    Classifier model(options);
    Record(model.program, model.executor, model.batch, calls);
  }
  const Tensor weight = Reals({8, 2});
  const Tensor bias = Reals({8});
  OpCall& lstm = calls.emplace("rnn", OpCall{.type = "rnn"})->second;
  lstm.inputs = {
      {"Input", Reals({3, 1, 2})},    {"PreState", Reals({1, 1, 2})},
      {"PreState", Reals({1, 1, 2})}, {"WeightList", weight},
      {"WeightList", weight},         {"WeightList", bias},
      {"WeightList", bias},           {"SequenceLength", Indices({1}, {2})}};
  lstm.output_slots = {"Out", "State", "State"};
  lstm.attrs = {{"hidden_size", int64_t{2}}};

  const Tensor yes = MakeTensor(kBool, {}, {1});
  for (const auto& [type, condition, slot] :
       {std::array{"while", "Condition", "X"},
        std::array{"conditional_block", "Cond", "Input"}}) {
    calls.emplace(type, OpCall{type,
                               {{condition, yes}, {slot, bias}},
                               {"Out", "Out"},
                               {{"sub_block", framework::BlockIndex{1}}}});
  }
  return calls;
}

void Execute(const OpCall& call) {
  FeedMap feed;
  Model model{ProgramOf(call, feed), {}};
  if (call.inputs_are_constant) std::swap(model.weights, feed);
  const Predictor predictor(std::move(model));
  predictor.Run(feed);
  predictor.Run(feed);
}

std::string Describe(const OpCall& call) {
  FeedMap values;
  std::string text = ToJson(ProgramOf(call, values));
  for (const auto& [name, value] : values)
    text += StrCat(name, " = ", value, "\n");
  return text;
}

}  // namespace paddle::test
