#include "paddle/io/npy_writer.h"

#include "paddle/io/elements.h"
#include "paddle/io/npy.h"
#include "paddle/io/npy_header.h"
#include "platform/errors.h"

namespace paddle {
namespace io {

void WriteNpy(const framework::Tensor& tensor, platform::AtomicFile& file) {
  if (!tensor.defined()) throw ValueError("cannot save an undefined tensor");
  const framework::Tensor host = tensor.To(CPUPlace());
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
