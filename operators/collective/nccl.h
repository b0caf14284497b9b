// Collective calls on a GPU's memory. They are queued on its stream.

#pragma once

#include "framework/tensor/tensor.h"
#include "platform/distributed/mpi.h"

namespace paddle::operators::nccl {

// Whether the build had NCCL's header, and the library is installed.
bool IsAvailable();

// Whether every rank has a GPU of its own, as NCCL needs. All must ask
// together.
bool RanksAreApart(const platform::mpi::Turn& turn, Place place);

// The tensors are dense, and alike on every rank. The first call needs the turn
// to introduce the ranks to each other. Each waits for its result, and throws
// DeviceError if a rank fails or PADDLET_COLLECTIVE_TIMEOUT_S passes.
void Sum(const platform::mpi::Turn& turn, const framework::Tensor& x,
         framework::Tensor& out);
void Broadcast(const platform::mpi::Turn& turn, const framework::Tensor& x,
               framework::Tensor& out, int root);

}  // namespace paddle::operators::nccl
