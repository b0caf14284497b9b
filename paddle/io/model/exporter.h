#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "framework/ir/graph.h"
#include "paddle/io/model/saved_program.h"

namespace paddle::io {

// One of Paddlet's ops on its way to being PaddlePaddle's.
class Exportation {
 public:
  Exportation(const framework::Graph& graph, const framework::Node& node,
              int block, SavedProgram& saved, NameMaker& names);

  // Appends the op, and whatever was added round it.
  void Finish();

  // For rules.

  SavedOp op;  // With every attribute that has a default, since theirs differ.

  bool has_one_shape = false;  // Whether all its inputs do, in every run.
  const framework::OpDef& def() const { return def_; }
  const framework::TensorMeta& result() const { return result_; }
  framework::TensorMeta MetaOf(const std::string& variable) const;
  framework::TensorMeta Input(const std::string& slot) const {
    return MetaOf(op.inputs.at(slot)[0]);
  }

  template <typename T>
  std::optional<T> Take(const std::string& attr) {
    const auto entry = op.attrs.extract(attr);
    return entry ? std::optional(std::get<T>(entry.mapped())) : std::nullopt;
  }

  // Each adds ops before this one, and returns their result.
  std::string Before(const std::string& type, framework::SlotMap inputs,
                     framework::AttributeMap attrs,
                     const framework::TensorMeta& meta);
  std::string Cast(const std::string& variable, framework::DataType dtype);
  std::string Constant(const framework::Scalar& value,
                       const framework::TensorMeta& meta);

  // Makes this op the one before another, of which its result is the X.
  void Then(const std::string& type, framework::AttributeMap attrs,
            const framework::TensorMeta& between);

  std::string NewVariable(const SavedVar& var);

 private:
  void AddSideOutputs();
  void NameAttributeVariables();

  const framework::OpDef& def_;
  const int block_;
  SavedProgram& saved_;
  NameMaker& names_;
  std::map<std::string, framework::TensorMeta> metas_;  // Of what the op reads.
  framework::TensorMeta result_;
};

}  // namespace paddle::io
