#include <algorithm>
#include <span>
#include <string>

#include "paddle/io/elements.h"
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

void SwapByteOrder(Tensor& tensor) {
  VisitDataType(tensor.dtype(), [bytes = io::BytesOf(tensor)]<typename T>() {
    for (size_t i = 0; i < bytes.size(); i += sizeof(T)) {
      std::ranges::reverse(bytes.subspan(i, sizeof(T)));
    }
  });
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
    Tensor tensor = io::ReadElements(file, header.meta);
    if (header.big_endian) SwapByteOrder(tensor);
    return header.fortran_order ? FromFortranOrder(tensor) : tensor;
  } catch (Error& error) {
    error.AddContext("cannot read " + Quote(path.native()));
    throw;
  }
}

}  // namespace paddle
