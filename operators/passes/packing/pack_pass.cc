#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "framework/passes/make_node.h"
#include "framework/passes/pattern.h"
#include "operators/engines/gemm/matmul.h"
#include "operators/math/matmul_ops.h"
#include "operators/nn/conv_ops.h"
#include "operators/passes/packing/gpu_layer_op.h"
#include "operators/passes/packing/packed_op.h"
#include "operators/passes/passes.h"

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

// How an op's weights are to be packed.
struct Packing {
  Form form;
  std::unique_ptr<PackedFilter> (*pack)(const FilterSource&);
  Tensor filter;
  int64_t groups = 1;
  double scale = 1;
};

// A weight that has been packed, for the other ops that read it in that way.
struct Packed {
  using Way = std::tuple<decltype(Packing::pack), int64_t, Form,
                         framework::Dims, framework::Dims>;
  Way way;  // With the groups, the form, and the filter's sizes and strides.
  std::shared_ptr<const PackedFilter> filter;
  Tensor on_gpu;
};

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

// With few channels the transforms cost more than they save, and with many the
// weights are too large to read for a few tiles.
bool SuitsWinograd(const Convolution& convolution,
                   const framework::Dims& filter) {
  const auto is_plain = [](const WindowAxis& axis) {
    return axis.kernel_size == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  return convolution.groups == 1 && convolution.window.rank == 2 &&
         std::ranges::all_of(convolution.window, is_plain) &&
         std::min(filter[0], filter[1]) >= 16 &&
         filter[0] * filter[1] <= int64_t{128} * 128;
}

bool TilesItsResult(const InferContext& op, const Convolution& convolution) {
  const auto abuts = [](const WindowAxis& axis) {
    return axis.kernel_size == axis.stride && axis.dilation == 1 &&
           axis.pad_before == 0 && axis.pad_after == 0;
  };
  return convolution.groups == 1 &&
         std::ranges::all_of(convolution.window, abuts) &&
         op.Attr<std::string>("padding_algorithm") != "SAME" &&
         op.Attr<Ints>("output_size").empty() &&
         std::ranges::all_of(op.Attr<Ints>("output_padding"),
                             [](int64_t n) { return n == 0; });
}

std::optional<Packing> PackingForConvolution(const InferContext& op,
                                             const Tensor& filter) {
  const Convolution convolution = ConvolutionOf(op);
  if (convolution.window.rank != 2) return std::nullopt;
  Packing packing = {
      op.Attr<std::string>("data_format") == "NHWC" ? Form::kNhwc : Form::kNchw,
      PackDirect, filter, convolution.groups};
  if (op.def().trait<ConvTrait>()->is_transposed) {
    if (filter.place().is_cpu() ? !TilesItsResult(op, convolution)
                                : convolution.groups > 1)
      return std::nullopt;
    packing.pack = PackTransposed;
  } else if (filter.dims()[1] == 1 && filter.dims()[0] == convolution.groups) {
    packing.pack = PackDepthwise;
  } else if (op.node().payload.type() == typeid(Winograd)) {
    packing.pack = PackWinograd;
  }
  return packing;
}

std::optional<Packing> PackingForProduct(const InferContext& op,
                                         const Tensor& y) {
  if (op.Input("X").dims.rank() < 2 || y.rank() != 2 ||
      op.Attr<bool>("trans_x"))
    return std::nullopt;
  const Tensor rows = op.Attr<bool>("trans_y") ? y : Transposed(y);
  return Packing{Form::kRows, PackDirect,
                 rows.Reshape({rows.dims()[0], rows.dims()[1], 1, 1}), 1,
                 op.Attr<double>("alpha")};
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
        may_change_rank_(metas_.size()) {
    for (const Node& node : nodes_) {
      const bool is_unsure =
          node.def->access() == framework::MemoryAccess::kDynamic ||
          (node.def->trait<ConvTrait>() == nullptr && RanksMayChange(node));
      for (const ValueId id : node.outputs.ids)
        may_change_rank_[id] = is_unsure;
    }
  }

  void Run() {
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      if (const std::optional<Packing> packing = PackingFor(nodes_[i]))
        Pack(i, *packing);
    }
    std::erase_if(nodes_, [](const Node& node) { return node.def == nullptr; });
  }

 private:
  std::optional<Packing> PackingFor(const Node& node) {
    const InferContext op(node, metas_.data());
    if (const Tensor* filter = WeightsOf<ConvTrait>(dataflow_, node))
      return PackingForConvolution(op, *filter);
    if (const Tensor* matrix = WeightsOf<MatMulTrait>(dataflow_, node))
      return PackingForProduct(op, *matrix);
    return std::nullopt;
  }

  // The new node takes the place of its last member, so that a residual is
  // computed before it.
  void Pack(int index, const Packing& packing) {
    const ValueId x = nodes_[index].inputs.ids[0];
    const ValueId weights = nodes_[index].inputs.ids[1];
    ValueId result = nodes_[index].outputs.ids[0];
    const framework::Dims& filter = packing.filter.dims();
    const bool tiles = packing.pack == PackTransposed;
    framework::Dims dims = metas_[result].dims;
    const int axis = packing.form == Form::kNchw ? 1 : dims.rank() - 1;
    dims[axis] = filter[tiles ? 1 : 0];
    std::vector<Packed>& earlier = packed_[weights];
    const bool is_shared = uses_[weights] > 1 || !earlier.empty();
    Epilogue epilogue({packing.filter.dtype(), dims}, axis, packing.scale,
                      is_shared);
    if (tiles && loops_ != nullptr) epilogue.RefuseResidual();

    std::vector<Node> members;
    members.push_back(std::exchange(nodes_[index], {}));
    while (const Node* reader = dataflow_.OnlyReaderOf(result)) {
      if (RanksMayChange(*reader) ||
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
    const Packed::Way way = {packing.pack, packing.groups, packing.form, filter,
                             packing.filter.strides()};
    auto same = std::ranges::find(earlier, way, &Packed::way);
    if (same == earlier.end()) {
      same = earlier.insert(same, {way});
      packed.payload_bytes = ByteSize(packing.filter.meta()) *
                             (packing.pack == PackWinograd ? 5 : 1);
    }
    packed.payload = loops_ != nullptr
                         ? ForCpu(packing, std::move(epilogue), *same)
                         : ForGpu(packing, epilogue, *same);
    // At once, so that the next layer can have the memory.
    if (--uses_[weights] == 0) graph_.DropConstant(weights);
    nodes_[index] = std::move(packed);
  }

  std::any ForCpu(const Packing& packing, Epilogue epilogue,
                  Packed& packed) const {
    const framework::Dims& filter = packing.filter.dims();
    const auto layer = std::make_shared<PackedLayer>(
        PackedLayer{*loops_, packing.form, filter[1], std::move(epilogue)});
    layer->epilogue.Complete(
        packing.pack == PackTransposed ? filter[2] * filter[3] : 1);
    if (!packed.filter) {
      packed.filter = packing.pack(
          {*loops_, packing.filter, packing.groups, layer->epilogue.scales()});
    }
    layer->filter = packed.filter;
    return PackedPayload(layer);
  }

  static std::any ForGpu(const Packing& packing, const Epilogue& epilogue,
                         Packed& packed) {
    GpuLayerPayload layer = std::make_shared<GpuLayer>(
        packing.form, packed.on_gpu.defined() ? packed.on_gpu : packing.filter,
        packing.pack == PackTransposed, epilogue);
    packed.on_gpu = layer->filter;
    return layer;
  }

  // After control flow, ranks may differ from the graph's, and so may the way
  // in which operands line up.
  bool RanksMayChange(const Node& node) const {
    return std::ranges::any_of(
        node.inputs.ids, [this](ValueId id) { return may_change_rank_[id]; });
  }

  Graph& graph_;
  const NetworkLoops* const loops_;
  std::vector<Node>& nodes_;  // One that has been fused is left empty.
  const Dataflow dataflow_;
  // By ValueId.
  std::vector<framework::TensorMeta> metas_;
  std::vector<int> uses_;
  std::vector<bool> may_change_rank_;
  std::map<ValueId, std::vector<Packed>> packed_;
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
  if (!device.GetPlace().is_cpu()) return Packer(graph, nullptr).Run();
  if (const NetworkLoops* loops = FindNetworkLoops(platform::ActiveIsa()))
    Packer(graph, loops).Run();
}

}  // namespace paddle::operators
