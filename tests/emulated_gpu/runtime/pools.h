#pragma once

namespace paddle::emulator {

// What the driver does whenever the host waits for a stream or an event.
void TrimPoolsToThresholds();

}  // namespace paddle::emulator
