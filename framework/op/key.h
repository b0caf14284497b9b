#pragma once

#include <cstdint>
#include <string_view>

#include "platform/base/fingerprint.h"

namespace paddle::framework {

// The name of a slot or attribute. A literal is hashed by the compiler, so
// `ctx.Input("X")` compares a few integers and never a string.
class Key {
 public:
  consteval Key(const char* literal) : Key(std::string_view(literal)) {}
  constexpr explicit Key(std::string_view name)
      : name_(name), hash_(platform::Fingerprint(name)) {}

  constexpr std::string_view name() const { return name_; }
  constexpr uint64_t hash() const { return hash_; }

 private:
  std::string_view name_;
  uint64_t hash_;
};

}  // namespace paddle::framework
