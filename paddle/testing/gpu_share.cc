#include "paddle/testing/gpu_share.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <string_view>
#include <utility>

#include "platform/base/parse_number.h"
#include "platform/device_context.h"
#include "platform/errors.h"

namespace paddle::test {
namespace {

bool IsGpusTurn() {
  static const char* const setting = std::getenv("PADDLET_TEST_GPU_ONE_IN");
  static const int one_in =
      setting ? platform::ParseNumber<int>(setting).value_or(0) : 1;
  if (one_in < 1)
    throw ValueError("PADDLET_TEST_GPU_ONE_IN is ", Quote(setting),
                     "; expected 1 or more");
  static thread_local const ::testing::TestInfo* test = nullptr;
  static thread_local std::mt19937 random;
  const auto* current = ::testing::UnitTest::GetInstance()->current_test_info();
  if (std::exchange(test, current) == current) return random() % one_in == 0;
  random.seed(std::hash<std::string_view>()(current->name()));
  return true;
}

}  // namespace

std::vector<Place> PlacesForNextCase(bool compiles_kernels) {
  static const char* const only = std::getenv("PADDLET_TEST_PLACE");
  std::vector<Place> places = only ? std::vector{platform::ParsePlace(only)}
                                   : platform::AvailablePlaces();
  if (compiles_kernels && !places.back().is_cpu() && !IsGpusTurn())
    std::erase_if(places, [](Place place) { return !place.is_cpu(); });
  return places;
}

}  // namespace paddle::test
