#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "framework/passes/make_node.h"
#include "framework/passes/pass.h"
#include "framework/passes/pattern.h"
#include "framework/tensor/kept_weights.h"
#include "operators/engines/conv/cpu/finite.h"
#include "operators/engines/conv/cpu/panels.h"
#include "operators/engines/gemm/matmul.h"
#include "operators/math/matmul_ops.h"
#include "operators/nn/conv_ops.h"
#include "operators/passes/packing/gpu_layer_op.h"
#include "operators/passes/packing/packed_op.h"
#include "operators/passes/packing/units.h"
#include "operators/passes/packing/weights.h"
#include "operators/passes/passes.h"
#include "operators/passes/ranks.h"

namespace paddle::operators {
namespace {

using framework::Dataflow;
using framework::Graph;
using framework::InferContext;
using framework::Ints;
using framework::Node;
using framework::Tensor;
using framework::ValueId;
using framework::match::Any;
using framework::match::Constant;
using framework::match::Op;
using Form = PackedLayer::Form;

enum class Method : uint8_t {
  kDirect,
  kDepthwise,
  kWinograd,
  kTiling,
  kPhases
};

// How an op's weights are to be packed.
struct Packing {
  bool is_transposed() const {
    return method == Method::kTiling || method == Method::kPhases;
  }

  // Scaling the sums costs next to nothing where they are long, and leaves
  // panels from which the weights can be restored.
  bool has_long_sums() const {
    constexpr int64_t kLongSum = 512;
    return !is_transposed() && input_unit == 0 &&
           filter.numel() / filter.dims()[0] >= kLongSum;
  }

  Form form;
  Method method;
  ValueId weights;
  Tensor filter;  // A view of those.
  int64_t groups = 1;
  double scale = 1;
  std::array<int64_t, 2> strides{};  // For kPhases.
  Quantised input{};                 // What a layer that sums bytes reads.
  double input_unit = 0;             // See FindUnits.
};

// A weight that has been packed, for the other ops that read it in that way.
struct Packed {
  using Way =
      std::tuple<Method, int64_t, Form, framework::Dims, framework::Dims,
                 std::array<int64_t, 2>, Quantiser, double>;
  static Way WayOf(const Packing& packing) {
    return {packing.method,          packing.groups,           packing.form,
            packing.filter.dims(),   packing.filter.strides(), packing.strides,
            packing.input.quantiser, packing.input_unit};
  }

