#pragma once

#include <any>
#include <array>
#include <cstdint>
#include <list>
#include <optional>
#include <span>
#include <vector>

#include "framework/tensor/tensor.h"
#include "platform/base/function_ref.h"
#include "platform/cuda/recorder.h"

namespace paddle::framework {

// Replays runs of fixed shapes as CUDA graphs. A graph is tied to addresses, so
//
//  - an input that moves, and a new result, are copied through fixed buffers;
//  - the state is written to two fixed buffers by turns.
//
// A run is recorded the second time that its shapes and addresses come.
class Replayer {
 public:
  struct Operands {
    // The inputs, and then the state, on any places.
    std::span<const Tensor> reads;
    std::span<const Tensor> outputs;  // The caller's.
    // The destinations: those of `outputs` that are on the GPU, and then the
    // new state. The others are undefined.
    std::span<Tensor> results;
  };
  // Computes the results, which are all defined, from `reads` on the GPU, and
  // leaves no memory allocated. What it returns is kept with the graph.
  using Work = platform::FunctionRef<std::any(std::span<const Tensor> reads,
                                              std::span<Tensor> results)>;

  Replayer(Place place, size_t inputs, size_t steps);

  // Each run starts with this. Returns whether it has a graph.
  bool Find(const Operands& operands);
  // If not, and its shapes are static: gives the state its destinations, and
  // returns whether the run has now been recorded.
  bool TryRecord(const Operands& operands, std::span<const TensorMeta> results,
                 Work work);
  // Defines all the results, and returns what the work did.
  const std::any& Replay(const Operands& operands);

  void Forget();
  // The GPU memory that it holds.
  size_t bytes() const;

 private:
  struct Graph {
    platform::cuda::Recording launch;
    std::any context;
    // Where a read or result is copied to or from. Undefined if it is not.
    std::vector<Tensor> read_buffers;
    std::vector<Tensor> result_buffers;
  };
  struct Run {
    std::vector<int64_t> key;
    int times = 0;
    bool is_hopeless = false;
    std::optional<Graph> graph;
  };
  struct Input {
    const void* address = nullptr;
    bool has_moved = false;
  };

  bool IsCopied(const Operands& operands, size_t read) const;
  void AppendToKey(const Tensor& tensor, bool with_address);
  bool ProvideState(const Operands& operands,
                    std::span<const TensorMeta> results);
  bool IsWorthRecording(const Operands& operands,
                        std::span<const TensorMeta> results) const;
  Graph Record(const Operands& operands, std::span<const TensorMeta> results,
               Work work);
  void ForgetGraphs();

  const Place place_;
  const size_t steps_;
  const size_t most_bytes_;
  std::vector<Input> inputs_;
  uint64_t count_ = 0;  // Of the runs so far.
  std::array<std::vector<Tensor>, 2> state_buffers_;
  size_t state_bytes_ = 0;  // Of both.
  std::optional<platform::cuda::Recorder> recorder_;
  std::list<Run> runs_;  // The current one is first.
  std::vector<int64_t> key_;
};

}  // namespace paddle::framework
