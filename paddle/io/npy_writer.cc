#include "paddle/io/npy_writer.h"

#include "paddle/io/npy.h"
#include "paddle/io/npy_header.h"
#include "platform/errors.h"

namespace paddle {
namespace io {
namespace {

using framework::Tensor;

// A view is made dense in pieces, since it may be far larger than its memory.
constexpr int64_t kMostPieceBytes = 8 << 20;

void WriteElements(const Tensor& tensor, platform::AtomicFile& file) {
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

}  // namespace

void WriteNpy(const Tensor& tensor, platform::AtomicFile& file) {
  if (!tensor.defined()) throw ValueError("cannot save an undefined tensor");
  const Tensor host = tensor.To(CPUPlace());
  file.Write(FormatNpyHeader(host.meta()));
  WriteElements(host, file);
}

}  // namespace io

void SaveNpy(const std::filesystem::path& path,
             const framework::Tensor& tensor) {
  platform::AtomicFile file(path);
  io::WriteNpy(tensor, file);
  file.Commit();
}

}  // namespace paddle
