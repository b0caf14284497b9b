#pragma once

#include <cstdint>
#include <string_view>

namespace paddle::framework {

// The name of a slot or attribute. A literal is hashed by the compiler, so
// `ctx.Input("X")` compares a few integers and never a string.
class Key {
 public:
  consteval Key(const char* literal) : Key(std::string_view(literal)) {}
  constexpr explicit Key(std::string_view name) : name_(name) {
    for (const char c : name) {  // FNV-1a.
      hash_ = (hash_ ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    }
  }

  constexpr std::string_view name() const { return name_; }
  constexpr uint64_t hash() const { return hash_; }

 private:
  std::string_view name_;
  uint64_t hash_ = 0xcbf29ce484222325;
};

}  // namespace paddle::framework
