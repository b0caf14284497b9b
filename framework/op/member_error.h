#pragma once

#include <exception>

#include "framework/op/op_context.h"

namespace paddle::framework {

// What the kernel of a node with members throws, so that the message can name
// the member at fault as if nothing had been joined.
struct MemberError {
  const Node* member;
  std::exception_ptr error;
};

}  // namespace paddle::framework
