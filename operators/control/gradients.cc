// A block's gradient appends its ops again, and differentiates those. So a run
// keeps nothing for it, but for the state with which each step of a loop began.

#include "operators/control/gradients.h"

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "framework/autodiff/backward.h"
#include "framework/builder/program_builder.h"
#include "operators/control/blocks.h"
#include "operators/symbols.h"
#include "platform/errors.h"

namespace paddle::operators::gradient {
namespace {

using framework::GradContext;
using framework::WeightedOutput;
using ByName = std::map<std::string, Var>;

// `values` if `mask` is `index`, and otherwise zeros in the shape of `x`.
Var IfChosen(const Var& x, const Var& values, const Var& mask,
             int64_t index = 1) {
  return x.Emit("select_input_grad",
                {{"X", x},
                 {"Values", values},
                 {"Mask", sym::Cast(mask, DataType::kInt32)}},
                {{"index", index}});
}

Var Zeros(const Var& like) { return sym::FullLike(like, 0, like.dtype()); }

// The variables of an op with a block, by the names that the block knows.
class BlockOp {
 public:
  explicit BlockOp(GradContext& ctx) : ctx_(ctx) {
    const framework::Graph& graph = ctx.block().graph;
    for (size_t i = 0; const framework::ValueId id : graph.inputs()) {
      const std::string& name = graph.names()[id];
      positions_.try_emplace(name, i);
      if (ctx.block().reads_input[i]) read.try_emplace(name, ctx.ValueAt(i));
      if (i++ == 0) condition = name;
    }
    for (size_t i = 0; const framework::ValueId id : graph.results()) {
      written.try_emplace(graph.names()[id], ctx.Result(i));
      if (const auto upstream = ctx.UpstreamIfAny(i++))
        upstreams.try_emplace(graph.names()[id], *upstream);
    }
  }

  bool Wants(const std::string& name) const {
    const auto found = positions_.find(name);
    return found != positions_.end() && ctx_.WantsAt(found->second) &&
           IsFloat(Input(name).dtype());
  }
  Var Input(const std::string& name) const {
    return ctx_.ValueAt(positions_.at(name));
  }
  void Give(const std::string& name, const Var& gradient) const {
    if (Wants(name)) ctx_.GiveAt(positions_.at(name), gradient);
  }

  // Where the block did not run, an output is still its variable's earlier
  // value.
  void GiveEarlierValue(const std::string& name, const Var& has_run) const {
    const auto upstream = upstreams.find(name);
    if (upstream != upstreams.end() && Wants(name) &&
        Input(name).rank() == upstream->second.rank())
      Give(name, IfChosen(Input(name), upstream->second, has_run, 0));
  }

  // Appends the block's ops, on copies of `values`. Those then take the copies'
  // first values, and the result has each variable's last.
  ByName Replay(ByName& values) const {
    const Program program = ctx_.program();
    framework::ProgramBuilder& builder = program.builder();
    std::map<std::string, std::string> names;
    for (auto& [name, value] : values) {
      value = value.Then("assign");
      names[name] = value.Then("assign").name();
    }
    const auto rename = [&](const std::string& name) {
      std::string& fresh = names[name];
      return fresh.empty() ? fresh = builder.NewName() : fresh;
    };
    const int block = ctx_.Attr<framework::BlockIndex>("sub_block").index;
    for (const auto& op :
         framework::Region::Of(program.desc(), block).Renamed(rename).ops)
      builder.AppendWithBody(op);
    ByName last;
    for (const auto& [name, fresh] : names) {
      if (!builder.graph().Has(fresh)) continue;  // It is an inner block's.
      const framework::VarDesc* var = program.desc().FindVar(name, block);
      if (var != nullptr && var->stop_gradient)
        builder.SetStopGradient(fresh, true);
      last.try_emplace(name, program.Find(fresh));
    }
    return last;
  }

  std::string condition;
  ByName read;
  ByName written;
  ByName upstreams;

