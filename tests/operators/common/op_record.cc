#include "tests/operators/common/op_record.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "framework/op/op_registry.h"
#include "tests/operators/common/samples.h"
#include "tests/operators/records/families.h"

namespace paddle::test {
namespace {

const framework::OpDef& DefinitionOf(const OpRecord& record) {
  return framework::OpRegistry::Global().Get(record.type);
}

Tolerance ToleranceOf(const OpRecord& record) {
  if (record.tolerance) return *record.tolerance;
  const auto& accuracy = DefinitionOf(record).accuracy();
  return {.ulps = accuracy ? accuracy->count : 0};
}

Samples DrawSamples(const OpRecord& record, DataType dtype, Number step) {
  Sampler sampler;
  Draw draw(record, dtype, step, sampler);
  return record.draw_samples(draw);
}

}  // namespace

OpRecord::OpRecord(const char* type)
    : type(type), dtypes(kAllDataTypes.begin(), kAllDataTypes.end()) {}

OpRecord& OpRecord::Samples(test::Samples (*samples)(Draw&)) {
  draw_samples = samples;
  return *this;
}

OpRecord& OpRecord::Reference(Tensor (*reference)(const OpSample&)) {
  one_result = reference;
  return *this;
}

OpRecord& OpRecord::Reference(Tensors (*reference)(const OpSample&)) {
  all_results = reference;
  return *this;
}

OpRecord& OpRecord::Types(std::span<const DataType> taken) {
  dtypes.assign(taken.begin(), taken.end());
  return *this;
}

OpRecord& OpRecord::Over(const Domain& elements) {
  domain = elements;
  return *this;
}

OpRecord& OpRecord::Within(const Tolerance& bounds) {
  tolerance = bounds;
  return *this;
}

OpRecord& OpRecord::NoGradient(const char* why) {
  why_no_gradient = why;
  return *this;
}

OpRecord& OpRecord::OnlyFirstDerivatives() {
  has_second_derivatives = false;
  return *this;
}

OpRecord& OpRecord::NotInPaddle(const char* why) {
  why_not_in_paddle = why;
  return *this;
}

OpRecord& OpRecord::OnlyFloatsInPaddle() {
  has_only_floats_in_paddle = true;
  return *this;
}

OpRecord& OpRecord::Elementwise(std::vector<framework::AttributeMap> attrs) {
  elementwise_attrs = std::move(attrs);
  return *this;
}

OpRecord& OpRecord::SameBitsOnEveryDevice() {
  has_same_bits_on_every_device = true;
  return *this;
}

bool OpRecord::Takes(DataType dtype) const {
  return std::ranges::count(dtypes, dtype) > 0;
}

Samples OpRecord::SamplesOf(DataType dtype) const {
  return DrawSamples(*this, dtype, domain.step);
}

Samples OpRecord::GradientSamples() const {
  return Takes(kFloat64) ? DrawSamples(*this, kFloat64, 0) : test::Samples();
}

Tensors OpRecord::Expected(const OpSample& sample) const {
  return one_result ? Tensors{one_result(sample)} : all_results(sample);
}

int OpRecord::MaxUlps(DataType dtype) const {
  if (!IsFloat(dtype)) return 0;
  // A kernel computes 16-bit floats in float32, where a few ULP can only tip
  // the last rounding. A composite rounds after each of its ops.
  const bool rounds_once =
      SizeOf(dtype) == 2 && !DefinitionOf(*this).is_composite();
  const int ulps = ToleranceOf(*this).ulps;
  return rounds_once ? std::min(ulps, 1) : ulps;
}

double OpRecord::MaxError(DataType dtype) const {
  if (!IsFloat(dtype)) return 0;
  const Tolerance bounds = ToleranceOf(*this);
  return std::max(
      static_cast<double>(bounds.ulps_of_one * Ulp(1, dtype)),
      bounds.ignores_sign_of_zero ? std::numeric_limits<double>::min() : 0);
}

bool OpRecord::VariesByDevice() const {
  return !has_same_bits_on_every_device &&
         (MaxUlps(kFloat32) > 0 || MaxError(kFloat32) > 0);
}

Tensor Draw::operator()(const Dims& dims) {
  return (*this)(dims, record_.domain.low, record_.domain.high);
}

Tensor Draw::operator()(const Dims& dims, Number low, Number high) {
  const Number step = IsFloat(dtype_) ? step_ : 1;
  low = std::clamp(low, Lowest(dtype_), Highest(dtype_));
  high = std::clamp(high, Lowest(dtype_), Highest(dtype_));
  // A range may hold no whole number.
  if (step > 0) high = std::max(high, step * std::ceil(low / step));
  Numbers values(NumElements(dims));
  for (Number& value : values) {
    value = step == 0
                ? sampler_.Uniform(low, high)
                : step * sampler_.Between(
                             static_cast<int64_t>(std::ceil(low / step)),
                             static_cast<int64_t>(std::floor(high / step)));
  }
  return MakeTensor(dtype_, dims, values);
}

Tensor Draw::Given(const Dims& dims, Numbers values) const {
  for (Number& value : values) value = Cast(value, TypeKind::kFloat, dtype_);
  return MakeTensor(dtype_, dims, values);
}

OpSample Draw::Op() const {
  const bool lacks_type = record_.has_only_floats_in_paddle && !IsFloat(dtype_);
  return BareSample(record_.type)
      .NotInPaddle(lacks_type ? "its op takes only floats"
                              : record_.why_not_in_paddle);
}

OpSample Draw::X(const Dims& dims) { return Op().Input("X", (*this)(dims)); }

OpSample Draw::XY(const Dims& x, const Dims& y) {
  return X(x).Input("Y", (*this)(y));
}

Tensor Indices(const Dims& dims, const Numbers& values) {
  return MakeTensor(kInt64, dims, values);
}

const OpRecords& OpRecords::Global() {
  static const OpRecords records = [] {
    OpRecords all;
    for (const auto add :
         {AddActivationRecords,  AddAnchorRecords,     AddBoxRecords,
          AddChannelRecords,     AddControlRecords,    AddCreationRecords,
          AddElementwiseRecords, AddFormulaRecords,    AddIndexRecords,
          AddLinalgRecords,      AddLossRecords,       AddMathRecords,
          AddNetworkRecords,     AddOrderRecords,      AddPatchRecords,
          AddProposalRecords,    AddQuantizeRecords,   AddRearrangeRecords,
          AddRecurrentRecords,   AddResizeRecords,     AddSamplingRecords,
          AddScatterRecords,     AddSequenceRecords,   AddShapeRecords,
          AddSliceRecords,       AddStatisticsRecords, AddSuppressionRecords,
          AddTaggingRecords,     AddWindowRecords})
      add(all);
    return all;
  }();
  return records;
}

void OpRecords::Add(const OpRecord& record) {
  if (!record.draw_samples || !(record.one_result || record.all_results))
    throw std::logic_error(record.type + " needs Samples and a Reference");
  if (!records_.emplace(record.type, record).second)
    throw std::logic_error(record.type + " has two records");
}

const OpRecord& OpRecords::Get(const std::string& type) const {
  const auto found = records_.find(type);
  if (found == records_.end())
    throw std::out_of_range(type +
                            " needs a record in tests/operators/records");
  return found->second;
}

std::vector<std::string> OpRecords::Types(
    bool (*is_wanted)(const OpRecord&)) const {
  std::vector<std::string> types;
  for (const auto& [type, record] : records_) {
    if (!is_wanted || is_wanted(record)) types.push_back(type);
  }
  return types;
}

}  // namespace paddle::test
