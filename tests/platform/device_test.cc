#include <string>

#include "platform/cpu/isa.h"
#include "platform/device_context.h"
#include "platform/memory.h"
#include "platform/place.h"
#include "tests/throws.h"

namespace paddle::platform {
namespace {

TEST(Place, ReadsWhatItWrites) {
  EXPECT_EQ(StrCat(CPUPlace(), " ", CUDAPlace(3)), "cpu cuda:3");
  EXPECT_EQ(ParsePlace("cpu"), CPUPlace());
  EXPECT_EQ(ParsePlace("cuda"), CUDAPlace(0));
  EXPECT_EQ(ParsePlace("cuda:3"), CUDAPlace(3));
}

TEST(Place, RefusesOtherText) {
  for (const char* text : {"", "gpu", "cpu:0", "cuda:", "cuda:-1", "cuda:1x",
                           "cuda:99999999999"}) {
    EXPECT_THAT([&] { ParsePlace(text); },
                ThrowsWith<ValueError>(Quote(text), "cpu or cuda:N"));
  }
}

TEST(DeviceContext, TheCpuComesFirstAndDescribesItself) {
  ASSERT_EQ(AvailablePlaces().at(0), CPUPlace());
  const DeviceContext& cpu = DeviceContext::Get(CPUPlace());
  EXPECT_EQ(cpu.GetPlace(), CPUPlace());
  EXPECT_THAT(cpu.Describe(), testing::HasSubstr(StrCat(IsaName(ActiveIsa()))));
}

TEST(DeviceContext, AMissingGpuIsRefusedWithTheReason) {
  const int gpus = static_cast<int>(AvailablePlaces().size()) - 1;
  EXPECT_EQ(WhyCudaIsUnavailable().empty(), gpus > 0);
  const Place missing = CUDAPlace(gpus);
  const auto is_refused = ThrowsWith<DeviceError>(
      StrCat("cannot use ", missing),
      gpus > 0 ? "the last device is" : WhyCudaIsUnavailable());
  EXPECT_THAT([&] { DeviceContext::Get(missing); }, is_refused);
  EXPECT_THAT([&] { Allocate(missing, 8); }, is_refused);
}

}  // namespace
}  // namespace paddle::platform
