#include "framework/op/op_registry.h"

#include <string>

#include "framework/op/op_kernel.h"
#include "tests/throws.h"

namespace paddle::framework {
namespace {

using platform::CPUDeviceContext;

template <typename T>
class IdleKernel : public OpKernel<CPUDeviceContext, T> {
 public:
  void Compute(const ExecutionContext& /*ctx*/) const override {}
};

void InferNothing(InferContext& /*ctx*/) {}

OpDef WithoutKernel(const std::string& type) {
  return OpDef(type, "")
      .Output("Out")
      .InferType(InferNothing)
      .InferShape(InferNothing);
}

OpDef Complete(const std::string& type) {
  return WithoutKernel(type).Kernel<IdleKernel<float>>();
}

TEST(OpRegistry, ListsItsOpsInOrderAndSuggestsTheNearest) {
  OpRegistry registry;
  registry.Add(Complete("tile"));
  registry.Add(Complete("range"));
  EXPECT_EQ(registry.All(),
            std::vector({&registry.Get("range"), &registry.Get("tile")}));
  EXPECT_THAT([&] { registry.Get("rnage"); },
              ThrowsWith<NameError>("\"rnage\"; did you mean \"range\"?"));
}

TEST(OpRegistry, KeepsTheFirstOpOfAType) {
  OpRegistry registry;
  registry.Add(Complete("tile"));
  EXPECT_THAT([&] { registry.Add(Complete("tile").Input("X")); },
              ThrowsWith<ValueError>("\"tile\" is registered twice"));
  EXPECT_TRUE(registry.Get("tile").inputs().empty());
}

TEST(OpRegistry, SaysWhatADefinitionLacks) {
  const std::pair<OpDef, const char*> cases[] = {
      {OpDef("op", ""), "output"},
      {OpDef("op", "").Output("Out", Arity::kOptional), "output"},
      {Complete("op").InferType(nullptr), "InferType"},
      {Complete("op").InferShape(nullptr), "InferShape"},
      {WithoutKernel("op"), "kernel"},
  };
  for (const auto& incomplete : cases) {
    EXPECT_THAT([&] { OpRegistry().Add(incomplete.first); },
                ThrowsWith<ValueError>(incomplete.second));
  }
}

TEST(OpDef, RefusesToDefineAnythingTwice) {
  EXPECT_THROW(Complete("op").Output("Out"), ValueError);
  EXPECT_THROW(Complete("op").Attr<bool>("a", "").Attr<double>("a", ""),
               ValueError);
  EXPECT_THROW(Complete("op").Kernel<IdleKernel<float>>(), ValueError);
  EXPECT_THROW(Complete("op").Kernel<IdleKernel<void>>(), ValueError);
}

TEST(OpDef, FindsAKernelOrSaysWhichThereAre) {
  const OpDef op = Complete("op").Kernel<IdleKernel<int8_t>>();
  EXPECT_EQ(&op.FindKernel(DeviceType::kCPU, DataType::kInt8),
            &op.kernels()[1]);
  EXPECT_THAT([&] { op.FindKernel(DeviceType::kCPU, DataType::kBool); },
              ThrowsWith<TypeError>("for bool", "float32, int8"));
  EXPECT_THAT([&] { op.FindKernel(DeviceType::kCUDA, DataType::kInt8); },
              ThrowsWith<DeviceError>("no cuda kernel", "runs on cpu"));
  const OpDef any = WithoutKernel("op").Kernel<IdleKernel<void>>();
  EXPECT_EQ(&any.FindKernel(DeviceType::kCPU, DataType::kBool),
            any.kernels().data());
}

TEST(OpDef, GivesItsTraitOnlyAsItsOwnType) {
  const OpDef op = Complete("op").Trait(7);
  EXPECT_THAT(op.trait<int>(), testing::Pointee(7));
  EXPECT_EQ(op.trait<double>(), nullptr);
}

TEST(OpContext, RefusesWhatTheOpLacksOrWasNotGiven) {
  const OpDef op = Complete("op")
                       .Input("Bias", Arity::kOptional)
                       .Attr<int64_t>("axis", "")
                       .OptionalAttr<double>("limit", "");
  const Node node = {.def = &op,
                     .inputs = {{}, {0, 0}},
                     .outputs = {{0}, {0, 1}},
                     .attrs = {Attribute(3), std::nullopt}};
  TensorMeta out;
  const InferContext ctx(node, &out);
  EXPECT_EQ(ctx.Attr<int64_t>("axis"), 3);
  EXPECT_EQ(ctx.OptionalAttr<double>("limit"), nullptr);
  EXPECT_FALSE(ctx.HasInput("Bias"));
  EXPECT_THAT([&] { ctx.Attr<double>("axis"); },
              ThrowsWith<NameError>("\"axis\"", "another type"));
  EXPECT_THROW(ctx.Attr<double>("limit"), NameError);
  EXPECT_THROW(ctx.Input("Bias"), NameError);
  EXPECT_THROW(ctx.Input("Out"), NameError);
  EXPECT_THROW(ctx.Output("Out", 1), NameError);
}

}  // namespace
}  // namespace paddle::framework