  Way way;
  std::shared_ptr<const PackedFilter> filter;
  bool sums_bytes = false;
  Tensor on_gpu;
};

std::unique_ptr<PackedFilter> PackFilter(const Packing& packing,
                                         const FilterSource& source) {
  switch (packing.method) {
    case Method::kDepthwise:
      return PackDepthwise(source);
    case Method::kWinograd:
      return PackWinograd(source);
    case Method::kTiling:
      return PackTransposed(source);
    case Method::kPhases:
      return PackPhases(source, packing.strides);
    default:
      return PackDirect(source);
  }
}

// The node's second input, if the op has the trait and that can be packed.
template <typename Trait>
const Tensor* WeightsOf(const Dataflow& dataflow, const Node& node) {
  const Tensor* weights = nullptr;
  if (!dataflow.Matches(node, Op<Trait>(Any(), Constant(&weights))))
    return nullptr;
  const bool has_kernels =
      weights->dtype() == framework::DataType::kFloat32 ||
      (IsHalf(weights->dtype()) && !weights->place().is_cpu());
  return has_kernels && weights->numel() > 0 ? weights : nullptr;
}

// With few channels the transforms cost more than they save.
bool SuitsWinograd(const Convolution& convolution,
                   const framework::Dims& filter) {
  const auto is_plain = [](const WindowAxis& axis) {
    return axis.kernel_size == 3 && axis.stride == 1;
  };
  return convolution.groups == 1 && convolution.window.rank == 2 &&
         std::ranges::all_of(convolution.window, is_plain) &&
         std::min(filter[0], filter[1]) >= 16;
}

bool TilesItsResult(const InferContext& op, const Convolution& convolution) {
  const auto abuts = [](const WindowAxis& axis) {
    return axis.kernel_size == axis.stride && axis.dilation == 1 &&
           axis.pad_before == 0 && axis.pad_after == 0;
  };
  return std::ranges::all_of(convolution.window, abuts) &&
         op.Attr<std::string>("padding_algorithm") != "SAME" &&
         op.Attr<Ints>("output_size").empty() &&
         std::ranges::all_of(op.Attr<Ints>("output_padding"),
                             [](int64_t n) { return n == 0; });
}

std::optional<Packing> PackingForConvolution(const InferContext& op,
                                             const Tensor& filter) {
  const Convolution convolution = ConvolutionOf(op);
  if (convolution.window.rank != 2 ||
      (filter.place().is_cpu() && !IsFiniteFilter(filter)))
    return std::nullopt;
  Packing packing = {
      op.Attr<std::string>("data_format") == "NHWC" ? Form::kNhwc : Form::kNchw,
      Method::kDirect, op.node().inputs.ids[1], filter, convolution.groups};
  if (op.def().trait<ConvTrait>()->is_transposed) {
    if (convolution.groups > 1) return std::nullopt;
    packing.method = Method::kTiling;
    if (filter.place().is_cpu() && !TilesItsResult(op, convolution)) {
      if (!std::ranges::all_of(convolution.window, [](const WindowAxis& axis) {
            return axis.kernel_size >= axis.stride && axis.dilation == 1;
          }))
        return std::nullopt;
      packing.method = Method::kPhases;
      packing.strides = {convolution.window[0].stride,
                         convolution.window[1].stride};
    }
  } else if (filter.dims()[1] == 1 && filter.dims()[0] == convolution.groups) {
    packing.method = Method::kDepthwise;
  } else if (op.node().payload.type() == typeid(Winograd)) {
    packing.method = Method::kWinograd;
  }
  return packing;
}

std::optional<Packing> PackingForProduct(const InferContext& op,
                                         ValueId weights, const Tensor& y) {
  if (op.Input("X").dims.rank() < 2 || y.rank() != 2 ||
      op.Attr<bool>("trans_x"))
    return std::nullopt;
  const Tensor rows = op.Attr<bool>("trans_y") ? y : Transposed(y);
  return Packing{
      Form::kRows, Method::kDirect,
      weights,     rows.Reshape({rows.dims()[0], rows.dims()[1], 1, 1}),
      1,           op.Attr<double>("alpha")};
}

std::optional<Packing> PackingFor(const Dataflow& dataflow,
                                  const InferContext& op) {
  const Node& node = op.node();
  if (const Tensor* filter = WeightsOf<ConvTrait>(dataflow, node))
    return PackingForConvolution(op, *filter);
  if (const Tensor* matrix = WeightsOf<MatMulTrait>(dataflow, node))
    return PackingForProduct(op, node.inputs.ids[1], *matrix);
  if (const ValueId id = HalfWeightsOf(dataflow, node); id >= 0)
    return PackingForProduct(op, id, *dataflow.graph().FindConstant(id));
  return std::nullopt;
}

class Packer {
 public:
  // `loops` is null for a GPU.
  Packer(Graph& graph, const NetworkLoops* loops)
      : graph_(graph),
        loops_(loops),
        nodes_(graph.mutable_nodes()),
        dataflow_(graph),
        metas_(graph.metas()),
        uses_(graph.CountUses()),
        units_(FindUnits(graph)),
        unsure_ranks_(graph) {}

