#include "tests/operators/common/prepared_op.h"

#include "paddle/testing/scoped_settings.h"
#include "platform/cpu/isa.h"

namespace paddle::test {
namespace {

framework::PreparedProgram Prepare(const std::string& type,
                                   const std::vector<NamedTensor>& inputs,
                                   const framework::AttributeMap& attrs,
                                   Place place) {
  framework::ProgramDesc program;
  framework::OpDesc op{type, {}, {{"Out", {"out"}}}, attrs};
  for (const auto& [slot, tensor] : inputs) {
    program.AddInput(slot, tensor.meta());
    op.inputs[slot] = {slot};
  }
  program.AppendOp(op);
  program.AddOutput("out");
  return framework::Executor(place).Prepare(program);
}

}  // namespace

PreparedOp::PreparedOp(const std::string& type,
                       const std::vector<NamedTensor>& inputs,
                       const framework::AttributeMap& attrs, Place place)
    : prepared_(Prepare(type, inputs, attrs, place)) {
  for (const NamedTensor& input : inputs) inputs_.push_back(input.tensor);
}

framework::Tensor PreparedOp::Run(framework::Tensor out) const {
  prepared_.Run(inputs_, {&out, 1});
  return out;
}

void ForEachIsa(const std::function<void()>& body) {
  const ScopedSettings settings;
  for (const platform::Isa isa : platform::SupportedIsas()) {
    SCOPED_TRACE(IsaName(isa));
    platform::SetIsa(isa);
    body();
  }
}

}  // namespace paddle::test
