#include "paddle/testing/mismatch.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <ios>
#include <string>
#include <vector>

#include "platform/base/text.h"

namespace paddle::test {
namespace {

using framework::DataType;
using framework::Dims;
using framework::Tensor;

constexpr int64_t kMostShown = 5;

uint64_t BitsAt(const Tensor& dense, int64_t index) {
  const auto load = [&]<typename Word>(Word word) -> uint64_t {
    std::memcpy(&word, dense.raw_data() + index * sizeof(Word), sizeof(Word));
    return word;
  };
  const int64_t size = SizeOf(dense.dtype());
  if (size == 1) return load(uint8_t{});
  if (size == 2) return load(uint16_t{});
  return size == 4 ? load(uint32_t{}) : load(uint64_t{});
}

uint64_t InfinityBits(DataType dtype) {
  if (dtype == DataType::kFloat16) return 0x7c00;
  if (dtype == DataType::kBFloat16) return 0x7f80;
  return dtype == DataType::kFloat32 ? 0x7f800000 : 0x7ff0000000000000;
}

// Floats of one sign are in the order of their bits, with the NaNs last.
bool ElementsMatch(uint64_t a, uint64_t b, DataType dtype, uint64_t max_ulps) {
  if (a == b) return true;
  if (!IsFloat(dtype)) return false;
  const uint64_t sign = uint64_t{1} << (8 * SizeOf(dtype) - 1);
  const uint64_t low = std::min(a & ~sign, b & ~sign);
  const uint64_t high = std::max(a & ~sign, b & ~sign);
  if (high >= InfinityBits(dtype)) return low > InfinityBits(dtype);
  return (a & sign) == (b & sign) && high - low <= max_ulps;
}

Dims Coordinates(int64_t index, const Dims& dims) {
  Dims coordinates = dims;
  for (int axis = dims.rank() - 1; axis >= 0; --axis) {
    coordinates[axis] = index % dims[axis];
    index /= dims[axis];
  }
  return coordinates;
}

std::string DescribeElement(const Tensor& dense, int64_t index) {
  return StrCat(dense.At(index), " (0x", std::hex, BitsAt(dense, index), ")");
}

std::string DescribeMismatch(const Tensor& actual, const Tensor& expected,
                             int64_t index,
                             const std::vector<NamedTensor>& sources) {
  const Dims& dims = expected.dims();
  std::string text = StrCat("\n  at ", Coordinates(index, dims), ": got ",
                            DescribeElement(actual, index), "; expected ",
                            DescribeElement(expected, index));
  for (const auto& [name, tensor] : sources) {
    if (!MayBroadcastTo(tensor.dims(), dims)) continue;
    text += StrCat("; ", name, " = ", tensor.BroadcastTo(dims).At(index));
  }
  return text;
}

}  // namespace

Mismatch Compare(const Tensor& actual, const Tensor& expected, int max_ulps,
                 const std::vector<NamedTensor>& sources, double max_error) {
  if (actual.meta() != expected.meta()) {
    return StrCat("got ", actual.meta(), "; expected ", expected.meta());
  }
  const Tensor got = actual.To(CPUPlace()).Contiguous();
  const Tensor wanted = expected.To(CPUPlace()).Contiguous();
  if (got.numel() == 0 || std::memcmp(got.raw_data(), wanted.raw_data(),
                                      ByteSize(got.meta())) == 0) {
    return std::nullopt;
  }
  const auto is_near = [&](int64_t i) {
    return max_error > 0 && IsFloat(got.dtype()) &&
           std::abs(got.At(i).To<double>() - wanted.At(i).To<double>()) <=
               max_error;
  };
  int64_t wrong = 0;
  std::string shown;
  for (int64_t i = 0; i < got.numel(); ++i) {
    if (!ElementsMatch(BitsAt(got, i), BitsAt(wanted, i), got.dtype(),
                       max_ulps) &&
        !is_near(i) && ++wrong <= kMostShown) {
      shown += DescribeMismatch(got, wanted, i, sources);
    }
  }
  if (wrong == 0) return std::nullopt;
  return StrCat(
      wrong, " of ", got.numel(), " elements differ",
      (max_ulps > 0 ? StrCat(" by more than ", max_ulps, " ULP") : ""), shown);
}

}  // namespace paddle::test
