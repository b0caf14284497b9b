#include "paddle/testing/gpu_share.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <utility>

#include "platform/base/parse_number.h"
#include "platform/device_context.h"
#include "platform/errors.h"

namespace paddle::test {
namespace {

bool IsGpusTurn() {
  constexpr int kAlwaysRun = 24;
  static const char* const setting = std::getenv("PADDLET_TEST_GPU_ONE_IN");
  static const int one_in =
      setting ? platform::ParseNumber<int>(setting).value_or(0) : 1;
  if (one_in < 1)
    throw ValueError("PADDLET_TEST_GPU_ONE_IN is ", Quote(setting),
                     "; expected 1 or more");
  static thread_local const ::testing::TestInfo* test = nullptr;
  static thread_local int cases = 0;
  static thread_local std::mt19937 random;
  const auto* current = ::testing::UnitTest::GetInstance()->current_test_info();
  if (std::exchange(test, current) != current) {
    cases = 0;
    random.seed();
  }
  return ++cases <= kAlwaysRun || random() % one_in == 0;
}

}  // namespace

std::vector<Place> PlacesForNextCase() {
  static const char* const only = std::getenv("PADDLET_TEST_PLACE");
  std::vector<Place> places = only ? std::vector{platform::ParsePlace(only)}
                                   : platform::AvailablePlaces();
  if (!places.back().is_cpu() && !IsGpusTurn())
    std::erase_if(places, [](Place place) { return !place.is_cpu(); });
  return places;
}

}  // namespace paddle::test
