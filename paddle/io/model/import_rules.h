// The rules that a Translation applies, in this order.

#pragma once

#include <string>
#include <vector>

#include "paddle/io/model/translation.h"

namespace paddle::io {

// For old ops that no alias can map to one of Paddlet's.
void ApplyOldOpRules(Translation& t);

// From here on the op has Paddlet's names, and the attributes that variables
// give have been resolved.

void ApplyArrayRules(Translation& t);
// Gives the op the lengths of its inputs' sequences, and notes its outputs'.
void CarryLod(Translation& t);
// For attributes that the run computes, where the op takes no tensor for them.
void ApplyComputedAttrRules(Translation& t);
void ApplyQuantisationRules(Translation& t);
void ApplyRandomRules(Translation& t);
void ApplyRules(Translation& t);

// The sizes of `x` in the run, as a vector of int64.
inline Var SizesLike(const Var& x) {
  return x.Emit("shape", {{"Input", x}}, {{"dtype", DataType::kInt64}});
}

// Whether an attribute, on any op, only chooses or tunes a back end.
bool IsForBackEnd(const std::string& attr, const framework::Attribute& value);

// What has to be done to the whole program. These come before its ops are
// translated, and return the ops that a block must start with.
std::vector<SavedOp> StartArrays(int block, ImportContext& context);
std::vector<SavedOp> StartLod(ImportContext& context);

// And these after. The second returns whether it changed anything.
void FinishLod(SavedProgram& saved, ImportContext& context);
bool CountRandomSteps(SavedProgram& saved);

}  // namespace paddle::io
