#include "framework/tensor/data_type.h"

#include <algorithm>
#include <ostream>

#include "platform/errors.h"

namespace paddle::framework {
namespace {

constexpr std::array kNames = {
#define PADDLET_NAME(dtype, Type, name) name,
    PADDLET_FOR_EACH_DATA_TYPE(PADDLET_NAME)
#undef PADDLET_NAME
};

}  // namespace

std::string_view DataTypeName(DataType dtype) {
  return kNames[static_cast<size_t>(dtype)];
}

DataType ParseDataType(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) {
    throw TypeError("unknown dtype ", Quote(name),
                    Suggest(name, {kNames.begin(), kNames.end()}));
  }
  return static_cast<DataType>(found - kNames.begin());
}

std::ostream& operator<<(std::ostream& out, DataType dtype) {
  return out << DataTypeName(dtype);
}

}  // namespace paddle::framework
