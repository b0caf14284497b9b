#include "framework/op_context.h"

#include "framework/deferred_errors.h"
#include "platform/errors.h"

namespace paddle::framework {

void OpContext::ThrowMisuse(Key name, const char* problem) {
  throw NameError("the op's code asks for ", Quote(name.name()), ", which ",
                  problem);
}

int32_t* ExecutionContext::ErrorFlag(MakeError make_error,
                                     const Node* member) const {
  return errors_.Flag(member != nullptr ? *member : node(), make_error);
}

}  // namespace paddle::framework
