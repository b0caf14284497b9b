// The recurrent layers of PaddlePaddle 1, whose input has already been
// projected. A team takes one sequence, and shares each step's columns.

#include <cmath>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/sequence/segments.h"
#include "platform/errors.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Key;
using framework::kUnknownSize;
using framework::OpDef;
using framework::Tensor;

enum class Activation : uint8_t { kSigmoid, kTanh, kRelu, kIdentity };

template <typename T>
HOSTDEVICE T Activated(Activation activation, T x) {
  if (activation == Activation::kSigmoid) return 1 / (1 + std::exp(-x));
  if (activation == Activation::kTanh) return std::tanh(x);
  return activation == Activation::kRelu && x < 0 ? 0 : x;
}

Activation ActivationOf(const framework::OpContext& ctx, Key attr) {
  const auto& name = ctx.Attr<std::string>(attr);
  return name == "sigmoid" ? Activation::kSigmoid
         : name == "tanh"  ? Activation::kTanh
         : name == "relu"  ? Activation::kRelu
                           : Activation::kIdentity;
}

// What the two layers share. Null stands for zeros.
template <typename T>
struct Recurrence {
  // Sets `count` sums from `first` on: the row's input, the bias, and `state`
  // times `matrix`, which is [size, count].
  template <typename Team>
  HOSTDEVICE void Project(int64_t row, int64_t first, int64_t count,
                          const T* state, const T* matrix, T* sums,
                          Team team) const {
    for (int64_t j = team.lane; j < count; j += team.size)
      sums[first + j] =
          input[row * width + first + j] + (bias ? bias[first + j] : 0);
    for (int64_t k = 0; k < size && state; ++k) {
      const T factor = state[k];
      for (int64_t j = team.lane; j < count; j += team.size)
        sums[first + j] += factor * matrix[k * count + j];
    }
    team.Sync();
  }

  HOSTDEVICE int64_t RowAt(int64_t sequence, int64_t step) const {
    return is_reverse ? segments.end(sequence) - 1 - step
                      : segments.begin(sequence) + step;
  }
  HOSTDEVICE int64_t LengthOf(int64_t sequence) const {
    return segments.end(sequence) - segments.begin(sequence);
  }

  Segments segments;
  const T* input;
  const T* weight;
  const T* bias;
  const T* first_hidden;
  T* hidden;
  T* scratch;  // `width` sums for each sequence.
  int64_t size;
  int64_t width;
  bool is_reverse;
  Activation gate;
};

template <typename T>
struct SequenceLstmFunctor : Recurrence<T> {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t sequence, Team team) const {
    const int64_t n = this->size;
    T* sums = this->scratch + sequence * this->width;
    const T* h =
        this->first_hidden ? this->first_hidden + sequence * n : nullptr;
    const T* c = first_cell ? first_cell + sequence * n : nullptr;
    for (int64_t step = 0; step < this->LengthOf(sequence); ++step) {
      const int64_t row = this->RowAt(sequence, step);
      this->Project(row, 0, 4 * n, h, this->weight, sums, team);
      for (int64_t j = team.lane; j < n; j += team.size) {
        const auto opened = [&](int index, T seen) {
          const T peep =
              has_peepholes ? this->bias[(index + 3) * n + j] * seen : 0;
          return Activated(this->gate, sums[index * n + j] + peep);
        };
        const T before = c ? c[j] : 0;
        const T state = Activated(candidate, sums[j]) * opened(1, before) +
                        before * opened(2, before);
        cell[row * n + j] = state;
        this->hidden[row * n + j] =
            opened(3, state) * Activated(of_cell, state);
      }
      team.Sync();
      h = this->hidden + row * n;
      c = cell + row * n;
    }
  }

  const T* first_cell;
  T* cell;
  bool has_peepholes;
  Activation candidate;
  Activation of_cell;
};

