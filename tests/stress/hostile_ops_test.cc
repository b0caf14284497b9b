// Gives every registered op wrong ranks, types, attributes and indices. Under
// the `address` preset, this also finds the mistakes that do not crash.
//
// PADDLET_TEST_CALLS sets the calls for each op. PADDLET_TEST_OP picks one op
// and prints each call first, so the last one shown is the one that crashed.

#include <gmock/gmock.h>

#include <cctype>
#include <cstdlib>
#include <iostream>
#include <set>

#include "framework/op/op_registry.h"
#include "tests/fuzz/work_limits.h"
#include "tests/stress/op_mutator.h"

namespace paddle::test {
namespace {

using framework::OpDef;

constexpr std::string_view kResult = "a result";

// The words of the error, without the numbers that vary from call to call.
std::string OutcomeOf(const OpCall& call) {
  if (std::getenv("PADDLET_TEST_OP")) std::cerr << Dump(call);
  try {
    const WorkLimits limits;
    Execute(call);
    return std::string(kResult);
  } catch (const Error& error) {
    std::string words = error.what();
    std::erase_if(words, [](unsigned char c) { return !std::isalpha(c); });
    EXPECT_FALSE(words.empty()) << Dump(call);
    return words;
  } catch (const std::exception& error) {
    ADD_FAILURE() << "not a clean error: " << error.what() << "\n"
                  << Dump(call);
    return "a fault";
  }
}

// Most calls are a step or two from one that worked. Until one has, the search
// goes on from each call that met a new error, and so passed an earlier check.
void Attack(const OpDef& op, std::vector<OpCall> working, int calls) {
  constexpr int kMostCallsToFindOneThatWorks = 20000;
  OpMutator mutator(op);
  Sampler sampler;
  std::vector<OpCall> failing = {mutator.AnyCall()};
  std::set<std::string, std::less<>> outcomes;
  int searches = 0;
  while (calls > 0 && searches < kMostCallsToFindOneThatWorks) {
    const bool explores = working.empty() || sampler.OneIn(5);
    working.empty() ? ++searches : --calls;
    OpCall call = explores && sampler.OneIn(4)
                      ? mutator.AnyCall()
                      : sampler.Pick(explores ? failing : working);
    do {
      mutator.Mutate(call);
    } while (sampler.OneIn(3));
    const std::string outcome = OutcomeOf(call);
    if (outcome == kResult) working.push_back(call);
    if (outcomes.insert(outcome).second) failing.push_back(call);
  }
  EXPECT_TRUE(outcomes.contains(kResult)) << op.type() << " never ran";
  EXPECT_GT(outcomes.size(), 2) << op.type() << " refused too little";
}

constexpr int kParts = 4;
using HostileOpsTest = ::testing::TestWithParam<int>;

TEST_P(HostileOpsTest, EachCallGivesAResultOrACleanError) {
  const char* const calls = std::getenv("PADDLET_TEST_CALLS");
  const char* const only = std::getenv("PADDLET_TEST_OP");
  const auto& registry = framework::OpRegistry::Global();
  const auto ops = only ? std::vector{&registry.Get(only)} : registry.All();
  const auto working = WorkingCalls();
  for (size_t i = GetParam(); i < ops.size(); i += kParts) {
    std::vector<OpCall> seeds;
    for (const auto& [type, call] : working) {
      if (type == ops[i]->type()) seeds.push_back(call);
    }
    Attack(*ops[i], seeds, calls ? std::stoi(calls) : 1000);
  }
}

INSTANTIATE_TEST_SUITE_P(Registry, HostileOpsTest, ::testing::Range(0, kParts));

}  // namespace
}  // namespace paddle::test
