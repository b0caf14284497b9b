#include "framework/runtime/executor.h"

#include <algorithm>
#include <utility>

#include "framework/passes/pass.h"
#include "framework/runtime/plan.h"
#include "framework/runtime/plan_cache.h"
#include "framework/runtime/plan_size.h"
#include "framework/runtime/workspace.h"
#include "platform/cpu/isa.h"
#include "platform/errors.h"
#include "platform/threads/idle_list.h"

namespace paddle::framework {
namespace {

// A workspace that keeps its idle memory counted in a total.
class CountedWorkspace {
 public:
  CountedWorkspace(const Plan& plan, std::atomic<size_t>* total)
      : workspace_(plan), total_(*total) {}
  ~CountedWorkspace() { total_ -= counted_; }
  CountedWorkspace(const CountedWorkspace&) = delete;
  CountedWorkspace& operator=(const CountedWorkspace&) = delete;

  // Calls a member of Workspace.
  template <typename Member, typename... Args>
  auto Call(Member member, Args... args) {
    const auto recount = [](CountedWorkspace* self) { self->Recount(); };
    const std::unique_ptr<CountedWorkspace, decltype(recount)> on_exit(this);
    return (workspace_.*member)(args...);
  }

 private:
  void Recount() {
    const size_t bytes = workspace_.IdleBytes();
    if (bytes != counted_) total_ += bytes - std::exchange(counted_, bytes);
  }

  Workspace workspace_;
  std::atomic<size_t>& total_;
  size_t counted_ = 0;
};

}  // namespace

struct PreparedProgram::Impl {
  Impl(const ProgramDesc& program, const Strings& fetch_list, Place place,
       Scope& scope, const Strings& skipped_passes, FeedMap weights)
      : plan(program, fetch_list, place, scope, skipped_passes,
             std::move(weights)) {}

  auto Borrow() { return workspaces.Borrow(plan, &idle_bytes); }

  const Plan plan;
  std::atomic<size_t> idle_bytes = 0;
  platform::IdleList<CountedWorkspace> workspaces;
};

const Strings& PreparedProgram::input_names() const {
  return impl_->plan.input_names;
}

const Strings& PreparedProgram::output_names() const {
  return impl_->plan.output_names;
}

std::vector<Tensor> PreparedProgram::Run(const FeedMap& feed) const {
  const Strings& names = input_names();
  std::vector<Tensor> inputs(names.size());
  size_t taken = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto found = feed.find(names[i]);
    if (found == feed.end()) continue;
    inputs[i] = found->second;
    ++taken;
  }
  for (const auto& [name, tensor] : feed) {
    if (taken == feed.size()) break;
    if (std::ranges::count(names, name) == 0) {
      throw NameError("the program has no input ", Quote(name),
                      Suggest(name, names));
    }
  }
  std::vector<Tensor> outputs(output_names().size());
  Run(inputs, outputs);
  for (Tensor& output : outputs) output = output.To(CPUPlace());
  return outputs;
}

void PreparedProgram::Run(std::span<const Tensor> inputs,
                          std::span<Tensor> outputs) const {
  impl_->Borrow()->Call(&Workspace::Run, inputs, outputs);
}

std::vector<OpTiming> PreparedProgram::Profile(
    std::span<const Tensor> inputs, std::span<Tensor> outputs) const {
  return impl_->Borrow()->Call(&Workspace::Profile, inputs, outputs);
}

size_t PreparedProgram::OwnBytes() const { return SizeInBytes(impl_->plan); }

size_t PreparedProgram::idle_bytes() const { return impl_->idle_bytes; }

void PreparedProgram::ReleaseIdleMemory() {
  impl_->workspaces.ForEachIdle([](CountedWorkspace& workspace) {
    workspace.Call(&Workspace::ReleaseIdleMemory);
  });
}

Executor::Executor(Place place, std::shared_ptr<Scope> scope)
    : place_(platform::DeviceContext::Get(place).GetPlace()),
      scope_(scope ? std::move(scope) : std::make_shared<Scope>()),
      skipped_passes_(DefaultSkippedPasses()) {}

Executor::~Executor() { ForgetPlans(); }

void Executor::SkipPasses(const Strings& names) {
  RequirePassNames(names);
  skipped_passes_ = names;
  ForgetPlans();
}

PreparedProgram Executor::Prepare(const ProgramDesc& program) const {
  return Prepare(program, program.outputs());
}

PreparedProgram Executor::Prepare(const ProgramDesc& program,
                                  const Strings& fetch_list) const {
  return Prepare(program, fetch_list, {});
}

PreparedProgram Executor::Prepare(const ProgramDesc& program,
                                  const Strings& fetch_list,
                                  FeedMap weights) const {
  return PreparedProgram(std::make_shared<PreparedProgram::Impl>(
      program, fetch_list, place_, *scope_, skipped_passes_,
      std::move(weights)));
}

std::vector<Tensor> Executor::Run(const ProgramDesc& program,
                                  const FeedMap& feed) {
  return Run(program, feed, program.outputs());
}

std::vector<Tensor> Executor::Run(const ProgramDesc& program,
                                  const FeedMap& feed,
                                  const Strings& fetch_list) {
  return Cached(program, fetch_list)->Run(feed);
}

std::shared_ptr<CachedPlan> Executor::Cached(const ProgramDesc& program,
                                             const Strings& fetch_list) {
  const platform::Isa isa = platform::ActiveIsa();
  const auto current_key = [&] {
    PlanKey key(this);
    key.Add(program.revision());
    // A new variable may hide the one that a plan is tied to.
    key.Add(scope_->revision());
    key.Add(isa);
    key.Add(fetch_list);
    return key;
  };
  PlanCache& cache = PlanCache::Global();
  if (auto plan = cache.Find(current_key())) return plan;
  PreparedProgram prepared = Prepare(program, fetch_list);
  has_cached_plans_ = true;
  // Preparing may have added variables to the scope.
  return cache.Insert(current_key(), std::move(prepared));
}

void Executor::ForgetPlans() {
  if (has_cached_plans_.exchange(false)) PlanCache::Global().Forget(this);
}

}  // namespace paddle::framework