template <typename T>
struct SequenceGruFunctor : Recurrence<T> {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t sequence, Team team) const {
    const int64_t n = this->size;
    T* sums = this->scratch + sequence * this->width;
    const T* h =
        this->first_hidden ? this->first_hidden + sequence * n : nullptr;
    for (int64_t step = 0; step < this->LengthOf(sequence); ++step) {
      const int64_t row = this->RowAt(sequence, step);
      this->Project(row, 0, 2 * n, h, this->weight, sums, team);
      for (int64_t j = team.lane; j < n && h; j += team.size)
        sums[n + j] = Activated(this->gate, sums[n + j]) * h[j];
      team.Sync();
      this->Project(row, 2 * n, n, h ? sums + n : nullptr,
                    this->weight + 2 * n * n, sums, team);
      for (int64_t j = team.lane; j < n; j += team.size) {
        const T update = Activated(this->gate, sums[j]);
        const T fresh = Activated(candidate, sums[2 * n + j]);
        const T before = h ? h[j] : 0;
        this->hidden[row * n + j] =
            update_keeps ? update * before + (1 - update) * fresh
                         : (1 - update) * before + update * fresh;
      }
      team.Sync();
      h = this->hidden + row * n;
    }
  }

  Activation candidate;
  bool update_keeps;
};

template <typename T>
const T* DataOrNull(const ExecutionContext& ctx, Key slot) {
  return ctx.HasInput(slot) ? ctx.Input(slot).data<T>() : nullptr;
}

void RequireRowForEach(const ExecutionContext& ctx, Key slot,
                       const SegmentTable& table) {
  if (ctx.HasInput(slot) && ctx.Input(slot).dims()[0] != table.count()) {
    throw ValueError(slot.name(), " has the shape ", ctx.Input(slot).dims(),
                     "; expected a row for each of ", table.count(),
                     " sequences");
  }
}

// Calls `finish` with the shared part, to get the whole functor.
template <typename DeviceContext, typename T, typename Finish>
void RunRecurrence(const ExecutionContext& ctx, const Finish& finish) {
  const Tensor& input = ctx.Input("Input");
  const SegmentTable table(ctx, "Lengths", input.dims()[0]);
  RequireRowForEach(ctx, "H0", table);
  const int64_t size = ctx.Input("Weight").dims()[0];
  const int64_t width = input.dims()[1];
  Tensor scratch(input.dtype(), {table.count(), width}, input.place());
  const Recurrence<T> shared = {
      table.view(),
      input.data<T>(),
      ctx.Input("Weight").data<T>(),
      DataOrNull<T>(ctx, "Bias"),
      DataOrNull<T>(ctx, "H0"),
      ctx.AllocateOutput("Hidden", {table.rows(), size}).data<T>(),
      scratch.data<T>(),
      size,
      width,
      ctx.Attr<bool>("is_reverse"),
      ActivationOf(ctx, "gate_activation")};
  ForRows(ctx.device_context<DeviceContext>(), table.count(), width,
          10 + static_cast<double>(table.longest() * size) / 4,
          finish(shared, table));
}

template <typename DeviceContext, typename T>
class SequenceLstmKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    RunRecurrence<DeviceContext, T>(
        ctx, [&](const Recurrence<T>& shared, const SegmentTable& table) {
          RequireRowForEach(ctx, "C0", table);
          return SequenceLstmFunctor<T>{
              shared,
              DataOrNull<T>(ctx, "C0"),
              ctx.AllocateOutput("Cell", {table.rows(), shared.size})
                  .template data<T>(),
              ctx.Attr<bool>("use_peepholes"),
              ActivationOf(ctx, "candidate_activation"),
              ActivationOf(ctx, "cell_activation")};
        });
  }
};

template <typename DeviceContext, typename T>
class SequenceGruKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    RunRecurrence<DeviceContext, T>(
        ctx, [&](const Recurrence<T>& shared, const SegmentTable&) {
          return SequenceGruFunctor<T>{shared, ActivationOf(ctx, "activation"),
                                       ctx.Attr<bool>("origin_mode")};
        });
  }
};

