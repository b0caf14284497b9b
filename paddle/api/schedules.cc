#include "paddle/api/schedules.h"

#include <numbers>
#include <utility>

#include "paddle/api/ops.h"
#include "platform/errors.h"

namespace paddle {
namespace {

void RequireSteps(int64_t steps) {
  if (steps < 1) throw ValueError("steps is ", steps, "; expected 1 or more");
}

}  // namespace

Schedule LinearDecay(int64_t steps, double last) {
  RequireSteps(steps);
  return [=](const Var& step) {
    return last + (1 - last) * Maximum(1 - step / steps, 0);
  };
}

Schedule CosineDecay(int64_t steps, double last) {
  RequireSteps(steps);
  return [=](const Var& step) {
    return last + (1 - last) *
                      (1 + Cos(Minimum(step / steps, 1) * std::numbers::pi)) /
                      2;
  };
}

Schedule ExponentialDecay(double factor, int64_t steps) {
  RequireSteps(steps);
  return [=](const Var& step) { return Pow(factor, step / steps); };
}

Schedule StepDecay(double factor, int64_t steps) {
  RequireSteps(steps);
  return [=](const Var& step) { return Pow(factor, FloorDivide(step, steps)); };
}

Schedule MilestoneDecay(double factor, std::vector<int64_t> milestones) {
  return [factor, milestones = std::move(milestones)](const Var& step) {
    const Var all = Constant(step.program(),
                             Tensor::Of({std::ssize(milestones)}, milestones));
    return Pow(factor, Cast(Sum(all <= step), step.dtype()));
  };
}

Schedule Warmup(int64_t steps, Schedule later) {
  RequireSteps(steps);
  return [steps, later = std::move(later)](const Var& step) {
    const Var rising = Minimum((step + 1) / steps, 1);
    return later ? Where(step < steps, rising, later(Maximum(step - steps, 0)))
                 : rising;
  };
}

}  // namespace paddle
