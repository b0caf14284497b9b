#include "framework/runtime/plan_size.h"

#include <optional>
#include <variant>

#include "framework/runtime/workspace.h"

namespace paddle::framework {
namespace {

// A kernel and what it plans are opaque. This is typical of an elementwise one.
constexpr size_t kKernelBytes = 2048;

size_t SizeInBytes(const Attribute& attribute) {
  return std::visit(
      []<typename T>(const T& value) -> size_t {
        if constexpr (requires { typename T::value_type; }) {
          return value.capacity() * sizeof(typename T::value_type);
        } else {
          return 0;
        }
      },
      attribute);
}

size_t SizeInBytes(const Node& node) {
  size_t bytes = sizeof(Node) + node.payload_bytes;
  for (const std::optional<Attribute>& attribute : node.attrs)
    bytes += sizeof(attribute) + (attribute ? SizeInBytes(*attribute) : 0);
  for (const Node& member : node.members) bytes += SizeInBytes(member);
  return bytes;
}

}  // namespace

size_t SizeInBytes(const Plan& plan) {
  constexpr size_t kValueBytes =
      sizeof(Tensor) + 2 * sizeof(TensorMeta) + 2 * sizeof(std::string);
  size_t bytes = sizeof(Plan) + sizeof(Workspace) +
                 plan.values.size() * kValueBytes +
                 plan.steps.size() * kKernelBytes;
  for (const auto& [id, constant] : plan.graph.constants())
    bytes += static_cast<size_t>(ByteSize(constant.meta()));
  for (const Node& node : plan.graph.nodes()) bytes += SizeInBytes(node);
  for (const Plan::Step& step : plan.steps) {
    if (step.block) bytes += SizeInBytes(*step.block);
  }
  return bytes;
}

}  // namespace paddle::framework
