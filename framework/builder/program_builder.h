// What the handles of one Program share.

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "framework/builder/program.h"
#include "framework/builder/region.h"
#include "framework/builder/shape_sources.h"
#include "framework/ir/graph.h"
#include "framework/ir/program_desc.h"
#include "platform/base/function_ref.h"

namespace paddle::framework {

// A program and its graph, which grow in step, so that each op is checked as it
// is added. Adding one that is refused changes nothing.
class ProgramBuilder {
 public:
  class Transaction;

  ProgramBuilder() = default;
  explicit ProgramBuilder(ProgramDesc desc);

  const ProgramDesc& desc() const { return desc_; }
  const Graph& graph() const { return graph_; }

  void AddInput(const std::string& name, const TensorMeta& meta);
  void AddOutput(const std::string& name);
  void Declare(VarDesc var);
  void SetStopGradient(const std::string& name, bool stops);
  const Node& Append(OpDesc op);

  // Appends an op with new variables in its required output slots, and in
  // `slots`.
  const Node& AppendWithNewOutputs(OpDesc op, const Strings& slots);

  // Renames a variable that nobody has named, if it is recent.
  bool TryRename(const std::string& from, const std::string& to);

  bool Uses(const std::string& name) const;
  std::string NewName();

  // "stem_0", or the first after it that no variable has, alone or before a
  // dot.
  std::string UnusedName(const std::string& stem);

  // The variable's latest value. Throws NameError if it has none.
  ValueId Read(const std::string& name) { return graph_.Read(name, desc_); }

  // A variable that holds the value now. If its own has been overwritten, a
  // copy is inserted where it had not been yet.
  const std::string& NameOf(ValueId id);

  ValueId ShapeSource(ValueId id) { return shape_sources_.Find(graph_, id); }

  // Takes away the body's ops, and calls `append` with each, to add what stands
  // for it. Earlier ValueIds keep their names and metas, but are in no op.
  void Rebuild(platform::FunctionRef<void(OpDesc op)> append);

  // Takes away the ops that `build` appends. What it declares stays.
  Region Capture(platform::FunctionRef<void()> build);

  // Appends an op, with its body as a new block.
  void AppendWithBody(Region::Op op);

  std::optional<Program> startup;

  // What a program shares with its startup program.
  struct Family {
    int64_t random_seed = 0;
    bool is_seed_used = false;
    // Whether the names that it makes up are kept apart from other programs'.
    bool owns_names = true;
  };
  std::shared_ptr<Family> family = std::make_shared<Family>();

  // The seed, which from now on cannot change.
  int64_t UseRandomSeed();

 private:
  // Says how to undo a change, other than a new op, input or output.
  void OnRollback(std::function<void()> undo);

  ProgramDesc desc_;
  Graph graph_;
  int next_name_ = 0;
  std::map<std::string, int>
      first_unused_;  // By stem: lower numbers are taken.
  std::set<std::string, std::less<>> made_up_;  // What UnusedName has given.
  // The variables that nobody has named, and where their ops were appended.
  std::unordered_map<std::string, int> temporaries_;
  std::set<std::string> reserved_;  // For the ops that Rebuild has yet to add.
  std::map<ValueId, ValueId> copies_;  // Of overwritten values.
  ShapeSources shape_sources_;
  int open_transactions_ = 0;
  std::vector<std::function<void()>> undo_log_;
};

// Undoes what is built during its life, unless it is committed. They may nest.
class ProgramBuilder::Transaction {
 public:
  explicit Transaction(ProgramBuilder& builder);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void Commit() { is_committed_ = true; }

 private:
  void RollBack();

  ProgramBuilder& builder_;
  const ValueId num_values_;
  const size_t num_outputs_;
  const size_t log_size_;
  const int next_name_;
  bool is_committed_ = false;
};

OpDesc CopyOp(const std::string& from, const std::string& to);

}  // namespace paddle::framework

namespace paddle {

// Returns what `build` does. If that throws, the program and its startup
// program are put back as they were.
template <typename Build>
auto AllOrNothing(const Program& program, const Build& build) {
  framework::ProgramBuilder::Transaction startup(program.startup().builder());
  framework::ProgramBuilder::Transaction main(program.builder());
  const auto commit = [&] {
    startup.Commit();
    main.Commit();
  };
  if constexpr (std::is_void_v<decltype(build())>) {
    build();
    commit();
  } else {
    auto result = build();
    commit();
    return result;
  }
}

}  // namespace paddle
