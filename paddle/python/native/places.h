// Devices, as Python meets them.

#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "paddle/api/types.h"
#include "platform/errors.h"

namespace paddle::python {

// Finds the one device that a call's arrays are on.
class CommonPlace {
 public:
  explicit CommonPlace(std::optional<Place> asked = {}) : place_(asked) {}

  // A 0-D tensor on the CPU may be read anywhere, as a number may.
  void AddInput(const Tensor& input) {
    if (input.rank() > 0 || !input.place().is_cpu()) Add(input);
  }

  // Throws ValueError if the tensor is elsewhere than those before it.
  void Add(const Tensor& tensor) {
    if (place_ && *place_ != tensor.place()) ThrowElsewhere(tensor);
    place_ = tensor.place();
  }

  Place get() const { return place_.value_or(CPUPlace()); }

 private:
  [[noreturn]] void ThrowElsewhere(const Tensor& tensor) const;

  std::optional<Place> place_;
};

// Keeps another library's memory on a GPU until our work on it is done.
std::shared_ptr<const void> Borrowing(Place place,
                                      std::shared_ptr<const void> owner);

// Lends a tensor to a library that works on `stream`, in DLPack's numbering.
// The memory is not reused until the result is gone and that work is done.
nanobind::capsule Lending(const Tensor& tensor, intptr_t stream);

}  // namespace paddle::python

// A place crosses as its name.
template <>
struct nanobind::detail::type_caster<paddle::Place> {
  NB_TYPE_CASTER(paddle::Place, const_name("str"))

  bool from_python(handle source, uint32_t /*flags*/,
                   cleanup_list* /*cleanup*/) noexcept {
    std::string name;
    if (!try_cast(source, name)) return false;
    try {
      value = paddle::platform::ParsePlace(name);
      return true;
    } catch (const paddle::Error&) {
      return false;
    }
  }

  static handle from_cpp(paddle::Place place, rv_policy policy,
                         cleanup_list* cleanup) noexcept {
    return make_caster<std::string>::from_cpp(
        place.is_cpu() ? "cpu" : "cuda:" + std::to_string(place.index), policy,
        cleanup);
  }
};