  // Returns whether a layer took in a quantiser, whose ops may now be dead.
  bool Run() {
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      std::optional<Packing> packing =
          PackingFor(dataflow_, InferContext(nodes_[i], metas_.data()));
      if (!packing) continue;
      const ValueId x = nodes_[i].inputs.ids[0];
      if (loops_ != nullptr && !packing->is_transposed() && units_[x] > 0) {
        packing->input_unit = units_[x];
        packing->input =
            FindQuantiser(dataflow_, metas_.data(), x)
                .value_or(Quantised{x, {static_cast<float>(1 / units_[x])}});
      }
      Pack(i, *packing);
    }
    std::erase_if(nodes_, [](const Node& node) { return node.def == nullptr; });
    return has_quantisers_;
  }

 private:
  // The new node takes the place of its last member, so that a residual is
  // computed before it.
  void Pack(int index, const Packing& packing) {
    const ValueId x = nodes_[index].inputs.ids[0];
    const ValueId operand = nodes_[index].inputs.ids[1];
    const ValueId weights = packing.weights;
    ValueId result = nodes_[index].outputs.ids[0];
    const framework::Dims& filter = packing.filter.dims();
    framework::Dims dims = metas_[result].dims;
    const int axis = packing.form == Form::kNchw ? 1 : dims.rank() - 1;
    dims[axis] = filter[packing.is_transposed() ? 1 : 0];
    std::vector<Packed>& earlier = packed_[weights];
    const bool is_shared = uses_[weights] > 1 || !earlier.empty();
    Epilogue epilogue({metas_[result].dtype, dims}, axis, packing.scale,
                      is_shared || IsHalf(packing.filter.dtype()),
                      loops_ != nullptr);
    if (packing.is_transposed() && loops_ != nullptr) epilogue.RefuseResidual();

    std::vector<Node> members;
    members.push_back(std::exchange(nodes_[index], {}));
    while (const Node* reader = dataflow_.OnlyReaderOf(result)) {
      if (unsure_ranks_.Affect(*reader) ||
          !epilogue.Absorb(graph_, InferContext(*reader, metas_.data()),
                           result))
        break;
      index = static_cast<int>(reader - nodes_.data());
      result = reader->outputs.ids[0];
      members.push_back(std::exchange(nodes_[index], {}));
    }
    Node packed = MakeNode(
        loops_ != nullptr ? PackedOp() : GpuLayerOp(), members.front().position,
        {{"X", {x}}, {"Residual", epilogue.residual()}}, {{"Out", {result}}});
    packed.members = std::move(members);
    const Packed::Way way = Packed::WayOf(packing);
    auto same = std::ranges::find(earlier, way, &Packed::way);
    if (same == earlier.end()) {
      same = earlier.insert(same, {way});
      packed.payload_bytes = ByteSize(packing.filter.meta());
    }
    packed.payload = loops_ != nullptr ? ForCpu(packing, std::move(epilogue),
                                                packed.members.size(), *same)
                                       : ForGpu(packing, epilogue, *same);
    if (same->sums_bytes && packing.input.source != x) {
      has_quantisers_ = true;
      packed.inputs.ids[0] = packing.input.source;
      packed.members.front().inputs.ids[0] = packing.input.source;
    }
    // At once, so that the next layer can have the memory.
    if (operand != weights && --uses_[operand] == 0)
      nodes_[dataflow_.ProducerOf(operand) - nodes_.data()] = {};  // The cast.
    if (uses_[operand] == 0 || operand == weights) {
      if (--uses_[weights] == 0) graph_.DropConstant(weights);
    }
    nodes_[index] = std::move(packed);
  }

