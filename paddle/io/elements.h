#pragma once

#include <cstddef>
#include <span>

#include "framework/tensor/tensor.h"
#include "paddle/io/input_file.h"
#include "platform/files/atomic_file.h"

namespace paddle::io {

std::span<std::byte> BytesOf(framework::Tensor& tensor);

// The file's next bytes, as a tensor. Throws ValueError if there are too few.
framework::Tensor ReadElements(InputFile& file,
                               const framework::TensorMeta& meta);

// Writes those of a CPU tensor with any strides, in row-major order.
void WriteElements(const framework::Tensor& tensor, platform::AtomicFile& file);

}  // namespace paddle::io
