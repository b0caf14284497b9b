#include "tests/operators/common/sample_program.h"

#include "platform/base/text.h"

namespace paddle::test {
namespace {

using framework::OpDesc;
using framework::ProgramDesc;

OpDesc OpOfBlock(size_t index) {
  const std::string name = InputName(index);
  if (index > 0) return {"square", {{"X", {name}}}, {{"Out", {name}}}};
  return {"fill_constant",
          {},
          {{"Out", {name}}},
          {{"shape", Ints()}, {"value", false}, {"dtype", kBool}}};
}

}  // namespace

std::string InputName(size_t index) { return StrCat("in", index); }

framework::FeedMap FeedOf(const OpSample& sample) {
  framework::FeedMap feed;
  for (size_t i = 0; i < sample.inputs.size(); ++i)
    feed[InputName(i)] = sample.inputs[i].tensor;
  return feed;
}

ProgramDesc InputsOf(const OpSample& sample, InputKind kind) {
  ProgramDesc program;
  for (size_t i = 0; i < sample.inputs.size(); ++i) {
    framework::TensorMeta meta = sample.inputs[i].tensor.meta();
    if (kind == InputKind::kUnknownSizes)
      meta.dims = Dims::Filled(meta.dims.rank(), framework::kUnknownSize);
    if (kind == InputKind::kPersistable) {
      program.DeclareVar(
          {.name = InputName(i), .meta = meta, .persistable = true});
    } else {
      program.AddInput(InputName(i), meta);
    }
  }
  return program;
}

void AppendSample(const OpSample& sample, ProgramDesc& program) {
  OpDesc op{.type = sample.type, .attrs = sample.attrs};
  for (size_t i = 0; i < sample.inputs.size(); ++i)
    op.inputs[sample.inputs[i].slot].push_back(InputName(i));
  const bool has_block = sample.attrs.contains("sub_block");
  const int block = has_block ? program.AppendBlock(0) : 0;
  for (size_t i = 0; i < sample.output_slots.size(); ++i) {
    if (has_block) program.AppendOp(OpOfBlock(i), block);
    const std::string name = has_block ? InputName(i) : StrCat("out", i);
    op.outputs[sample.output_slots[i]].push_back(name);
    program.AddOutput(name);
  }
  program.AppendOp(op);
}

ProgramDesc ProgramOf(const OpSample& sample, InputKind kind) {
  ProgramDesc program = InputsOf(sample, kind);
  AppendSample(sample, program);
  return program;
}

}  // namespace paddle::test
