#include "paddle/api/eager.h"

#include "paddle/api/computation.h"

namespace paddle {
namespace {

Place PlaceOf(const std::vector<Tensor>& inputs) {
  for (const Tensor& input : inputs) {
    if (!input.place().is_cpu()) return input.place();
  }
  return CPUPlace();
}

std::vector<std::vector<Tensor>> RunNow(const Computation& computation,
                                        const std::vector<Tensor>& inputs,
                                        std::optional<Place> place) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].defined()) {
      throw ValueError("the input ", Quote(computation.InputName(i)),
                       " is an undefined tensor");
    }
  }
  const EagerPlan plan(computation, inputs, {},
                       place.value_or(PlaceOf(inputs)));
  std::vector<Tensor> outputs(plan.num_outputs());
  plan.Run(inputs, outputs);
  std::vector<std::vector<Tensor>> results(computation.num_results());
  for (size_t i = 0; i < outputs.size(); ++i)
    results[plan.ResultOf(i)].push_back(std::move(outputs[i]));
  return results;
}

std::vector<std::vector<Tensor>> RunOpNow(
    const std::string& type, const TensorSlots& inputs,
    const AttributeMap& attrs, std::optional<framework::Strings> output_slots,
    std::optional<Place> place) {
  framework::Strings slots;
  std::vector<Tensor> tensors;
  for (const auto& [slot, tensor] : inputs) {
    slots.push_back(slot);
    tensors.push_back(tensor);
  }
  return RunNow(
      SingleOp(type, std::move(slots), attrs, std::move(output_slots)), tensors,
      place);
}

}  // namespace

Tensor RunOp(const std::string& type, const TensorSlots& inputs,
             const AttributeMap& attrs, std::optional<Place> place) {
  return RunOpNow(type, inputs, attrs, std::nullopt, place)[0][0];
}

std::vector<std::vector<Tensor>> RunOp(
    const std::string& type, const TensorSlots& inputs,
    const AttributeMap& attrs, const std::vector<std::string>& output_slots,
    std::optional<Place> place) {
  return RunOpNow(type, inputs, attrs, output_slots, place);
}

class EagerFunction::Impl : public Computation {
 public:
  explicit Impl(Body body) : body_(std::move(body)) {}
  ~Impl() override { framework::PlanCache::Global().Forget(this); }

  PlanKey Key() const override { return PlanKey(this); }
  Results Build(Program& /*program*/,
                const std::vector<Var>& inputs) const override {
    return {body_(inputs)};
  }

 private:
  Body body_;
};

EagerFunction::EagerFunction(Body body) {
  if (!body) throw ValueError("the function is empty");
  impl_ = std::make_shared<Impl>(std::move(body));
}

std::vector<Tensor> EagerFunction::operator()(
    const std::vector<Tensor>& inputs, std::optional<Place> place) const {
  return std::move(RunNow(*impl_, inputs, place)[0]);
}

}  // namespace paddle
