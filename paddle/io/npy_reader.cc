#include <algorithm>
#include <span>
#include <string>

#include "paddle/io/input_file.h"
#include "paddle/io/npy.h"
#include "paddle/io/npy_header.h"
#include "platform/errors.h"

namespace paddle {
namespace {

using framework::DataType;
using framework::Dims;
using framework::Tensor;
using framework::TensorMeta;

std::span<std::byte> BytesOf(Tensor& tensor) {
  return {tensor.raw_data(), static_cast<size_t>(ByteSize(tensor.meta()))};
}

// The header's word is not enough to allocate on: the bytes must be there.
Tensor ReadElements(io::InputFile& file, const TensorMeta& meta) {
  const size_t needed = ByteSize(meta);
  const auto require_all = [&](size_t present) {
    if (present >= needed) return;
    throw ValueError("the file is truncated: ", meta, " takes ", needed,
                     " bytes, and the header is followed by ", present);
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

void SwapByteOrder(Tensor& tensor) {
  VisitDataType(tensor.dtype(), [bytes = BytesOf(tensor)]<typename T>() {
    for (size_t i = 0; i < bytes.size(); i += sizeof(T)) {
      std::ranges::reverse(bytes.subspan(i, sizeof(T)));
    }
  });
}

// NumPy takes any non-zero byte for true, and C++ only 1.
void NormaliseBools(Tensor& tensor) {
  for (std::byte& byte : BytesOf(tensor)) byte = std::min(byte, std::byte{1});
}

// Reads dense elements with the first axis changing fastest.
Tensor FromFortranOrder(const Tensor& elements) {
  Dims strides;
  int64_t stride = 1;
  for (const int64_t size : elements.dims()) {
    strides.push_back(stride);
    stride *= size;
  }
  return elements.View(elements.dims(), strides).Contiguous();
}

}  // namespace

Tensor LoadNpy(const std::filesystem::path& path) {
  try {
    io::InputFile file(path);
    const io::NpyHeader header = io::ReadNpyHeader(file);
    Tensor tensor = ReadElements(file, header.meta);
    if (header.big_endian) SwapByteOrder(tensor);
    if (tensor.dtype() == DataType::kBool) NormaliseBools(tensor);
    return header.fortran_order ? FromFortranOrder(tensor) : tensor;
  } catch (Error& error) {
    error.AddContext("cannot read " + Quote(path.native()));
    throw;
  }
}

}  // namespace paddle