 private:
  GradContext& ctx_;
  std::map<std::string, size_t> positions_;
};

// With zeros where there is none.
Vars GradientsBy(const std::vector<WeightedOutput>& outputs,
                 const ByName& values, const framework::Strings& names) {
  Vars inputs;
  for (const std::string& name : names) inputs.push_back(values.at(name));
  for (size_t i = 0;
       const auto& gradient : Differentiate(outputs, Vars(inputs))) {
    inputs[i] =
        gradient ? sym::ReshapeLike(*gradient, inputs[i]) : Zeros(inputs[i]);
    ++i;
  }
  return inputs;
}

// The loop, run again: its number of steps, and an array of each carried
// variable's values.
struct History {
  History(const BlockOp& loop, const framework::Strings& carried)
      : steps(sym::Number(loop.Input(loop.condition), 0, DataType::kInt64)) {
    Vars state = {steps, loop.Input(loop.condition)};
    for (const std::string& name : carried)
      state.insert(state.end(), {loop.Input(name), EmptyArray(steps)});
    const auto step = [&](const Vars& now) {
      ByName values = loop.read;
      for (size_t i = 0; i < carried.size(); ++i)
        values.at(carried[i]) = now[2 + 2 * i];
      const ByName last = loop.Replay(values);
      Vars next = {now[0] + 1,
                   sym::ReshapeLike(last.at(loop.condition), now[1])};
      for (size_t i = 0; i < carried.size(); ++i)
        next.insert(next.end(),
                    {last.at(carried[i]),
                     WithElement(now[3 + 2 * i], now[0], now[2 + 2 * i])});
      return next;
    };
    state = WhileLoop([](const Vars& now) { return now[1]; }, step, state);
    steps = state[0];
    for (size_t i = 0; i < carried.size(); ++i)
      arrays.try_emplace(carried[i], state[3 + 2 * i]);
  }

  Var steps;
  ByName arrays;
};

}  // namespace

void OfWhile(GradContext& ctx) {
  const BlockOp loop(ctx);
  framework::Strings carried;
  framework::Strings names;  // Those with gradients.
  Vars state;
  for (const auto& [name, value] : loop.read) {
    const bool is_carried = loop.written.contains(name);
    if (is_carried && IsArray(loop.written.at(name)))
      throw ValueError("a loop that writes to a tensor array has no gradient");
    if (is_carried) carried.push_back(name);
    if (is_carried ? !IsFloat(value.dtype()) : !loop.Wants(name)) continue;
    names.push_back(name);
    state.push_back(!is_carried ? Zeros(value)
                    : loop.upstreams.contains(name)
                        ? loop.upstreams.at(name)
                        : Zeros(loop.written.at(name)));
  }
  const History history(loop, carried);
  state.push_back(history.steps);

  const auto step_back = [&](const Vars& now) {
    const Var step = now.back() - 1;
    ByName values = loop.read;
    for (const auto& [name, array] : history.arrays)
      values.at(name) = ElementLike(array, step, values.at(name));
    const ByName last = loop.Replay(values);
    std::vector<WeightedOutput> outputs;
    for (size_t i = 0; i < names.size(); ++i) {
      if (history.arrays.contains(names[i]))
        outputs.push_back({last.at(names[i]), now[i]});
    }
    // What no step reads counts only after the last.
    for (const auto& [name, upstream] : loop.upstreams) {
      if (!history.arrays.contains(name))
        outputs.push_back(
            {last.at(name),
             IfChosen(last.at(name), upstream, now.back() == history.steps)});
    }
    Vars next = GradientsBy(outputs, values, names);
    for (size_t i = 0; i < names.size(); ++i) {
      if (!history.arrays.contains(names[i])) next[i] = next[i] + now[i];
    }
    next.push_back(step);
    return next;
  };
  state = WhileLoop([](const Vars& now) { return now.back() > 0; }, step_back,
                    state);
  for (size_t i = 0; i < names.size(); ++i) loop.Give(names[i], state[i]);
  for (const auto& [name, value] : loop.written) {
    if (!history.arrays.contains(name))
      loop.GiveEarlierValue(name, history.steps > 0);
  }
}

void OfConditionalBlock(GradContext& ctx) {
  const BlockOp branch(ctx);
  const Var has_run = Reshape(ctx.Value("Cond"), {});
  framework::Strings names;
  for (const auto& [name, value] : branch.read) {
    if (branch.Wants(name)) names.push_back(name);
  }
  const Vars gradients = When(has_run, [&] {
    ByName values = branch.read;
    const ByName last = branch.Replay(values);
    std::vector<WeightedOutput> outputs;
    for (const auto& [name, upstream] : branch.upstreams)
      outputs.push_back({last.at(name), upstream});
    return GradientsBy(outputs, values, names);
  });
  for (size_t i = 0; i < names.size(); ++i)
    branch.Give(names[i],
                IfChosen(branch.Input(names[i]), gradients[i], has_run));
  for (const auto& [name, value] : branch.written)
    branch.GiveEarlierValue(name, has_run);
}

void OfSelectInput(GradContext& ctx) {
  for (size_t i = 0; i < ctx.InputCount("X"); ++i) {
    ctx.Give(
        "X",
        [&] {
          return IfChosen(ctx.Value("X", i), ctx.Upstream(), ctx.Value("Mask"),
                          static_cast<int64_t>(i));
        },
        i);
  }
}

void OfSelectInputGrad(GradContext& ctx) {
  ctx.Give("Values", [&] {
    return IfChosen(ctx.Value("Values"), ctx.Upstream(), ctx.Value("Mask"),
                    ctx.Attr<int64_t>("index"));
  });
}

}  // namespace paddle::operators::gradient
