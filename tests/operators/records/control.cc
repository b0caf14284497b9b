// Control flow, and collective ops in a world of one rank.

#include "framework/tensor/tensor_array.h"
#include "tests/operators/common/elementwise_record.h"
#include "tests/operators/records/families.h"
#include "tests/operators/records/segments.h"

namespace paddle::test {
namespace {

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

// An array's handle shows only its length, so array_test.cc checks what is
// written.
OpRecord ArrayRecord(const char* type) {
  return OpRecord(type)
      .NotInPaddle("Paddlet's arrays are not exported")
      .NoGradient("differentiation does not follow arrays");
}

Tensor ArrayOfLength(int64_t length) { return {kUInt8, {length, 0}}; }

OpSample OnArray(Draw& draw, const char* slot = "X") {
  return draw.Op()
      .Input(slot, framework::TensorArray()
                       .With(0, draw({1, 2}))
                       .With(1, draw({3, 2}))
                       .Handle())
      .NeedsKnownSizes();
}

OpSample OnElements(Draw& draw) {
  return OnArray(draw).Attr("dtype", draw.dtype()).Attr("rank", 2);
}

void AddArrays(OpRecords& records) {
  records.Add(ArrayRecord("write_to_array")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        OnArray(draw, "Array").Input("X", draw({2}));
                    return {op.Input("I", Indices({}, {0})),
                            op.Input("I", Indices({1}, {2}))};
                  })
                  .Reference([](const OpSample& s) {
                    return ArrayOfLength(std::max(s.In("Array").dims()[0],
                                                  s.Integer("", 0, {"I"}) + 1));
                  }));
  records.Add(ArrayRecord("slice_array")
                  .Samples([](Draw& draw) -> Samples {
                    return {OnArray(draw)
                                .Input("Start", Indices({}, {1}))
                                .Input("End", Indices({}, {9}))};
                  })
                  .Reference([](const OpSample& s) {
                    return ArrayOfLength(s.x().dims()[0] -
                                         s.Integer("", 0, {"Start"}));
                  }));
  records.Add(ArrayRecord("read_from_array")
                  .Samples([](Draw& draw) -> Samples {
                    return {OnElements(draw).Input("I", Indices({}, {1}))};
                  })
                  .Reference([](const OpSample& s) {
                    return framework::TensorArray(s.x()).At(
                        s.Integer("", 0, {"I"}));
                  }));
  records.Add(
      ArrayRecord("tensor_array_to_tensor")
          .Samples([](Draw& draw) -> Samples { return {OnElements(draw)}; })
          .Reference([](const OpSample& s) {
            const framework::TensorArray array(s.x());
            return Joined({array.At(0), array.At(1)});
          }));
}

}  // namespace

void AddControlRecords(OpRecords& records) {
  AddArrays(records);
  records.Add(OpRecord("while")
                  .Samples([](Draw& draw) {
                    return BlockSamples(draw, "Condition", "X");
                  })
                  .Reference(AfterBlock));
  records.Add(OpRecord("conditional_block")
                  .Samples([](Draw& draw) {
                    return BlockSamples(draw, "Cond", "Input");
                  })
                  .Reference(AfterBlock));
  records.Add(OpRecord("select_input")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({3})
                                .Input("X", draw({3}))
                                .Input("Mask", Vector(kInt32, {1}))};
                  })
                  .Reference([](const OpSample& s) {
                    return s.In("X", s.Integer("", 0, {"Mask"}));
                  }));

  records.Add(OpRecord("select_input_grad")
                  .NotInPaddle()
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({3})
                                            .Input("Values", draw({3}))
                                            .Input("Mask", Vector(kInt32, {1}));
                    return {op.Attr("index", 0), op.Attr("index", 1)};
                  })
                  .Reference([](const OpSample& s) {
                    const bool is_chosen =
                        s.Integer("index") == s.Integer("", 0, {"Mask"});
                    return is_chosen
                               ? s.In("Values")
                               : Vector(s.x().dtype(), Numbers(s.x().numel()));
                  }));

  records.Add(Collective("c_allreduce_sum")
                  .Types(std::array{kInt32, kInt64, kFloat16, kBFloat16,
                                    kFloat32, kFloat64}));
  records.Add(Collective("c_broadcast")
                  .NoGradient("it only sets up the ranks' weights"));
}

}  // namespace paddle::test
