// Control flow, and collective ops in a world of one rank.

#include "tests/operators/common/elementwise_record.h"
#include "tests/operators/records/families.h"

namespace paddle::test {
namespace {

constexpr const char* kNoControlFlow =
    "differentiation does not follow control flow";

// sample_program.h says what the block does.
Samples BlockSamples(Draw& draw, const char* condition, const char* variable) {
  Samples samples;
  for (const bool runs : {true, false}) {
    samples.push_back(
        draw.Op()
            .Input(condition, MakeTensor(kBool, {}, {runs ? 1.0 : 0.0}))
            .Input(variable, draw({8}))
            .Attr("sub_block", framework::BlockIndex{1})
            .Outputs({"Out", "Out"}));
  }
  return samples;
}

Tensors AfterBlock(const OpSample& s) {
  const bool runs = ValuesOf(s.inputs[0].tensor)[0] != 0;
  const Tensor& x = s.inputs[1].tensor;
  return {MakeTensor(kBool, {}, {0}), runs ? UnaryReference("square", x) : x};
}

OpRecord Collective(const char* type) {
  return OpRecord(type)
      .NotInPaddle("PaddlePaddle keeps its ranks outside the model")
      .Samples([](Draw& draw) -> Samples { return {draw.X({3})}; })
      .Reference([](const OpSample& s) { return s.x(); });
}

}  // namespace

void AddControlRecords(OpRecords& records) {
  records.Add(OpRecord("while")
                  .NoGradient(kNoControlFlow)
                  .Samples([](Draw& draw) {
                    return BlockSamples(draw, "Condition", "X");
                  })
                  .Reference(AfterBlock));
  records.Add(OpRecord("conditional_block")
                  .NoGradient(kNoControlFlow)
                  .Samples([](Draw& draw) {
                    return BlockSamples(draw, "Cond", "Input");
                  })
                  .Reference(AfterBlock));
  records.Add(OpRecord("select_input")
                  .NoGradient(kNoControlFlow)
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({3})
                                .Input("X", draw({3}))
                                .Input("Mask", Vector(kInt32, {1}))};
                  })
                  .Reference([](const OpSample& s) {
                    return s.In("X", s.Integer("", 0, {"Mask"}));
                  }));

  records.Add(Collective("c_allreduce_sum")
                  .Types(std::array{kInt32, kInt64, kFloat16, kBFloat16,
                                    kFloat32, kFloat64}));
  records.Add(Collective("c_broadcast")
                  .NoGradient("it only sets up the ranks' weights"));
}

}  // namespace paddle::test
