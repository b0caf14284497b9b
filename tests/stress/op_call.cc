#include "tests/stress/op_call.h"

#include "tests/operators/common/op_record.h"
#include "tests/paddle/api/classifier.h"

namespace paddle::test {
namespace {

using Calls = std::multimap<std::string, OpCall>;

// Adds each op of the program, with the values that a run gives it.
void Record(const ProgramDesc& program, Executor& executor, const FeedMap& feed,
            Calls& calls) {
  constexpr size_t kMostOfEach = 24;
  for (const OpDesc& op : program.block().ops) {
    if (calls.count(op.type) >= kMostOfEach) continue;
    OpCall call{{.type = op.type, .attrs = op.attrs}};
    for (const auto& [slot, names] : op.inputs) {
      for (const std::string& name : names)
        call.inputs.push_back({slot, executor.Run(program, feed, {name})[0]});
    }
    for (const auto& [slot, names] : op.outputs)
      call.output_slots.insert(call.output_slots.end(), names.size(), slot);
    calls.emplace(op.type, call);
  }
}

void RecordWithGradients(const OpSample& sample, Calls& calls) {
  const FeedMap feed = FeedOf(sample);
  Program program(ProgramOf(sample));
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

Calls WorkingCalls() {
  Calls calls;
  for (const std::string& type : OpRecords::Global().Types()) {
    const OpRecord& record = RecordOf(type);
    for (const OpSample& sample : record.SamplesOf(record.dtypes.back())) {
      // A gradient that has blocks cannot be taken apart into single calls.
      if (record.why_no_gradient || !record.has_second_derivatives ||
          sample.attrs.contains("sub_block")) {
        calls.emplace(type, OpCall{sample});
      } else if (!sample.skips_gradient) {
        RecordWithGradients(sample, calls);
      }
    }
  }
  for (const TrainingOptions& options : std::vector<TrainingOptions>{
           {.optimizer = Sgd(), .clip_norm = 1},
           {.optimizer = Momentum(), .precision = kFloat16},
           {.optimizer = AdamW()}}) {
    Classifier model(options);
    Record(model.program, model.executor, model.batch, calls);
  }
  return calls;
}

void Execute(const OpCall& call) {
  FeedMap feed = FeedOf(call);
  Model model{ProgramOf(call, call.input_kind), {}};
  if (call.input_kind == InputKind::kPersistable)
    std::swap(model.weights, feed);
  const Predictor predictor(std::move(model));
  predictor.Run(feed);
  predictor.Run(feed);
}

std::string Dump(const OpCall& call) {
  std::string text =
      StrCat(Describe(call), " -> ", Join(call.output_slots),
             ", with inputs of kind ", static_cast<int>(call.input_kind), "\n");
  for (const auto& [name, value] : FeedOf(call))
    text += StrCat(name, " = ", value, "\n");
  return text;
}

}  // namespace paddle::test
