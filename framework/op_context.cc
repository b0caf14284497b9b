#include "framework/op_context.h"

#include "platform/errors.h"

namespace paddle::framework {

void OpContext::ThrowMisuse(Key name, const char* problem) {
  throw NameError("the op's code asks for ", Quote(name.name()), ", which ",
                  problem);
}

}  // namespace paddle::framework
