#include "platform/for_range.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "platform/memory.h"

namespace paddle::platform {
namespace {

// Counts the visits to each index from `first` on.
struct CountVisits {
  HOSTDEVICE void operator()(int64_t i) const {
    if (i >= first) ++visits[i - first];
  }

  int64_t first;
  int* visits;
};

// Runs over [0, limit), and checks [first, limit) and a margin beyond it.
template <typename Context>
void ExpectVisitedOnce(Place place, int64_t first, int64_t limit) {
  constexpr int64_t kMargin = 512;
  std::vector<int> visits(limit - first + kMargin);
  const size_t bytes = visits.size() * sizeof(int);
  const std::shared_ptr<Allocation> memory = Allocate(place, bytes);
  CopyBytes(place, memory->data(), CPUPlace(), visits.data(), bytes);

  const auto& device = static_cast<const Context&>(DeviceContext::Get(place));
  const ForRange<Context> for_range(device, limit);
  for_range(CountVisits{first, static_cast<int*>(memory->data())});

  CopyBytes(CPUPlace(), visits.data(), place, memory->data(), bytes);
  const auto margin = visits.end() - kMargin;
  EXPECT_EQ(std::count(visits.begin(), margin, 1), limit - first);
  EXPECT_EQ(std::count(margin, visits.end(), 0), kMargin);
}

template <typename Context>
void ExpectEverySizeVisitedOnce(Place place) {
  for (const int64_t limit : {0, 1, 255, 256, 257, 1'000'003}) {
    ExpectVisitedOnce<Context>(place, 0, limit);
  }
}

TEST(ForRange, VisitsEachIndexOnceOnTheCpu) {
  ExpectEverySizeVisitedOnce<CPUDeviceContext>(CPUPlace());
}

#ifdef __CUDACC__

TEST(ForRange, VisitsEachIndexOnceOnCuda) {
  if (!WhyCudaIsUnavailable().empty()) GTEST_SKIP() << WhyCudaIsUnavailable();
  ExpectEverySizeVisitedOnce<CUDADeviceContext>(CUDAPlace());
}

TEST(ForRange, ReachesPast2To32OnCuda) {
  if (!WhyCudaIsUnavailable().empty()) GTEST_SKIP() << WhyCudaIsUnavailable();
  constexpr int64_t kPast32Bits = int64_t{1} << 32;
  ExpectVisitedOnce<CUDADeviceContext>(CUDAPlace(), kPast32Bits - 1000,
                                       kPast32Bits + 1000);
}

#endif  // __CUDACC__

}  // namespace
}  // namespace paddle::platform
