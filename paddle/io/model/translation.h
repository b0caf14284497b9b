#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "paddle/io/model/saved_program.h"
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
// must be in the registry's definition, or be known to change nothing.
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

  // As the file declares them, which is reliable for types and ranks.
  std::optional<framework::TensorMeta> Declared(
      std::string_view input_slot) const;
  std::optional<framework::TensorMeta> DeclaredResult() const;

  // Removes an attribute, and returns it if it was there.
  template <typename T>
  std::optional<T> Take(const std::string& attr) {
    const auto entry = op.attrs.extract(attr);
    if (!entry) return std::nullopt;
    return std::get<T>(Converted(attr, entry.mapped(), framework::TypeOf(T{})));
  }

  // Removes an attribute, which Paddlet lacks unless it has this value.
  void Expect(const std::string& attr, const framework::Attribute& value);
  void Lack(std::string_view what);

  // Each does nothing if there is none of that name.
  void RenameAttr(const std::string& from, const std::string& to);
  void RenameInput(const std::string& from, const std::string& to);
  void CastInput(const std::string& slot, framework::DataType dtype);

  // Adds an op before this one, and returns its result.
  framework::Strings Before(const std::string& type, framework::SlotMap inputs,
                            framework::AttributeMap attrs = {});

  // Adds an op that takes this one's result as X, and gives it instead.
  void After(const std::string& type, framework::AttributeMap attrs = {});

 private:
  framework::Attribute Converted(const std::string& attr,
                                 const framework::Attribute& value,
                                 framework::AttrType type);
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
};

// Defined in import_rules.cc. The first changes only spellings. The second is
// called once the attributes that variables give have been resolved.
void Respell(Translation& translation);
void ApplyRules(Translation& translation);

// Whether an attribute that Paddlet's op does not have changes nothing.
bool IsInert(const std::string& attr, const framework::Attribute& value);

}  // namespace paddle::io
