#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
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
  void SetInput(const std::string& slot, const Var& value);

  // Makes `value` the result, in place of the op's.
  void Replace(const Var& value);

  // Passes the result through `build`.
  void Then(platform::FunctionRef<Var(const Var&)> build);

 private:
  framework::Attribute Converted(const std::string& attr,
                                 const framework::Attribute& value,
                                 framework::AttrType type);
  Var Declare(const std::string& variable,
              const std::optional<TensorMeta>& meta);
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

// Defined in import_rules.cc. The first is for old ops that no alias can map to
// one of Paddlet's. The second is called once the op has Paddlet's names, and
// the attributes that variables give have been resolved.
void ApplyOldOpRules(Translation& translation);
void ApplyRules(Translation& translation);

// Whether an attribute, on any op, only chooses or tunes a back end.
bool IsForBackEnd(const std::string& attr, const framework::Attribute& value);

}  // namespace paddle::io
