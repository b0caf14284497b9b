#include "paddle/io/elements.h"

#include <algorithm>
#include <optional>
#include <string>

#include "platform/errors.h"

namespace paddle::io {
namespace {

using framework::Tensor;
using framework::TensorMeta;

// NumPy takes any non-zero byte for true, and C++ only 1.
void NormaliseBools(Tensor& tensor) {
  for (std::byte& byte : BytesOf(tensor)) byte = std::min(byte, std::byte{1});
}

// The header's word is not enough to allocate on: the bytes must be there.
Tensor ReadAsStored(InputFile& file, const TensorMeta& meta) {
  const size_t needed = ByteSize(meta);
  const auto require_all = [&](size_t present) {
    if (present >= needed) return;
    throw ValueError("the file is truncated: ", meta, " takes ", needed,
                     " bytes, and there are only ", present);
  };
  if (const std::optional<size_t> remaining = file.Remaining()) {
    require_all(*remaining);
    Tensor tensor(meta.dtype, meta.dims);
    require_all(file.Read(BytesOf(tensor)));
    return tensor;
  }
  const std::string piped = file.ReadUpTo(needed);
  require_all(piped.size());
  Tensor tensor(meta.dtype, meta.dims);
  std::ranges::copy(std::as_bytes(std::span(piped)), tensor.raw_data());
  return tensor;
}

}  // namespace

std::span<std::byte> BytesOf(Tensor& tensor) {
  return {tensor.raw_data(), static_cast<size_t>(ByteSize(tensor.meta()))};
}

Tensor ReadElements(InputFile& file, const TensorMeta& meta) {
  Tensor tensor = ReadAsStored(file, meta);
  if (tensor.dtype() == framework::DataType::kBool) NormaliseBools(tensor);
  return tensor;
}

void WriteElements(const Tensor& tensor, platform::AtomicFile& file) {
  // A view is made dense in pieces, since it may be far larger than its memory.
  constexpr int64_t kMostPieceBytes = 8 << 20;
  const int64_t bytes = ByteSize(tensor.meta());
  if (tensor.is_contiguous() || bytes <= kMostPieceBytes) {
    const Tensor dense = tensor.Contiguous();
    file.Write({reinterpret_cast<const char*>(dense.raw_data()),
                static_cast<size_t>(bytes)});
    return;
  }
  int axis = 0;
  while (tensor.dims()[axis] == 1) ++axis;
  const int64_t size = tensor.dims()[axis];
  WriteElements(tensor.Slice(axis, 0, size / 2), file);
  WriteElements(tensor.Slice(axis, size / 2, size - size / 2), file);
}

}  // namespace paddle::io
