#include "framework/runtime/executor.h"

#include <algorithm>
#include <utility>

#include "framework/passes/pass.h"
#include "framework/runtime/plan.h"
#include "framework/runtime/workspace.h"
#include "platform/cpu/isa.h"
#include "platform/errors.h"
#include "platform/threads/idle_list.h"

namespace paddle::framework {

struct PreparedProgram::Impl {
  Impl(const ProgramDesc& program, const Strings& fetch_list, Place place,
       Scope& scope, const Strings& skipped_passes, FeedMap weights)
      : plan(program, fetch_list, place, scope, skipped_passes,
             std::move(weights)) {}

  const Plan plan;
  platform::IdleList<Workspace> workspaces;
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
  impl_->workspaces.Borrow(impl_->plan)->Run(inputs, outputs);
}

std::vector<OpTiming> PreparedProgram::Profile(
    std::span<const Tensor> inputs, std::span<Tensor> outputs) const {
  return impl_->workspaces.Borrow(impl_->plan)->Profile(inputs, outputs);
}

Executor::Executor(Place place, std::shared_ptr<Scope> scope)
    : place_(platform::DeviceContext::Get(place).GetPlace()),
      scope_(scope ? std::move(scope) : std::make_shared<Scope>()),
      skipped_passes_(DefaultSkippedPasses()) {}

void Executor::SkipPasses(const Strings& names) {
  RequirePassNames(names);
  skipped_passes_ = names;
  cache_.clear();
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
  return Cached(program, fetch_list).Run(feed);
}

PreparedProgram Executor::Cached(const ProgramDesc& program,
                                 const Strings& fetch_list) {
  constexpr size_t kMostPlans = 32;
  const platform::Isa isa = platform::ActiveIsa();
  // A new variable may hide the one that a plan is tied to.
  const size_t scope_revision = scope_->revision();
  {
    const std::lock_guard lock(mutex_);
    const auto hit = std::ranges::find_if(cache_, [&](const CacheEntry& entry) {
      return entry.program_revision == program.revision() &&
             entry.scope_revision == scope_revision && entry.isa == isa &&
             entry.prepared.output_names() == fetch_list;
    });
    if (hit != cache_.end()) {
      cache_.splice(cache_.begin(), cache_, hit);
      return hit->prepared;
    }
  }
  PreparedProgram prepared = Prepare(program, fetch_list);
  const std::lock_guard lock(mutex_);
  cache_.push_front({program.revision(), scope_->revision(), isa, prepared});
  if (cache_.size() > kMostPlans) cache_.pop_back();
  return prepared;
}

}  // namespace paddle::framework
