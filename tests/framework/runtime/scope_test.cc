#include "framework/runtime/scope.h"

#include <memory>

#include "tests/framework/test_ops.h"
#include "tests/throws.h"

namespace paddle::framework {
namespace {

TEST(Scope, SeesItsParentsVariablesUntilItSetsItsOwn) {
  const auto parent = std::make_shared<Scope>();
  parent->Set("w", Vector({1}));
  Scope child(parent);
  EXPECT_EQ(child.FindVar("w"), parent->FindVar("w"));

  child.Set("w", Vector({2}));
  child.Set("b", Vector({3}));
  EXPECT_EQ(ValuesOf(child.Get("w")), Values({2}));
  EXPECT_EQ(ValuesOf(parent->Get("w")), Values({1}));
  EXPECT_EQ(child.Names(), Strings({"b", "w"}));
  EXPECT_EQ(parent->FindVar("b"), nullptr);
}

TEST(Scope, AVariableFollowsLaterSets) {
  Scope scope;
  const std::shared_ptr<Variable> variable = scope.Var("w");
  EXPECT_FALSE(variable->Get().defined());
  EXPECT_TRUE(scope.Names().empty());
  scope.Set("w", Vector({4}));
  EXPECT_EQ(ValuesOf(variable->Get()), Values({4}));
}

TEST(Scope, SuggestsANameForAMissingTensor) {
  Scope scope;
  scope.Set("weight", Vector({1}));
  scope.Var("weigth");
  EXPECT_THAT([&] { scope.Get("weigth"); },
              ThrowsWith<NameError>("\"weigth\"; did you mean \"weight\"?"));
}

}  // namespace
}  // namespace paddle::framework
