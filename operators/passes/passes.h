// The passes that know particular ops. framework/passes/pass.h has the others.

#pragma once

#include "framework/ir/graph.h"
#include "platform/device_context.h"

namespace paddle::operators {

// Drops `assign`. A value never changes, so a copy of it is no different. Nor
// is a 16-bit float that has been cast to float32 and back.
void RemoveCopies(framework::Graph& graph,
                  const platform::DeviceContext& device);

// Makes an elementwise op of each batch_norm whose statistics are constants.
void FreezeNorms(framework::Graph& graph,
                 const platform::DeviceContext& device);

// Converts now the weights of convolutions and products that are stored in a
// narrower type, unless a packed layer can keep them so.
void ConvertWeights(framework::Graph& graph,
                    const platform::DeviceContext& device);

// Makes one op, on the CPU, of two float32 products with a softmax between
// them.
void FuseAttention(framework::Graph& graph,
                   const platform::DeviceContext& device);

// Marks the convolutions that PackWeights is to give Winograd's method.
void ChooseWinograd(framework::Graph& graph,
                    const platform::DeviceContext& device);

// Lays out the constant weights of convolutions and products for the device's
// kernels, and joins to each the elementwise ops that follow. Sums may change
// their order.
void PackWeights(framework::Graph& graph,
                 const platform::DeviceContext& device);

// Joins packed layers that follow one another on the CPU, so that they can run
// a few lines at a time.
void ChainLayers(framework::Graph& graph,
                 const platform::DeviceContext& device);

// Keeps the channels last in memory from one convolution to the next.
void PutChannelsLast(framework::Graph& graph,
                     const platform::DeviceContext& device);

// Makes one op of each connected group of elementwise ops.
void FuseElementwiseOps(framework::Graph& graph,
                        const platform::DeviceContext& device);

}  // namespace paddle::operators
