#include "paddle/io/model/dataflow.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "platform/base/text_internal.h"
#include "platform/errors.h"

namespace paddle::io {
namespace {

using framework::DataType;
using framework::Strings;
using Names = std::set<std::string>;

Names NamesIn(const framework::SlotMap& slots) {
  Names names;
  for (const auto& [slot, variables] : slots)
    names.insert(variables.begin(), variables.end());
  return names;
}

Names Common(const Names& few, const Names& many) {
  Names common;
  for (const std::string& name : few) {
    if (many.contains(name)) common.insert(name);
  }
  return common;
}

bool IsLoop(const SavedOp& op) { return op.type == "while"; }

// Three passes, each of which visits an op once, however deep the loops are.
// A block may not run, so its writes never hide an earlier value.
class Dataflow {
 public:
  explicit Dataflow(SavedProgram& program)
      : program_(program), uses_(program.blocks.size()) {}

  void Settle() {
    Survey(0, 1);
    Names needed(program_.outputs.begin(), program_.outputs.end());
    needed.insert(program_.kept.begin(), program_.kept.end());
    Names defined(program_.inputs.begin(), program_.inputs.end());
    for (const auto& [name, var] : program_.blocks[0].vars) {
      if (!var.persistable) continue;
      defined.insert(name);
      if (uses_[0].writes.contains(name)) needed.insert(name);
    }
    Prune(0, std::move(needed));
    ListOperands(0, std::move(defined));
  }

 private:
  struct Uses {
    bool is_run = false;
    Names reads;   // Of values from before the block.
    Names writes;  // That can be seen outside it.
    Names needed_after;
  };

  void Survey(int block, int depth) {
    Uses& uses = uses_[block];
    Names certain;
    for (SavedOp& op : program_.blocks[block].ops) {
      const std::optional<int> inner = BlockOf(op);
      if (inner) SurveyInner(op, block, *inner, depth + 1);
      for (const Names& read :
           {NamesIn(op.inputs), inner ? uses_[*inner].reads : Names()}) {
        for (const std::string& name : read) {
          if (!certain.contains(name)) uses.reads.insert(name);
        }
      }
      uses.writes.merge(inner ? Names(uses_[*inner].writes)
                              : NamesIn(op.outputs));
      if (!inner) certain.merge(NamesIn(op.outputs));
    }
  }

  void SurveyInner(SavedOp& op, int block, int inner, int depth) {
    if (inner <= block || inner >= std::ssize(uses_) ||
        program_.blocks[inner].parent != block ||
        std::exchange(uses_[inner].is_run, true))
      throw ValueError("an op of block ", block, " cannot run block ", inner,
                       "; the file is corrupt");
    if (depth > framework::kMaxNesting)
      throw ValueError("blocks can nest at most ", framework::kMaxNesting,
                       " deep");
    op.inputs.erase(IsLoop(op) ? "X" : "Input");
    Survey(inner, depth);
    const Names listed = NamesIn(op.outputs);
    const Names conditions = NamesIn(op.inputs);
    std::erase_if(uses_[inner].writes, [&](const std::string& name) {
      return program_.blocks[inner].vars.contains(name) &&
             !listed.contains(name) && !conditions.contains(name) &&
             !uses_[inner].reads.contains(name);
    });
  }

  // Returns the variables whose earlier values the block needs.
  Names Prune(int block, Names needed) {
    std::vector<SavedOp>& ops = program_.blocks[block].ops;
    std::vector<SavedOp> kept;
    for (size_t i = ops.size(); i-- > 0;) {
      SavedOp& op = ops[i];
      if (!(BlockOf(op) ? KeepBlock(op, needed) : Keep(op, needed))) continue;
      needed.merge(NamesIn(op.inputs));
      kept.push_back(std::move(op));
    }
    ops.assign(std::move_iterator(kept.rbegin()),
               std::move_iterator(kept.rend()));
    return needed;
  }

  static bool Keep(SavedOp& op, Names& needed) {
    bool is_needed = false;
    for (const std::string& name : NamesIn(op.outputs))
      is_needed |= needed.erase(name) > 0;
    const Names inputs = NamesIn(op.inputs);
    for (const auto& [slot, names] : op.side_outputs) {
      // Batch norm's running statistics are outputs under their own names.
      if (names.empty() || inputs.contains(names[0]) ||
          !needed.contains(names[0]))
        continue;
      op.unsupported.push_back(
          StrCat(platform::Escape(op.type), " with the output ", slot));
      is_needed = true;
    }
    return is_needed;
  }

  bool KeepBlock(SavedOp& op, Names& needed) {
    const int inner = BlockOf(op).value();
    Uses& uses = uses_[inner];
    uses.needed_after = Common(uses.writes, needed);
    if (uses.needed_after.empty()) return false;
    Names left = uses.needed_after;
    if (IsLoop(op)) {
      left.merge(Common(uses.writes, uses.reads));
      left.merge(Common(NamesIn(op.inputs), uses.writes));
    }
    uses.reads = Prune(inner, left);
    needed.insert(uses.reads.begin(), uses.reads.end());
    return true;
  }

  // Returns the variables that the block writes.
  Names ListOperands(int block, Names defined) {
    Names written;
    for (SavedOp& op : program_.blocks[block].ops) {
      if (const std::optional<int> inner = BlockOf(op)) {
        const Uses& uses = uses_[*inner];
        if (IsLoop(op))
          TypePlaceholders(Common(uses.reads, uses.writes), block);
        Names seen = Common(uses.reads, defined);
        seen.merge(Common(uses.needed_after, defined));
        Names visible = NamesIn(op.inputs);
        visible.insert(seen.begin(), seen.end());
        Names left = Common(ListOperands(*inner, visible), visible);
        left.insert(uses.needed_after.begin(), uses.needed_after.end());
        op.inputs[IsLoop(op) ? "X" : "Input"] =
            Strings(seen.begin(), seen.end());
        op.outputs["Out"] = Strings(left.begin(), left.end());
      }
      if (op.type == "assign_value") {
        for (const std::string& name : NamesIn(op.outputs))
          literals_[name] = &op;
      }
      defined.merge(NamesIn(op.outputs));
      written.merge(NamesIn(op.outputs));
    }
    return written;
  }

  // A variable that has no value before a loop enters it as a float32 literal,
  // whatever its own type. A loop that carries it needs one type throughout.
  void TypePlaceholders(const Names& carried, int block) {
    for (const std::string& name : carried) {
      const auto literal = literals_.extract(name);
      const SavedVar* var = program_.Find(name, block);
      if (!literal || var == nullptr || var->meta.dtype == DataType::kFloat32 ||
          literal.mapped()->attrs.contains("dtype"))
        continue;
      literal.mapped()->type = "fill_constant";
      literal.mapped()->attrs = {
          {"dtype", var->meta.dtype},
          {"shape", framework::Ints(var->meta.dims.rank(), 1)}};
    }
  }

  SavedProgram& program_;
  std::vector<Uses> uses_;  // By block.
  std::map<std::string, SavedOp*> literals_;
};

}  // namespace

void SettleDataflow(SavedProgram& program) { Dataflow(program).Settle(); }

}  // namespace paddle::io
