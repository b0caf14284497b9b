#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "framework/builder/program.h"
#include "paddle/io/model/saved_program.h"
#include "platform/base/function_ref.h"
#include "platform/errors.h"

namespace paddle::io {

// What the translations of one program's ops share.
struct ImportContext {
  explicit ImportContext(const SavedProgram& saved);

  const SavedProgram& saved;
  NameMaker names;
  std::unordered_map<std::string, int> writes;  // How many ops write each.
  // Ints or Floats, for variables that one op sets to a few known numbers.
  std::unordered_map<std::string, framework::Attribute> constants;
  // What each tensor array holds, going by what is written to it.
  std::unordered_map<std::string, TensorMeta> elements;
  // For each variable that has LoD, the one with its sequences' lengths.
  std::unordered_map<std::string, std::string> lengths;
  std::unordered_map<std::string, std::string>
      own_lengths;  // Those that no other variable shares.
  bool tracks_lod = false;
};

// One saved op on its way to being Paddlet's ops. Whatever a rule leaves of it
// must be in the op's record, as an attribute or as one to ignore.
class Translation {
 public:
  Translation(SavedOp given, int block, ImportContext& context);

  // The ops that it has become.
  std::vector<SavedOp> Finish();

  // For rules.

  SavedOp op;

  bool IsBefore(int64_t release) const {
    return context_.saved.release < release;
  }

  const std::string& saved_type() const { return saved_type_; }

  ImportContext& context() const { return context_; }
  const SavedVar* Find(const std::string& variable) const {
    return context_.saved.Find(variable, block_);
  }

  // As the file declares them, which is reliable for types and ranks.
  std::optional<TensorMeta> Declared(std::string_view input_slot) const;
  std::optional<TensorMeta> DeclaredResult() const;

  // Removes an attribute, and returns it if it was there.
  template <typename T>
  std::optional<T> Take(const std::string& attr) {
    const auto entry = op.attrs.extract(attr);
    if (!entry) return std::nullopt;
    return std::get<T>(Converted(attr, entry.mapped(), framework::TypeOf(T{})));
  }

  // Removes an attribute, which is supported only with this value.
  void Expect(const std::string& attr, const framework::Attribute& value);
  void Unsupported(std::string_view what);

  // Rules add ops with the ordinary builder, in a small program of their own.
  // Its variables have the file's types and ranks, and unknown sizes.
  Program program();
  Var Input(const std::string& slot);
  Var TakeInput(const std::string& slot);  // Input, which it also removes.
  Var Declare(const std::string& variable,
              const std::optional<TensorMeta>& meta);
  void SetInput(const std::string& slot, const Var& value);

  // Computes `value` before the op, and returns its variable.
  std::string Before(const Var& value);

  // Computes `value` into a variable of the file's, before the op.
  void Define(const std::string& variable, const Var& value);

  void After(SavedOp later) { after_.push_back(std::move(later)); }

  // Makes `value` the result, in place of the op's.
  void Replace(const Var& value);

  // Passes the result, or another of the op's outputs, through `build`.
  void Then(platform::FunctionRef<Var(const Var&)> build) {
    Then(result_, build);
  }
  void Then(std::string output, platform::FunctionRef<Var(const Var&)> build);

 private:
  framework::Attribute Converted(const std::string& attr,
                                 const framework::Attribute& value,
                                 framework::AttrType type);
  void MoveBuiltOps(std::vector<SavedOp>& to);
  void ResolveVariableAttrs();
  void FitToDefinition();
  void NoteForeignTypes();
  void NoteConstant();

  const std::string saved_type_;
  const int block_;
  ImportContext& context_;
  std::string result_;  // The variable in the op's main output.
  std::vector<SavedOp> before_;
  std::vector<SavedOp> after_;
  const framework::OpDef* first_def_ =
      nullptr;  // Before any rule changes the type.

  std::optional<Program> program_;
  size_t ops_moved_ = 0;
  std::map<std::string, std::string> saved_names_;  // By name in program_.
};

}  // namespace paddle::io
