#include "tests/operators/common/elementwise_record.h"

#include <cmath>
#include <memory>
#include <utility>

#include "framework/op/op_registry.h"
#include "platform/errors.h"

namespace paddle::test {

struct ElementRule {
  // From UnaryRecord and BinaryRecord.
  int arity = 0;
  Signature signature = Signature::kFloat;
  ElementFunction function;
  // From ActivationRecord.
  Number (*formula)(Number, const OpSample&) = nullptr;
  std::vector<framework::AttributeMap> attrs;
};

namespace {

// More than the 512 elements at which fused loops are generated.
constexpr int64_t kLong = 601;

Tensor Evaluate(const std::string& type, const Operand& x, const Operand& y) {
  const OpRecord& record = RecordOf(type);
  const Signature signature = record.element_rule->signature;
  const Dims dims = BroadcastDims(DimsOf(x), DimsOf(y));
  DataType dtype = signature == Signature::kLogical ? kBool : Promote(x, y);
  if (!record.Takes(dtype)) throw TypeError("the op refuses this type");
  if (signature == Signature::kFloat && !IsFloat(dtype)) dtype = kFloat32;

  const bool is_predicate = signature == Signature::kPredicate;
  const bool is_exact = signature == Signature::kLogical ||
                        (is_predicate && !(Fits(x, dtype) && Fits(y, dtype)));
  const auto values_of = [&](const Operand& operand) {
    return is_exact ? ExactValues(operand, dims)
                    : PromotedValues(operand, dtype, dims);
  };
  Numbers values = values_of(x);
  const Numbers others = values_of(y);
  const DataType result = is_predicate ? kBool : dtype;
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = record.element_rule->function(values[i], others[i], result);
  return MakeTensor(result, dims, values);
}

Samples UnarySamples(Draw& draw) {
  return {draw.X({3, 7}), draw.X({}), draw.X({0, 2}),
          draw.X({kLong}).SkipGradient()};
}

bool HasAttr(const std::string& type, const char* name) {
  for (const auto& attr : framework::OpRegistry::Global().Get(type).attrs()) {
    if (attr.name == name) return true;
  }
  return false;
}

// Y is positive, so that it can be a divisor or an exponent.
Samples BinarySamples(Draw& draw) {
  const auto on = [&draw](const Dims& x, const Dims& y) {
    return draw.X(x).Input("Y", draw(y, 0.5, 2));
  };
  Samples samples = {on({2, 3}, {2, 3}),
                     on({2, 1, 3}, {4, 1}),
                     on({}, {3}),
                     on({3}, {}),
                     on({0, 3}, {1, 3}),
                     on({2, 3, 2}, {3}).Attr("axis", 1),
                     on({2}, {2, 3}).Attr("axis", 0),
                     on({2, 2, 3}, {3, 1}).Attr("axis", 2),
                     on({kLong}, {kLong}).SkipGradient(),
                     draw.X({4}).Attr("scalar_y", 2)};
  const OpSample op = draw.Op();
  if (RecordOf(op.type).Takes(kFloat32)) {
    samples.push_back(draw.X({4}).Attr("scalar_y", 1.5));
    samples.push_back(op.Input("Y", draw({4}, 0.5, 2)).Attr("scalar_x", 1.5));
  }
  if (HasAttr(op.type, "act")) {
    samples.push_back(on({7}, {7}).Attr("act", "relu"));
    samples.push_back(on({7}, {1}).Attr("act", "relu6"));
  }
  return samples;
}

// The operand with axes of size 1 added or dropped at its end, so that its
// first lies at `axis` of a tensor of `rank`.
Tensor AlignedAt(const Tensor& operand, int64_t axis, int rank) {
  Ints sizes = ToInts(operand.dims());
  sizes.resize(rank - axis, 1);
  return Reshaped(operand, sizes);
}

Tensor BinaryResult(const OpSample& sample) {
  Operand x = sample.Either("X", "scalar_x").value();
  Operand y = sample.Either("Y", "scalar_y").value();
  if (const int64_t axis = sample.Integer("axis", -1); axis != -1) {
    const bool moves_x = DimsOf(x).rank() < DimsOf(y).rank();
    auto& lower = std::get<Tensor>(moves_x ? x : y);
    lower = AlignedAt(lower, axis, DimsOf(moves_x ? y : x).rank());
  }
  const Tensor result = BinaryReference(sample.type, x, y);
  const std::string act = sample.Text("act", "");
  return act.empty() ? result : UnaryReference(act, result);
}

Samples ActivationSamples(Draw& draw) {
  Samples samples = UnarySamples(draw);
  samples.push_back(Sweep(draw));
  const Samples with_defaults = samples;
  for (const auto& attrs : RecordOf(draw.Op().type).element_rule->attrs) {
    for (const OpSample& sample : with_defaults)
      samples.emplace_back(sample).attrs = attrs;
  }
  return samples;
}

Tensor ActivationResult(const OpSample& sample) {
  const Tensor& x = sample.x();
  const auto formula = RecordOf(sample.type).element_rule->formula;
  Numbers values = ValuesOf(x);
  for (Number& value : values)
    value = std::isnan(value) ? kNan : formula(value, sample);
  return MakeTensor(IsFloat(x.dtype()) ? x.dtype() : kFloat32, x.dims(),
                    values);
}

OpRecord WithRule(const char* type, ElementRule rule) {
  OpRecord record(type);
  record.element_rule = std::make_shared<ElementRule>(std::move(rule));
  return record.Elementwise();
}

}  // namespace

ElementFunction OnNumbers(Number (*function)(Number, Number)) {
  return [function](Number a, Number b, DataType dtype) {
    return Cast(function(a, b), TypeKind::kInteger, dtype);
  };
}

OpSample Sweep(Draw& draw) {
  constexpr int64_t kLast = 258;
  if (!IsFloat(draw.dtype())) return draw.X({kLast + 1}).SkipGradient();
  const Tensor x = Tabulate(draw.dtype(), {kLast + 1}, [](const Ints& at) {
    return at[0] == kLast ? kNan : static_cast<Number>(at[0] - 128) / 15;
  });
  return draw.Op().Input("X", x).SkipGradient();
}

OpRecord UnaryRecord(const char* type, Signature signature,
                     Number (*function)(Number)) {
  return UnaryRecord(type, signature,
                     [function](Number x, Number, DataType dtype) {
                       return Cast(function(x), TypeKind::kInteger, dtype);
                     });
}

OpRecord UnaryRecord(const char* type, Signature signature,
                     ElementFunction function) {
  return WithRule(type, {1, signature, std::move(function)})
      .Over({-8, 8})
      .Samples(UnarySamples)
      .Reference([](const OpSample& sample) {
        return UnaryReference(sample.type, sample.x());
      });
}

OpRecord BinaryRecord(const char* type, Signature signature,
                      ElementFunction function) {
  return WithRule(type, {2, signature, std::move(function)})
      .Samples(BinarySamples)
      .Reference(BinaryResult);
}

OpRecord ActivationRecord(const char* type,
                          Number (*formula)(Number, const OpSample&),
                          std::vector<framework::AttributeMap> attrs) {
  return WithRule(type, {.formula = formula, .attrs = std::move(attrs)})
      .Over({-8, 8})
      .Samples(ActivationSamples)
      .Reference(ActivationResult);
}

std::vector<std::string> ElementwiseOpTypes() {
  return OpRecords::Global().Types(
      [](const OpRecord& record) { return !record.elementwise_attrs.empty(); });
}

std::vector<std::string> UnaryOpTypes() {
  return OpRecords::Global().Types([](const OpRecord& record) {
    return record.element_rule && record.element_rule->arity == 1;
  });
}

std::vector<std::string> BinaryOpTypes() {
  return OpRecords::Global().Types([](const OpRecord& record) {
    return record.element_rule && record.element_rule->arity == 2;
  });
}

Tensor UnaryReference(const std::string& type, const Tensor& x) {
  return Evaluate(type, x, Scalar(false));
}

Tensor BinaryReference(const std::string& type, const Operand& x,
                       const Operand& y) {
  return Evaluate(type, x, y);
}

}  // namespace paddle::test
