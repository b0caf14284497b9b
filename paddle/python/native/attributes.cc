#include "paddle/python/native/attributes.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <string>
#include <utility>

#include "paddle/python/native/objects.h"

namespace paddle::python {
namespace {

using framework::Attribute;
using framework::Ints;
using framework::Strings;

template <typename... Candidates>
std::optional<Attribute> CastToFirst(nb::handle object) {
  std::optional<Attribute> attribute;
  const auto attempt = [&]<typename T>(T value) {
    if (nb::try_cast(object, value)) attribute = std::move(value);
    return attribute.has_value();
  };
  (attempt(Candidates()) || ...);
  return attribute;
}

}  // namespace

AttributeMap ToAttributes(const nb::dict& given) {
  AttributeMap attrs;
  for (const auto [key, value] : given) {
    const auto name = nb::cast<std::string>(key);
    if (IsPlainNumber(value)) {
      const std::optional<Scalar> number = ToScalar(value);
      if (!number)
        throw OverflowError("the attribute ", Quote(name),
                            " does not fit in 64 bits");
      attrs[name] = *number;
    } else if (auto other =
                   CastToFirst<std::string, Ints, framework::Floats, Strings>(
                       value)) {
      attrs[name] = *std::move(other);
    } else {
      throw TypeError("the attribute ", Quote(name), " is a ",
                      nb::inst_name(value).c_str(),
                      "; expected a number, a string, a dtype or a list");
    }
  }
  return attrs;
}

}  // namespace paddle::python
