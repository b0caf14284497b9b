#include "platform/files/atomic_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

#include "platform/base/parse_number.h"
#include "platform/errors.h"

namespace paddle::platform {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;  // As in Linux.
constexpr mode_t kPermissionBits = 0777;
constexpr std::string_view kTemporaryPrefix = ".paddlet-";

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

// Where a file of a pair waits for its name.
fs::path StagedName(const fs::path& path) {
  const fs::path target = FollowLinks(path);
  const std::string name =
      StrCat(target.filename().native(), AtomicFile::kStagedExtension);
  if (name.size() <= NAME_MAX) return target.parent_path() / name;
  return target.parent_path() / StrCat(kTemporaryPrefix,
                                       std::hash<std::string>()(name),
                                       AtomicFile::kStagedExtension);
}

bool Exists(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

// Makes the commits of pairs in a folder take turns. Each takes a few renames,
// so a lock that lasts for seconds is another program's, and is ignored.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& file)
      : descriptor_(
            open((file.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC)) {
    for (int tries = 0;
         tries < 10'000 && flock(descriptor_, LOCK_EX | LOCK_NB) != 0 &&
         errno == EWOULDBLOCK;
         ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  ~FolderLock() {
    flock(descriptor_, LOCK_UN);  // A forked child may have the descriptor too.
    close(descriptor_);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  const int descriptor_;
};

// No writer leaves its file alone for so long, so these were killed.
void RemoveAbandonedTemporaries(const fs::path& folder) {
  const auto limit = fs::file_time_type::clock::now() - std::chrono::hours(1);
  std::error_code error;
  for (fs::directory_iterator entry(folder, error);
       !error && entry != end(entry); entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::error_code gone;
    if (name.starts_with(kTemporaryPrefix) && name.ends_with(".tmp") &&
        entry->last_write_time(gone) < limit)
      fs::remove(*entry, gone);
  }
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

void AtomicFile::Sync() {
  // EINVAL comes from a file system that has no fsync.
  if (!is_direct_) Check(fsync(descriptor_) == 0 || errno == EINVAL);
}

void AtomicFile::Close() {
  if (descriptor_ < 0) return;
  Sync();
  if (!is_direct_ && temporary_.empty()) {
    const std::string own = StrCat("/proc/self/fd/", descriptor_);
    NameTemporary([&own](const char* name) {
      return linkat(AT_FDCWD, own.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) ==
             0;
    });
  }
  Check(close(std::exchange(descriptor_, -1)) == 0);
}

void AtomicFile::Commit() {
  Close();
  if (!is_direct_) Rename(target_);
  temporary_.clear();
}

// The new pair counts from when the old head is removed.
void AtomicFile::CommitPair(AtomicFile& head, AtomicFile& rest) {
  head.Sync();
  rest.Sync();
  if (head.is_direct_ || rest.is_direct_) {
    rest.Commit();
    return head.Commit();
  }
  const FolderLock lock(head.target_);
  // An earlier commit may have been cut short, and must not be overwritten.
  const auto [old_head, old_rest] = FindPair(head.path_, rest.path_);
  if (old_rest != rest.path_)
    rest.Check(std::rename(old_rest.c_str(), rest.target_.c_str()) == 0);
  if (old_head != head.path_)
    head.Check(std::rename(old_head.c_str(), head.target_.c_str()) == 0);
  unlink(StagedName(head.target_).c_str());

  for (AtomicFile* file : {&rest, &head}) {
    file->Close();
    file->Rename(StagedName(file->target_));
  }
  head.Check(unlink(head.target_.c_str()) == 0 || errno == ENOENT);
  const fs::path staged_head = std::exchange(head.temporary_, {});
  const fs::path staged_rest = std::exchange(rest.temporary_, {});
  rest.Check(std::rename(staged_rest.c_str(), rest.target_.c_str()) == 0);
  head.Check(std::rename(staged_head.c_str(), head.target_.c_str()) == 0);
}

std::pair<fs::path, fs::path> AtomicFile::FindPair(const fs::path& head,
                                                   const fs::path& rest) {
  if (Exists(head) || !Exists(StagedName(head))) return {head, rest};
  return {StagedName(head), Exists(StagedName(rest)) ? StagedName(rest) : rest};
}

void AtomicFile::Open() {
  struct stat old{};
  if (const std::optional<int> own = OwnDescriptor(target_)) {
    // Opening it again would lose the position, and a shell's `>>`.
    descriptor_ = fcntl(*own, F_DUPFD_CLOEXEC, 0);
  } else if (stat(path_.c_str(), &old) != 0) {
    Check(errno == ENOENT && target_.has_filename());
    folders_.emplace(path_.parent_path());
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

void AtomicFile::CreateTemporary(mode_t mode) {
  is_direct_ = false;
  const fs::path folder = target_.parent_path() / ".";
  // Naming such a file needs /proc.
  if (Exists("/proc/self/fd"))
    descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (descriptor_ >= 0) return;
  // Some file systems, such as NFS, have no files without names.
  RemoveAbandonedTemporaries(folder);
  NameTemporary([&](const char* name) {
    descriptor_ = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return descriptor_ >= 0;
  });
}

// The name is not made from the target's, which may be as long as names get.
void AtomicFile::NameTemporary(FunctionRef<bool(const char* name)> create) {
  static std::atomic<uint64_t> serial = 0;
  while (temporary_.empty()) {
    fs::path name = target_.parent_path() /
                    StrCat(kTemporaryPrefix, getpid(), "-", serial++, ".tmp");
    if (create(name.c_str())) {
      temporary_ = std::move(name);
    } else {
      Check(errno == EEXIST);
    }
  }
}

void AtomicFile::Rename(const fs::path& to) {
  Check(std::rename(temporary_.c_str(), to.c_str()) == 0);
  temporary_ = to;
}

void AtomicFile::Check(bool succeeded) const {
  if (succeeded) return;
  const std::error_code code = LastSystemError();
  throw IoError(code, path_, "cannot write ", Quote(path_.native()));
}

}  // namespace paddle::platform
