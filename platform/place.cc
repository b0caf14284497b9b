#include "platform/place.h"

#include <ostream>

#include "platform/base/parse_number.h"
#include "platform/errors.h"

namespace paddle::platform {

Place ParsePlace(std::string_view text) {
  if (text == "cpu") return CPUPlace();
  if (text == "cuda") return CUDAPlace();
  constexpr std::string_view kPrefix = "cuda:";
  if (text.starts_with(kPrefix)) {
    const auto index = ParseNumber<int>(text.substr(kPrefix.size()));
    if (index && *index >= 0) return CUDAPlace(*index);
  }
  throw ValueError("unknown place ", Quote(text), "; expected cpu or cuda:N");
}

std::ostream& operator<<(std::ostream& out, DeviceType type) {
  return out << (type == DeviceType::kCPU ? "cpu" : "cuda");
}

std::ostream& operator<<(std::ostream& out, Place place) {
  out << place.type;
  return place.is_cpu() ? out : out << ':' << place.index;
}

}  // namespace paddle::platform
