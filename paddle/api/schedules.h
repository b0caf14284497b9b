// Schedules for the learning rate. They go by the optimiser's count of steps,
// which is in the program's checkpoint.

#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "paddle/api/types.h"
#include "platform/base/export.h"

namespace paddle {

// From the number of steps taken so far, as a 0-D float64, to a factor on the
// rate.
using Schedule = std::function<Var(const Var& step)>;

// From 1 to `last` over so many steps, along a line or half a cosine, and
// `last` from then on.
PADDLET_API Schedule LinearDecay(int64_t steps, double last = 0);
PADDLET_API Schedule CosineDecay(int64_t steps, double last = 0);

// Times `factor` for every so many steps: smoothly, or all at once after them.
PADDLET_API Schedule ExponentialDecay(double factor, int64_t steps);
PADDLET_API Schedule StepDecay(double factor, int64_t steps);

// Times `factor` at each of those steps.
PADDLET_API Schedule MilestoneDecay(double factor,
                                    std::vector<int64_t> milestones);

// Up to 1 in so many even steps, and then `later` from its own step 0, if it is
// given.
PADDLET_API Schedule Warmup(int64_t steps, Schedule later = nullptr);

}  // namespace paddle
