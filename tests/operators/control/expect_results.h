#pragma once

#include <gtest/gtest.h>

#include <utility>
#include <vector>

#include "paddle/paddlet.h"
#include "paddle/testing/gpu_share.h"
#include "paddle/testing/tensor_match.h"

namespace paddle::test {

// On every place, with and without the passes, twice each.
inline void ExpectResults(const ProgramDesc& program,
                          const std::vector<std::pair<FeedMap, Tensor>>& runs) {
  for (const Place place : PlacesForNextCase()) {
    for (const framework::Strings& skipped :
         {framework::Strings{}, framework::Strings{"all"}}) {
      Executor executor(place);
      executor.SkipPasses(skipped);
      for (int round = 0; round < 2; ++round) {
        for (const auto& [feed, expected] : runs)
          EXPECT_TRUE(TensorsMatch(executor.Run(program, feed)[0], expected))
              << "on " << place;
      }
    }
  }
}

}  // namespace paddle::test
