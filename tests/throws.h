#pragma once

#include <gmock/gmock.h>

#include "platform/errors.h"

namespace paddle {

// Matches a callable that throws E with each of `parts` in its message:
//
//   EXPECT_THAT([&] { Load(path); }, ThrowsWith<IoError>("x.npy", "short"));
template <typename E, typename... Parts>
auto ThrowsWith(const Parts&... parts) {
  return ::testing::ThrowsMessage<E>(
      ::testing::AllOf(::testing::_, ::testing::HasSubstr(parts)...));
}

}  // namespace paddle
