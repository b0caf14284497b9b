// Runs programs with and without the passes, and shows what these left.

#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "framework/passes/pass.h"
#include "framework/runtime/plan.h"
#include "paddle/paddlet.h"
#include "paddle/testing/scoped_settings.h"
#include "paddle/testing/tensor_match.h"
#include "platform/cpu/isa.h"
#include "tests/operators/common/samples.h"
#include "tests/throws.h"

namespace paddle::test {

using framework::Strings;
using ::testing::ElementsAre;

inline PreparedProgram PrepareWithout(const Strings& passes,
                                      const ProgramDesc& program) {
  Executor executor;
  executor.SkipPasses(passes);
  return executor.Prepare(program);
}

// Each op's type, or for a fused one, its members' types joined by "+".
inline Strings OpsOf(const framework::Plan& plan) {
  Strings ops;
  for (const framework::Node& node : plan.graph.nodes()) {
    Strings members;
    for (const framework::Node& member : node.members)
      members.push_back(member.def->type());
    ops.push_back(members.empty() ? node.def->type() : Join(members, "+"));
  }
  return ops;
}

inline Strings OpsLeft(const ProgramDesc& program,
                       const Strings& skipped = {}) {
  framework::RequirePassNames(skipped);
  Scope scope;
  return OpsOf({program, program.outputs(), CPUPlace(), scope, skipped});
}

inline void ExpectSameBits(const std::vector<Tensor>& actual,
                           const std::vector<Tensor>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    ASSERT_TRUE(TensorsMatch(actual[i], expected[i])) << "output " << i;
  }
}

// On every instruction set, each of which has its own transcendentals.
inline void ExpectPassesChangeNothing(const ProgramDesc& program,
                                      const std::vector<FeedMap>& feeds) {
  const ScopedSettings settings;
  for (const platform::Isa isa : platform::SupportedIsas()) {
    SCOPED_TRACE(IsaName(isa));
    SetIsa(isa);
    const PreparedProgram optimized = PrepareWithout({}, program);
    const PreparedProgram plain = PrepareWithout({"all"}, program);
    for (const FeedMap& feed : feeds)
      ExpectSameBits(optimized.Run(feed), plain.Run(feed));
  }
}

}  // namespace paddle::test
