#include "framework/builder/composite_context.h"

#include <algorithm>
#include <utility>

#include "framework/builder/program_builder.h"
#include "framework/op/op_library.h"
#include "platform/errors.h"

namespace paddle::framework {
namespace {

// Turns a composite that uses itself without end into an error.
class Nesting {
 public:
  Nesting() {
    constexpr int kDeepest = 32;
    if (depth == kDeepest)
      throw ValueError("composite ops can nest at most ", kDeepest, " deep");
    ++depth;
  }
  ~Nesting() { --depth; }

 private:
  static inline thread_local int depth = 0;
};

}  // namespace

void CompositeContext::Set(Key slot, const Var& value, size_t index) {
  if (!HasOutput(slot)) return;
  program().NameOf(value);  // Throws if it is another program's.
  const std::vector<ValueId>& ids = node().outputs.ids;
  results_[std::ranges::find(ids, OutputId(slot, index)) - ids.begin()] =
      Var::Pin(program(), value.id());
}

std::vector<Var> CompositeContext::Decompose(const Node& node,
                                             TensorMeta* metas,
                                             const Program& program,
                                             std::vector<ValueId> inputs) {
  const Nesting nesting;
  CompositeContext ctx(node, metas, program, std::move(inputs));
  node.def->decomposition()(ctx);
  std::vector<Var> results;
  for (const SlotDef& slot : node.def->outputs()) {
    for (size_t i = 0; i < ctx.OutputCount(Key(slot.name)); ++i) {
      const std::optional<Var>& result = ctx.results_[results.size()];
      if (!result)
        throw ValueError("the composite does not set its output ", slot.name);
      results.push_back(*result);
    }
  }
  return results;
}

std::shared_ptr<const Graph> TraceComposite(const Node& node,
                                            TensorMeta* metas) {
  Program program;
  std::vector<ValueId> inputs;
  for (size_t slot = 0; slot < node.def->inputs().size(); ++slot) {
    const SlotDef& def = node.def->inputs()[slot];
    for (const ValueId id : node.inputs.slot(slot)) {
      const std::string name =
          IsList(def.arity) ? StrCat(def.name, ".", inputs.size()) : def.name;
      inputs.push_back(
          program.Input(name, metas[id].dtype, metas[id].dims).id());
    }
  }
  std::vector<ValueId> taken = inputs;
  for (const Var& result :
       CompositeContext::Decompose(node, metas, program, inputs)) {
    const bool is_taken = std::ranges::count(taken, result.id()) > 0;
    taken.push_back(is_taken ? result.Then(Builtins().copy).id() : result.id());
  }
  auto body = std::make_shared<Graph>(program.builder().graph());
  if (body->inputs() != inputs || !body->state_reads().empty())
    throw ValueError(
        "a composite cannot declare inputs or persistable variables");
  for (size_t i = inputs.size(); i < taken.size(); ++i)
    body->AddResult(taken[i]);
  return body;
}

}  // namespace paddle::framework
