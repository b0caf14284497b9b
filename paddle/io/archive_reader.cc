#include "paddle/io/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <new>
#include <string_view>
#include <system_error>

#include "platform/errors.h"

namespace paddle::io {
namespace {

// libarchive converts names to the locale's encoding, and loses a zip's UTF-8
// names in the "C" locale. This changes only the calling thread's locale.
class ScopedUtf8Locale {
 public:
  ScopedUtf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  ~ScopedUtf8Locale() { uselocale(previous_); }
  ScopedUtf8Locale(const ScopedUtf8Locale&) = delete;
  ScopedUtf8Locale& operator=(const ScopedUtf8Locale&) = delete;

 private:
  locale_t previous_;
};

std::string TextOrEmpty(const char* text) {
  return text == nullptr ? "" : text;
}

ArchiveReader::Entry Describe(archive_entry* header) {
  using enum ArchiveReader::Entry::Kind;
  ArchiveReader::Entry entry = {
      .name = TextOrEmpty(archive_entry_pathname(header)),
      .size = static_cast<uint64_t>(archive_entry_size(header))};
  if (const char* target = archive_entry_hardlink(header)) {
    entry.kind = kHardLink;
    entry.target = target;
  } else if (archive_entry_filetype(header) == AE_IFLNK) {
    entry.kind = kSymbolicLink;
    entry.target = TextOrEmpty(archive_entry_symlink(header));
  } else if (archive_entry_filetype(header) == AE_IFREG) {
    entry.kind = kFile;
  }
  return entry;
}

}  // namespace

// The file is read through zlib, which passes on a plain one as it is.
// libarchive's own gzip filter does not verify the checksum, so a damaged
// download would give wrong weights.
class ArchiveReader::Impl {
 public:
  explicit Impl(const std::filesystem::path& path)
      : file_(gzopen(path.c_str(), "rbe")) {
    if (!file_) throw IoError(platform::LastSystemError(), path);
    if (!archive_) throw std::bad_alloc();
    std::error_code error;
    file_size_ = static_cast<int64_t>(std::filesystem::file_size(path, error));
    if (error) throw IoError(error, path);

    const ScopedUtf8Locale locale;
    archive_read_support_format_tar(archive_.get());
    archive_read_set_callback_data(archive_.get(), this);
    archive_read_set_read_callback(archive_.get(), ReadBlock);
    if (!is_gzipped()) {
      archive_read_support_format_zip_seekable(archive_.get());
      archive_read_set_seek_callback(archive_.get(), Seek);
      archive_read_set_skip_callback(archive_.get(), Skip);
    }
    if (archive_read_open1(archive_.get()) == ARCHIVE_OK) return;
    RequireSoundFile();
    if (is_gzipped())
      throw ValueError("this gzip file holds no tar archive; unpack it first");
    Fail("its list of files cannot be read");
  }

  std::optional<Entry> Next() {
    const ScopedUtf8Locale locale;
    archive_entry* header = nullptr;
    const int status = archive_read_next_header(archive_.get(), &header);
    if (status == ARCHIVE_EOF) {
      while (is_gzipped() && FillBlock() > 0) continue;
      RequireSoundFile();
      return std::nullopt;
    }
    // A warning is about such things as an owner's name in another encoding.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) Fail(LastError());
    RequireDecodable(header);
    Entry entry = Describe(header);
    unread_ = entry.size;
    return entry;
  }

  void Read(std::span<std::byte> buffer) {
    for (size_t done = 0; done < buffer.size();) {
      const size_t count = ReadSome(buffer.subspan(done));
      if (count == 0) Fail("a file is shorter than its header says");
      done += count;
    }
    unread_ -= buffer.size();
    std::array<std::byte, 1> beyond{};
    if (unread_ == 0 && ReadSome(beyond) > 0)
      Fail("a file is longer than its header says");
  }

 private:
  static la_ssize_t ReadBlock(archive* /*archive*/, void* self,
                              const void** block) {
    *block = static_cast<Impl*>(self)->block_.data();
    return static_cast<Impl*>(self)->FillBlock();
  }

  static la_int64_t Seek(archive* /*archive*/, void* self, la_int64_t offset,
                         int whence) {
    const Impl& impl = *static_cast<Impl*>(self);
    const int64_t origin = whence == SEEK_SET   ? 0
                           : whence == SEEK_CUR ? gztell(impl.file_.get())
                                                : impl.file_size_;
    if (offset < -origin || offset > impl.file_size_ - origin)
      return ARCHIVE_FATAL;
    return gzseek(impl.file_.get(), origin + offset, SEEK_SET);
  }

  // Skipping past the end would make a truncated archive look complete.
  static la_int64_t Skip(archive* reader, void* self, la_int64_t count) {
    return Seek(reader, self, count, SEEK_CUR) < 0 ? 0 : count;
  }

  bool is_gzipped() const { return gzdirect(file_.get()) == 0; }

  int FillBlock() { return gzread(file_.get(), block_.data(), block_.size()); }

  // The libraries for anything else are not linked: see cmake/Libarchive.cmake.
  void RequireDecodable(archive_entry* header) const {
    if (archive_entry_is_encrypted(header) != 0)
      throw ValueError("the archive needs a password; unpack it first");
    if (archive_format(archive_.get()) != ARCHIVE_FORMAT_ZIP) return;
    const std::string_view format = archive_format_name(archive_.get());
    if (format.ends_with("(uncompressed)") || format.ends_with("(deflation)"))
      return;
    throw ValueError("the archive is ", format,
                     ", and Paddlet reads only deflate; unpack it first");
  }

  size_t ReadSome(std::span<std::byte> buffer) {
    const la_ssize_t count =
        archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (count < 0) Fail(LastError());
    return count;
  }

  std::string LastError() const {
    const std::string text = TextOrEmpty(archive_error_string(archive_.get()));
    return Quote(text.substr(0, text.find('\n')));
  }

  void RequireSoundFile() const {
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw IoError(platform::LastSystemError().message());
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_BUF_ERROR) Refuse("its compressed data ends too soon");
    if (status != Z_OK) Refuse("its compressed data is damaged");
  }

  // If zlib failed, libarchive knows only that the bytes stopped.
  [[noreturn]] void Fail(std::string_view reason) const {
    RequireSoundFile();
    Refuse(reason);
  }

  [[noreturn]] static void Refuse(std::string_view reason) {
    throw ValueError("the archive is truncated or corrupt (", reason,
                     "); download it again");
  }

  struct Close {
    void operator()(gzFile file) const { gzclose_r(file); }
    void operator()(archive* reader) const { archive_read_free(reader); }
  };

  const std::unique_ptr<archive, Close> archive_{archive_read_new()};
  const std::unique_ptr<gzFile_s, Close> file_;
  int64_t file_size_ = 0;
  uint64_t unread_ = 0;  // Of the current entry.
  std::array<char, 64 << 10> block_;
};

ArchiveReader::ArchiveReader(const std::filesystem::path& path)
    : impl_(std::make_unique<Impl>(path)) {}

ArchiveReader::~ArchiveReader() = default;

std::optional<ArchiveReader::Entry> ArchiveReader::Next() {
  return impl_->Next();
}

void ArchiveReader::Read(std::span<std::byte> buffer) { impl_->Read(buffer); }

}  // namespace paddle::io
