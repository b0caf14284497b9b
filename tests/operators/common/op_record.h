// All that the tests know about an op. Each op has one record, in
// tests/operators/records; docs/testing.md lists the suites that read it.

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tests/operators/common/op_sample.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {

class Draw;
class Sampler;
struct ElementRule;

using Tensors = std::vector<Tensor>;

// Where a sample's elements lie.
struct Domain {
  Number low = -2;
  Number high = 2;
  // If not 0, floats are multiples of it, so that small sums and products are
  // exact in any order. The gradient check ignores it, since it would hit
  // kinks.
  Number step = 0;
};

// How far a float may be from the reference's. Meeting one bound is enough.
struct Tolerance {
  int ulps = 0;
  // An absolute error, in units of the ULP of 1, for results that cancel.
  int ulps_of_one = 0;
  // The sign of a sum that is 0 depends on the order of its terms.
  bool ignores_sign_of_zero = false;
};

// It holds plain functions, which are much quicker to compile than
// std::functions. One that serves several ops reads the sample's type.
struct OpRecord {
  explicit OpRecord(const char* type);

  // Each sample is checked on each type that the op takes.
  OpRecord& Samples(test::Samples (*samples)(Draw&));
  // It shares no code with the op. The second form is for several outputs.
  OpRecord& Reference(Tensor (*reference)(const OpSample&));
  OpRecord& Reference(Tensors (*reference)(const OpSample&));
  // The default is all types. The op must refuse the others.
  OpRecord& Types(std::span<const DataType> taken);
  OpRecord& Over(const Domain& elements);
  // The default is the op's accuracy(), or else bit for bit.
  OpRecord& Within(const Tolerance& bounds);
  // For an op whose definition says NoGrad.
  OpRecord& NoGradient(const char* why);
  // For an op whose gradient runs a loop.
  OpRecord& OnlyFirstDerivatives();
  // As OpSample's, for every sample.
  OpRecord& NotInPaddle(const char* why = "it has no such op");
  OpRecord& OnlyFloatsInPaddle();
  // Puts the op in the random programs and the tests of generated kernels.
  // With each of `attrs`, it takes inputs that all have one shape.
  OpRecord& Elementwise(std::vector<framework::AttributeMap> attrs = {{}});
  // For an op that has a tolerance because it rounds several times, and not
  // because it calls a library.
  OpRecord& SameBitsOnEveryDevice();

  bool Takes(DataType dtype) const;
  // The same on every call.
  test::Samples SamplesOf(DataType dtype) const;
  // The same samples, of float64 and off the domain's steps.
  test::Samples GradientSamples() const;
  // One for each of the sample's output slots.
  Tensors Expected(const OpSample& sample) const;
  // The tolerance for a result of `dtype`, as OpTest takes it.
  int MaxUlps(DataType dtype) const;
  double MaxError(DataType dtype) const;
  bool VariesByDevice() const;

  std::string type;
  std::vector<DataType> dtypes;
  Domain domain;
  std::optional<Tolerance> tolerance;
  test::Samples (*draw_samples)(Draw&) = nullptr;
  Tensor (*one_result)(const OpSample&) = nullptr;
  Tensors (*all_results)(const OpSample&) = nullptr;
  const char* why_no_gradient = nullptr;
  const char* why_not_in_paddle = nullptr;
  bool has_second_derivatives = true;
  bool has_only_floats_in_paddle = false;
  std::vector<framework::AttributeMap> elementwise_attrs;
  bool has_same_bits_on_every_device = false;
  std::shared_ptr<const ElementRule> element_rule;  // See elementwise_record.h.
};

// Draws seeded tensors of one type for a record's samples.
class Draw {
 public:
  Draw(const OpRecord& record, DataType dtype, Number step, Sampler& sampler)
      : record_(record), dtype_(dtype), step_(step), sampler_(sampler) {}

  DataType dtype() const { return dtype_; }

  // From the record's domain, or from another range, as far as the type allows.
  Tensor operator()(const Dims& dims);
  Tensor operator()(const Dims& dims, Number low, Number high);

  // These elements, as far as the type allows.
  Tensor Given(const Dims& dims, Numbers values) const;

  // The op with no inputs, with X, or with X and Y.
  OpSample Op() const;
  OpSample X(const Dims& dims);
  OpSample XY(const Dims& x, const Dims& y);

 private:
  const OpRecord& record_;
  const DataType dtype_;
  const Number step_;
  Sampler& sampler_;
};

Tensor Indices(const Dims& dims, const Numbers& values);

class OpRecords {
 public:
  // The records of tests/operators/records.
  static const OpRecords& Global();

  // Throws if the type has a record already, or the record is incomplete.
  void Add(const OpRecord& record);

  // Throws if there is none.
  const OpRecord& Get(const std::string& type) const;

  // Sorted.
  std::vector<std::string> Types(
      bool (*is_wanted)(const OpRecord&) = nullptr) const;

 private:
  std::map<std::string, OpRecord> records_;
};

inline const OpRecord& RecordOf(const std::string& type) {
  return OpRecords::Global().Get(type);
}

}  // namespace paddle::test
