#include "paddle/io/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "platform/errors.h"

namespace paddle::io {
namespace {

[[noreturn]] void ThrowErrno() {
  throw IoError(std::generic_category().message(errno));
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : descriptor_(
          TEMP_FAILURE_RETRY(open(path.c_str(), O_RDONLY | O_CLOEXEC))) {
  if (descriptor_ < 0) ThrowErrno();
}

InputFile::~InputFile() { close(descriptor_); }

std::optional<size_t> InputFile::Remaining() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) ThrowErrno();
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return std::max<off_t>(status.st_size - lseek(descriptor_, 0, SEEK_CUR), 0);
}

size_t InputFile::Read(std::span<std::byte> buffer) {
  size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        read(descriptor_, &buffer[filled], buffer.size() - filled));
    if (count < 0) ThrowErrno();
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

std::string InputFile::ReadUpTo(size_t most) {
  constexpr size_t kChunk = 64 << 10;
  std::string bytes;
  bytes.reserve(std::min(most, Remaining().value_or(0) + kChunk));
  while (bytes.size() < most) {
    const size_t start = bytes.size();
    const size_t wanted = std::min(kChunk, most - start);
    bytes.resize(start + wanted);
    const size_t count =
        Read(std::as_writable_bytes(std::span(bytes).subspan(start)));
    bytes.resize(start + count);
    if (count < wanted) break;
  }
  return bytes;
}

}  // namespace paddle::io
