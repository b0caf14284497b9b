#include "platform/files/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <system_error>
#include <utility>

#include "platform/base/parse_number.h"
#include "platform/errors.h"

namespace paddle::platform {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;  // As in Linux.
constexpr mode_t kPermissionBits = 0777;

// The N of /proc/self/fd/N, which is where /dev/stdout and /dev/fd/N lead.
std::optional<int> OwnDescriptor(const fs::path& path) {
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", ignored)) {
    return std::nullopt;
  }
  return ParseNumber<int>(path.filename().native());
}

// Unlike fs::canonical, this also follows a link to a file yet to be made.
fs::path FollowLinks(fs::path path) {
  for (int i = 0; i < kMostLinks && !OwnDescriptor(path); ++i) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

}  // namespace

AtomicFile::AtomicFile(fs::path path)
    : path_(std::move(path)), target_(FollowLinks(path_)) {
  Open();
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    Check(count >= 0);
    bytes.remove_prefix(count);
  }
}

void AtomicFile::Close() {
  if (descriptor_ < 0) return;
  // EINVAL comes from a file system that has no fsync.
  if (!temporary_.empty()) Check(fsync(descriptor_) == 0 || errno == EINVAL);
  Check(close(std::exchange(descriptor_, -1)) == 0);
}

void AtomicFile::Commit() {
  Close();
  if (temporary_.empty()) return;
  Check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
}

void AtomicFile::Open() {
  struct stat old{};
  if (const std::optional<int> own = OwnDescriptor(target_)) {
    // Opening it again would lose the position, and a shell's `>>`.
    descriptor_ = fcntl(*own, F_DUPFD_CLOEXEC, 0);
  } else if (stat(path_.c_str(), &old) != 0) {
    Check(errno == ENOENT && target_.has_filename());
    CreateTemporary(0666);
  } else if (!S_ISREG(old.st_mode)) {
    descriptor_ = TEMP_FAILURE_RETRY(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    // A rename would replace even a read-only file.
    Check(faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) == 0);
    CreateTemporary(0600);
    // Not every user may give a file away, nor every file system keep a mode.
    const bool keeps_group = fchown(descriptor_, old.st_uid, old.st_gid) == 0 ||
                             fchown(descriptor_, -1, old.st_gid) == 0;
    const mode_t kept = kPermissionBits & ~(keeps_group ? 0 : S_IRWXG);
    fchmod(descriptor_, old.st_mode & kept);
  }
  Check(descriptor_ >= 0);
}

// The name is not made from the target's, which may be as long as names get.
void AtomicFile::CreateTemporary(mode_t mode) {
  static std::atomic<uint64_t> serial = 0;
  while (descriptor_ < 0) {
    fs::path name = target_.parent_path() /
                    StrCat(".paddlet-", getpid(), "-", serial++, ".tmp");
    descriptor_ =
        open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    Check(descriptor_ >= 0 || errno == EEXIST);
    if (descriptor_ >= 0) temporary_ = std::move(name);
  }
}

void AtomicFile::Check(bool succeeded) const {
  if (succeeded) return;
  const std::string reason = std::generic_category().message(errno);
  throw IoError("cannot write ", Quote(path_.native()), ": ", reason);
}

}  // namespace paddle::platform