// Returns the shape of a state for each row.
Dims InferStates(const InferContext& ctx, int64_t gates, int64_t biases) {
  RequireRank(ctx, "Weight", 2);
  const int64_t size = ctx.Input("Weight").dims[0];
  const int64_t width = framework::NumElements({gates, size});
  RequireShape(ctx, "Weight", {size, width});
  RequireShape(ctx, "Input", {kUnknownSize, width});
  RequireShape(ctx, "Bias", {1, framework::NumElements({biases, size})});
  RequireShape(ctx, "H0", {kUnknownSize, size});
  return {ctx.Input("Input").dims[0], size};
}

void InferStateTypes(InferContext& ctx) {
  const framework::DataType dtype = ctx.Input("Input").dtype;
  for (const framework::SlotDef& slot : ctx.def().inputs()) {
    if (slot.name != "Lengths") RequireType(ctx, Key(slot.name), dtype);
  }
  RequireIntegers(ctx, "Lengths");
  for (const framework::SlotDef& slot : ctx.def().outputs())
    ctx.Output(Key(slot.name)).dtype = dtype;
}

OpDef RecurrentOp(OpDef op) {
  LodTrait lod = {.inputs = {{"Input", "Lengths"}}};
  for (const framework::SlotDef& slot : op.outputs())
    lod.outputs.push_back({slot.name, "Lengths"});
  return op.Input("Lengths", Arity::kOptional)
      .Attr<bool>("is_reverse", "Whether each sequence is read from its end.",
                  false)
      .ChoiceAttr("gate_activation", "The gates' function.",
                  {"sigmoid", "tanh", "relu", "identity"})
      .InferType(InferStateTypes)
      .Access(framework::MemoryAccess::kAllocatesOutputs)
      .Precision(framework::PrecisionClass::kFloat32)
      .NoGrad()
      .Trait(lod)
      .Ignores({"is_test"});
}

}  // namespace

void RegisterSequenceRecurrentOps(framework::OpRegistry& ops) {
  const framework::Strings activations = {"tanh", "sigmoid", "relu",
                                          "identity"};
  ops.Add(
      RecurrentOp(OpDef("lstm",
                        "An LSTM over sequences. Input's columns are for "
                        "the candidate, and the input, "
                        "forget and output gates.")
                      .Input("Input")
                      .Input("H0", Arity::kOptional)
                      .Input("C0", Arity::kOptional)
                      .Input("Weight")
                      .Input("Bias")
                      .Output("Hidden")
                      .Output("Cell"))
          .Attr<bool>("use_peepholes",
                      "Whether Bias goes on with the three gates' weights "
                      "for the cell.",
                      true)
          .ChoiceAttr("candidate_activation", "The candidate's function.",
                      activations)
          .ChoiceAttr("cell_activation",
                      "The function between the cell and Hidden.", activations)
          .InferShape([](InferContext& ctx) {
            const Dims dims =
                InferStates(ctx, 4, ctx.Attr<bool>("use_peepholes") ? 7 : 4);
            RequireShape(ctx, "C0", {kUnknownSize, dims[1]});
            ctx.Output("Hidden").dims = ctx.Output("Cell").dims = dims;
          })
          .Kernels<SequenceLstmKernel>(framework::RealTypes())
          .SideOutputs({"BatchGate", "BatchCellPreAct"}));
  ops.Add(
      RecurrentOp(OpDef("gru",
                        "A GRU over sequences. Input's columns are for the "
                        "update and reset gates, and the "
                        "candidate. Weight holds the gates' matrix, and then "
                        "the candidate's.")
                      .Input("Input")
                      .Input("H0", Arity::kOptional)
                      .Input("Weight")
                      .Input("Bias", Arity::kOptional)
                      .Output("Hidden"))
          .ChoiceAttr("activation", "The candidate's function.", activations)
          .Attr<bool>("origin_mode",
                      "Whether the update gate is the old state's share, not "
                      "the candidate's.",
                      false)
          .InferShape([](InferContext& ctx) {
            ctx.Output("Hidden").dims = InferStates(ctx, 3, 3);
          })
          .Kernels<SequenceGruKernel>(framework::RealTypes())
          .SideOutputs({"BatchGate", "BatchResetHiddenPrev", "BatchHidden"}));
}

}  // namespace paddle::operators
