#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "framework/runtime/executor.h"
#include "paddle/testing/mismatch.h"

namespace paddle::test {

enum class Sizes : uint8_t { kDeclared, kUnknown };

// An op to test, as a program, and the values of that program's inputs.
struct TestProgram {
  const framework::ProgramDesc& With(Sizes sizes) const {
    return sizes == Sizes::kDeclared ? declared : unknown;
  }

  framework::ProgramDesc declared;
  framework::ProgramDesc unknown;   // The same, with its inputs' sizes unknown.
  std::vector<NamedTensor> inputs;  // Their names are for messages.
};

// With its inputs on a place, and a copy of them to tell whether a run wrote
// there.
class PlacedProgram {
 public:
  PlacedProgram(const TestProgram& program, Place place);

  Place place() const { return place_; }
  const std::vector<framework::Tensor>& feed() const { return feed_; }
  framework::PreparedProgram Prepare(Sizes sizes) const;
  Mismatch FindChangedInput() const;

 private:
  const TestProgram& program_;
  Place place_;
  std::vector<framework::Tensor> feed_;
  std::vector<framework::Tensor> originals_;
};

// Checks on each place, and on the CPU with each instruction set, until
// something is wrong.
Mismatch OnEachTarget(const std::vector<Place>& places,
                      const std::function<Mismatch(Place)>& check);

}  // namespace paddle::test
