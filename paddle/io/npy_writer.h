#pragma once

#include "framework/tensor/tensor.h"
#include "platform/files/atomic_file.h"

namespace paddle::io {

// SaveNpy without the commit, for files that must appear together.
void WriteNpy(const framework::Tensor& tensor, platform::AtomicFile& file);

}  // namespace paddle::io
