#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "framework/ir/program_desc.h"
#include "framework/runtime/scope.h"
#include "framework/tensor/tensor.h"
#include "platform/base/export.h"
#include "platform/place.h"

namespace paddle::framework {

class KeptWeights;

using FeedMap = std::map<std::string, Tensor, std::less<>>;

// When an op ran, from the start of its run.
struct OpTiming {
  std::string type;
  std::string description;  // Its position, variables and shapes.
  std::chrono::nanoseconds start;
  std::chrono::nanoseconds duration;
};

// A checked program with its kernels chosen. It never changes, and any number
// of threads may run it at once.
//
// A run never writes to its inputs. One that throws leaves the scope as it was.
// It reads the state of one moment, and runs that write a variable take turns.
class PADDLET_API PreparedProgram {
 public:
  const std::vector<std::string>& input_names() const;
  const std::vector<std::string>& output_names() const;

  // Returns new, contiguous CPU tensors, in the order of output_names().
  std::vector<Tensor> Run(const FeedMap& feed) const;

  // The quickest way: `inputs` are in the order of input_names(). An undefined
  // tensor in `outputs` is replaced by the result, on the executor's place. A
  // defined one is filled with it, broadcast if need be, and may overlap the
  // inputs in any way; only an error in the elements, such as a zero divisor,
  // can leave it half written.
  //
  // On a GPU it is asynchronous. Later work on the results is queued after it.
  void Run(std::span<const Tensor> inputs, std::span<Tensor> outputs) const;

  // Runs in the same way, and times each op that is left after the passes.
  std::vector<OpTiming> Profile(std::span<const Tensor> inputs,
                                std::span<Tensor> outputs) const;

  // Internal: the memory of the plan, and what it keeps between runs.
  size_t OwnBytes() const;
  size_t idle_bytes() const;
  void ReleaseIdleMemory() const;

 private:
  friend class Executor;
  struct Impl;

  explicit PreparedProgram(std::shared_ptr<Impl> impl)
      : impl_(std::move(impl)) {}

  std::shared_ptr<Impl> impl_;
};

// Runs programs on one device, with persistable variables in one scope. Safe to
// share among threads.
class PADDLET_API Executor {
 public:
  // Throws DeviceError if the device is missing. Makes a scope if given none.
  explicit Executor(Place place = CPUPlace(),
                    std::shared_ptr<Scope> scope = nullptr);
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  // Turns passes off, by name or with "all", for the programs prepared from now
  // on. The default is PADDLET_SKIP_PASSES. Call it before sharing the
  // executor.
  void SkipPasses(const Strings& names);

  Place place() const { return place_; }
  Scope& scope() const { return *scope_; }

  // `fetch_list` may name any variables, and defaults to the program's outputs.
  // Each persistable variable is tied here to the scope's nearest of its name.
  PreparedProgram Prepare(const ProgramDesc& program) const;
  PreparedProgram Prepare(const ProgramDesc& program,
                          const Strings& fetch_list) const;

  // The same, with values for persistable variables. Those that the program
  // writes go into the scope. The others become constants, which passes may
  // fold and pack, so nothing may change their elements from now on. If
  // given, `kept` is left able to give them all back.
  PreparedProgram Prepare(const ProgramDesc& program, const Strings& fetch_list,
                          FeedMap weights, KeptWeights* kept = nullptr) const;

  // Prepares and runs. The plan is cached, within PADDLET_PLAN_CACHE_MB, for as
  // long as the executor lives.
  std::vector<Tensor> Run(const ProgramDesc& program, const FeedMap& feed = {});
  std::vector<Tensor> Run(const ProgramDesc& program, const FeedMap& feed,
                          const Strings& fetch_list);

  // Internal: the plan that Run uses.
  PreparedProgram Cached(const ProgramDesc& program, const Strings& fetch_list);

 private:
  void ForgetPlans();

  Place place_;
  std::shared_ptr<Scope> scope_;
  Strings skipped_passes_;
  std::atomic<bool> has_cached_plans_ = false;
  std::atomic<size_t> cached_revision_ = 0;  // The scope's, for those plans.
};

// Gives the memory that is kept for later runs back to the system, on every
// device. Plans stay prepared.
PADDLET_API void ReleaseIdleMemory();

}  // namespace paddle::framework
