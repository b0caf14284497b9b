#include "platform/files/disk_cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <system_error>
#include <tuple>
#include <vector>

#include "platform/base/fingerprint.h"
#include "platform/base/logging.h"
#include "platform/base/text_internal.h"
#include "platform/errors.h"
#include "platform/files/atomic_file.h"

namespace paddle::platform {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".entry";
constexpr size_t kDigits = 16;

std::string Digest(std::string_view bytes) {
  return FormatHex(Fingerprint(bytes), kDigits);
}

// An entry is the digest of all that follows it: this, and then the value. It
// holds the whole key, so that two with one digest are not confused.
std::string Heading(std::string_view key) {
  return StrCat("\n", key.size(), "\n", key);
}

bool MakePrivateFolder(const fs::path& folder) {
  if (!fs::exists(folder.parent_path()))
    MakePrivateFolder(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

DiskCache::DiskCache(const fs::path& folder, uintmax_t most_bytes)
    : most_bytes_(most_bytes) {
  if (folder.empty()) return;
  try {
    const fs::path real = fs::weakly_canonical(fs::absolute(folder));
    if (MakePrivateFolder(real)) folder_ = real;
  } catch (const fs::filesystem_error& error) {
    LogVerbose(error.what());
  }
  if (folder_.empty())
    LogVerbose("Not caching in ", folder, ", which is not a private folder");
}

std::optional<std::string> DiskCache::Find(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const fs::path path = PathOf(key);
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  const std::string heading = Heading(key);
  if (error || size > most_bytes_ || size < kDigits + heading.size())
    return std::nullopt;
  std::string entry(size, '\0');
  std::ifstream(path, std::ios::binary).read(entry.data(), std::ssize(entry));
  const std::string_view body = std::string_view(entry).substr(kDigits);
  if (!body.starts_with(heading) || !entry.starts_with(Digest(body)))
    return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return std::string(body.substr(heading.size()));
}

void DiskCache::Store(std::string_view key, std::string_view value) {
  if (folder_.empty()) return;
  const std::string body = Heading(key).append(value);
  try {
    // Whatever is there may not be a plain file. If nothing is, another process
    // may be about to put an entry there.
    const fs::path path = PathOf(key);
    const fs::file_status status = fs::symlink_status(path);
    if (fs::exists(status) && !fs::is_regular_file(status)) fs::remove(path);
    AtomicFile file(path);
    file.Write(Digest(body) + body);
    file.Commit();
    // Listing the folder is slow, so it waits until there may be much to drop.
    const uintmax_t interval = std::max<uintmax_t>(most_bytes_ / 8, 1);
    const uintmax_t before = stored_bytes_.fetch_add(body.size());
    if (before == 0 || before / interval != (before + body.size()) / interval)
      DropOldest();
  } catch (const IoError& error) {
    LogVerbose(error.what());
  } catch (const fs::filesystem_error& error) {
    LogVerbose(error.what());
  }
}

fs::path DiskCache::PathOf(std::string_view key) const {
  return folder_ / Digest(key).append(kExtension);
}

void DiskCache::DropOldest() const {
  std::vector<std::tuple<fs::file_time_type, uintmax_t, fs::path>> entries;
  std::error_code gone;  // Another process may be dropping them too.
  for (const fs::directory_entry& file : fs::directory_iterator(folder_)) {
    const uintmax_t size = file.file_size(gone);
    if (!gone && file.path().extension() == kExtension &&
        file.path().stem().native().size() == kDigits) {
      entries.emplace_back(file.last_write_time(gone), size, file.path());
    }
  }
  std::ranges::sort(entries, std::greater());
  uintmax_t total = 0;
  for (const auto& [time, size, path] : entries) {
    total += size;
    if (total > most_bytes_) fs::remove(path, gone);
  }
}

}  // namespace paddle::platform
