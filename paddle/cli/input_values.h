// Makes up the elements of a program's inputs.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "framework/ir/program_desc.h"
#include "paddle/cli/feeds.h"
#include "paddle/cli/input_shapes.h"

namespace paddle::cli {

struct IntegerRange {
  int64_t lowest;
  int64_t highest;
};

// An input whose meaning is known, from its use or from the name that it has by
// convention, gets values that suit it. Others are random, with a fixed seed.
class InputMaker {
 public:
  // Both must outlive this.
  InputMaker(const framework::ProgramDesc& program,
             const std::vector<Feed>& feeds);

  // The ranges to try in turn for integers of unknown meaning. The first is
  // positive, so that they can be divisors and exponents.
  std::vector<IntegerRange> RangesToTry() const;

  // A tensor for each input: the one that was given, or a new one.
  std::vector<framework::Tensor> Make(const InputShapes& shapes,
                                      IntegerRange integers) const;

 private:
  std::vector<double> ConventionalRow(size_t input,
                                      const InputShapes& shapes) const;

  const framework::ProgramDesc& program_;
  const std::vector<Feed>& feeds_;
  std::map<size_t, int64_t> vocabulary_sizes_;  // By input.
};

}  // namespace paddle::cli
