#include <string>

#include "paddle/cli/command.h"
#include "paddle/cli/table.h"
#include "platform/device_context.h"

namespace paddle::cli {
namespace {

void ListDevices(const Arguments& /*arguments*/, std::ostream& out) {
  Table devices;
  for (const Place place : platform::AvailablePlaces()) {
    devices.push_back(
        {StrCat(place), platform::DeviceContext::Get(place).Describe()});
  }
  const std::string why_not = platform::WhyCudaIsUnavailable();
  if (!why_not.empty()) devices.push_back({"cuda", "unavailable: " + why_not});
  PrintTable(devices, out);
}

}  // namespace

Command DevicesCommand() {
  return {.name = "devices",
          .summary = "List the places where programs can run.",
          .run = ListDevices};
}

}  // namespace paddle::cli