  std::any ForCpu(const Packing& packing, Epilogue epilogue, size_t num_members,
                  Packed& packed) const {
    const framework::Dims& filter = packing.filter.dims();
    if (packing.has_long_sums()) epilogue.ScaleSumsInsteadOfWeights();
    const auto layer = std::make_shared<PackedLayer>(
        PackedLayer{*loops_, packing.form, filter[1], std::move(epilogue)});
    layer->epilogue.Complete(
        packing.method == Method::kTiling ? filter[2] * filter[3] : 1);
    if (!packed.filter) {
      const FilterSource source = {*loops_, packing.filter, packing.groups,
                                   layer->epilogue.scales()};
      if (packing.input_unit > 0 && packing.method != Method::kDepthwise)
        packed.filter =
            TryPackInt8(source, packing.input.quantiser, packing.input_unit);
      packed.sums_bytes = packed.filter != nullptr;
      if (!packed.sums_bytes) packed.filter = PackFilter(packing, source);
      if (std::ranges::all_of(layer->epilogue.scales(),
                              [](double scale) { return scale == 1; }))
        OfferToRestore(packing, packed.filter);
    }
    layer->filter = packed.filter;
    layer->weight_bytes = ByteSize(packing.filter.meta());
    layer->num_members = num_members;
    layer->may_chain =
        packing.form == Form::kNchw && layer->filter->may_chain();
    return PackedPayload{layer};
  }

  void OfferToRestore(const Packing& packing,
                      const std::shared_ptr<const PackedFilter>& packed) const {
    const Tensor& weights = *graph_.FindConstant(packing.weights);
    if (graph_.kept_weights() == nullptr || packed->panels() == nullptr ||
        uses_[packing.weights] > 1 || !weights.is_contiguous())
      return;
    graph_.kept_weights()->Supersede(
        weights, [packed, meta = weights.meta(), dims = packing.filter.dims(),
                  strides = packing.filter.strides()] {
          const Tensor restored(meta.dtype, meta.dims);
          packed->panels()->CopyTo(restored.View(dims, strides));
          return restored;
        });
  }

  static std::any ForGpu(const Packing& packing, const Epilogue& epilogue,
                         Packed& packed) {
    GpuLayerPayload layer = std::make_shared<GpuLayer>(
        packing.form, packed.on_gpu.defined() ? packed.on_gpu : packing.filter,
        packing.is_transposed(), epilogue);
    packed.on_gpu = layer->filter;
    return layer;
  }

  Graph& graph_;
  const NetworkLoops* const loops_;
  std::vector<Node>& nodes_;  // One that has been fused is left empty.
  const Dataflow dataflow_;
  // By ValueId.
  std::vector<framework::TensorMeta> metas_;
  std::vector<int> uses_;
  const std::vector<double> units_;
  const UnsureRanks unsure_ranks_;
  std::map<ValueId, std::vector<Packed>> packed_;
  bool has_quantisers_ = false;
};

}  // namespace

void ChooseWinograd(Graph& graph, const platform::DeviceContext& device) {
  if (graph.constants().empty() || !device.GetPlace().is_cpu()) return;
  std::vector<framework::TensorMeta> metas = graph.metas();
  const Dataflow dataflow(graph);
  for (Node& node : graph.mutable_nodes()) {
    const Tensor* filter = WeightsOf<ConvTrait>(dataflow, node);
    if (filter != nullptr &&
        SuitsWinograd(ConvolutionOf(InferContext(node, metas.data())),
                      filter->dims()))
      node.payload = Winograd();
  }
}

void PackWeights(Graph& graph, const platform::DeviceContext& device) {
  if (graph.constants().empty()) return;
  if (!device.GetPlace().is_cpu()) {
    Packer(graph, nullptr).Run();
    return;
  }
  const NetworkLoops* loops = FindNetworkLoops(platform::ActiveIsa());
  if (loops == nullptr) return;
  std::vector<framework::TensorMeta> metas = graph.metas();
  ScaleAfterLayers(
      graph, device, [&, dataflow = Dataflow(graph)](const Node& node) {
        return PackingFor(dataflow, InferContext(node, metas.data()))
            .has_value();
      });
  if (Packer(graph, loops).Run()) framework::RemoveDeadOps(graph, device);
}

}  // namespace paddle::operators
