#include "paddle/io/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "platform/base/text_internal.h"
#include "platform/errors.h"

namespace paddle::io {

InputFile::InputFile(const std::filesystem::path& path)
    : path_(path),
      descriptor_(
          TEMP_FAILURE_RETRY(open(path.c_str(), O_RDONLY | O_CLOEXEC))) {
  if (descriptor_ >= 0) return;
  const std::error_code code = platform::LastSystemError();
  if (code == std::errc::not_a_directory) archive_ = Archive::Containing(path);
  if (!archive_) throw IoError(code, path_);
  member_ = archive_->Find(path);
}

InputFile::~InputFile() {
  if (!archive_) close(descriptor_);
}

std::optional<size_t> InputFile::Remaining() const {
  if (archive_) return member_.size - position_;
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) Fail();
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return std::max<off_t>(status.st_size - lseek(descriptor_, 0, SEEK_CUR), 0);
}

size_t InputFile::Read(std::span<std::byte> buffer) {
  if (archive_) return ReadFromArchive(buffer);
  size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        read(descriptor_, &buffer[filled], buffer.size() - filled));
    if (count < 0) Fail();
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

std::string InputFile::ReadUpTo(size_t most) {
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

std::string InputFile::Peek(size_t most) const {
  if (archive_) {
    const size_t have = peeked_.size();
    peeked_.resize(std::clamp(most, have, member_.size - position_));
    archive_->Read(member_, position_ + have,
                   std::as_writable_bytes(std::span(peeked_).subspan(have)));
    return peeked_.substr(0, most);
  }
  std::string bytes(most, '\0');
  const ssize_t count = TEMP_FAILURE_RETRY(
      pread(descriptor_, bytes.data(), most, lseek(descriptor_, 0, SEEK_CUR)));
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

std::string InputFile::ReadAll(size_t limit) {
  std::string bytes;
  const bool is_too_large = Remaining().value_or(0) > limit ||
                            (bytes = ReadUpTo(limit + 1)).size() > limit;
  if (is_too_large) {
    throw ValueError("the file is larger than ", platform::FormatBytes(limit),
                     ", which is the limit");
  }
  return bytes;
}

size_t InputFile::Skip(size_t count) {
  if (const std::optional<size_t> remaining = Remaining();
      remaining && !archive_) {
    count = std::min(count, *remaining);
    if (lseek(descriptor_, static_cast<off_t>(count), SEEK_CUR) < 0) Fail();
    return count;
  }
  size_t skipped = 0;
  while (const size_t more = ReadUpTo(std::min(kChunk, count - skipped)).size())
    skipped += more;
  return skipped;
}

size_t InputFile::ReadFromArchive(std::span<std::byte> buffer) {
  buffer = buffer.first(std::min(buffer.size(), member_.size - position_));
  const size_t copied =
      peeked_.copy(reinterpret_cast<char*>(buffer.data()), buffer.size());
  peeked_.erase(0, copied);
  archive_->Read(member_, position_ + copied, buffer.subspan(copied));
  position_ += buffer.size();
  return buffer.size();
}

void InputFile::Fail() const {
  const std::error_code code = platform::LastSystemError();
  throw IoError(code, path_);
}

}  // namespace paddle::io
