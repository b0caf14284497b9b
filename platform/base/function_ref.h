#pragma once

#include <type_traits>
#include <utility>

namespace paddle::platform {

template <typename Signature>
class FunctionRef;

// Refers to a callable without owning it, so unlike std::function it never
// allocates. The callable must outlive the reference.
template <typename Result, typename... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <typename Callable>
    requires std::is_invocable_r_v<Result, const Callable&, Args...>
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* self, Args... args) {
          return (*static_cast<const Callable*>(self))(
              std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const {
    return call_(callable_, std::forward<Args>(args)...);
  }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace paddle::platform
