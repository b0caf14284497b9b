#include "framework/runtime/executor.h"

#include <algorithm>
#include <utility>

#include "framework/passes/pass.h"
#include "framework/runtime/idle_memory.h"
#include "framework/runtime/plan.h"
#include "framework/runtime/plan_cache.h"
#include "framework/runtime/plan_size.h"
#include "framework/runtime/workspace.h"
#include "platform/cpu/isa.h"
#include "platform/errors.h"
#include "platform/threads/idle_list.h"

namespace paddle::framework {
namespace {

// A workspace that keeps its idle memory counted.
class CountedWorkspace {
 public:
  CountedWorkspace(const Plan& plan, IdleMemory* idle)
      : workspace_(plan), idle_(*idle) {}
  ~CountedWorkspace() { Count(0); }

  CountedWorkspace(const CountedWorkspace&) = delete;
  CountedWorkspace& operator=(const CountedWorkspace&) = delete;

  // Calls a member of Workspace.
  template <typename Member, typename... Args>
  auto Call(Member member, Args... args) {
    const auto recount = [](CountedWorkspace* self) {
      self->Count(self->workspace_.IdleBytes());
    };
    const std::unique_ptr<CountedWorkspace, decltype(recount)> on_exit(this);
    return (workspace_.*member)(args...);
  }

  void Release() {
    Count(0);  // First, so that the pool has room for it.
    workspace_.ReleaseIdleMemory();
  }

 private:
  void Count(size_t bytes) {
    if (bytes != counted_) idle_.Recount(std::exchange(counted_, bytes), bytes);
  }

  Workspace workspace_;
  IdleMemory& idle_;
  size_t counted_ = 0;
};

}  // namespace

struct PreparedProgram::Impl : IdleMemory {
  Impl(const ProgramDesc& program, const Strings& fetch_list, Place place,
       Scope& scope, const Strings& skipped_passes, FeedMap weights,
       KeptWeights* kept)
      : plan(program, fetch_list, place, scope, skipped_passes,
             std::move(weights), Plan::Form::kRunnable, kept) {}

  // Calls a member of an idle Workspace.
  template <typename Member>
  auto Call(Member member, std::span<const Tensor> inputs,
            std::span<Tensor> outputs) {
    try {
      return workspaces.Borrow(plan, this)->Call(member, inputs, outputs);
    } catch (...) {
      Release();  // Or it would stay outside the budget.
      throw;
    }
  }

  void Release() override {
    workspaces.ForEachIdle([](CountedWorkspace& idle) { idle.Release(); });
  }

  const Plan plan;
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
  impl_->Call(&Workspace::Run, inputs, outputs);
  impl_->NoteUse();
}

std::vector<OpTiming> PreparedProgram::Profile(
    std::span<const Tensor> inputs, std::span<Tensor> outputs) const {
  auto timings = impl_->Call(&Workspace::Profile, inputs, outputs);
  impl_->NoteUse();
  return timings;
}

size_t PreparedProgram::OwnBytes() const { return SizeInBytes(impl_->plan); }

size_t PreparedProgram::idle_bytes() const { return impl_->bytes(); }

void PreparedProgram::ReleaseIdleMemory() const { impl_->Release(); }

void ReleaseIdleMemory() {
  IdleMemory::ShrinkAllTo(0);
  platform::ReleaseIdleBlocks();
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
                                  const Strings& fetch_list, FeedMap weights,
                                  KeptWeights* kept) const {
  return PreparedProgram(std::make_shared<PreparedProgram::Impl>(
      program, fetch_list, place_, *scope_, skipped_passes_, std::move(weights),
      kept));
}

std::vector<Tensor> Executor::Run(const ProgramDesc& program,
                                  const FeedMap& feed) {
  return Run(program, feed, program.outputs());
}

std::vector<Tensor> Executor::Run(const ProgramDesc& program,
                                  const FeedMap& feed,
                                  const Strings& fetch_list) {
  return Cached(program, fetch_list).Run(feed);
}

PreparedProgram Executor::Cached(const ProgramDesc& program,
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
  if (auto plan = cache.Find(current_key())) return *std::move(plan);
  PreparedProgram prepared = Prepare(program, fetch_list);
  // Preparing may have added variables to the scope. Older plans would then
  // never be found again, but would keep their variables alive.
  const size_t revision = scope_->revision();
  if (cached_revision_.exchange(revision) != revision) ForgetPlans();
  has_cached_plans_ = true;
  return cache.Insert(current_key(), std::move(prepared));
}

void Executor::ForgetPlans() {
  if (has_cached_plans_.exchange(false)) PlanCache::Global().Forget(this);
}

}  // namespace paddle::framework
