#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace paddle::platform {

// Keeps what is slow to make from one process to the next. Any number of
// threads and processes may share the folder. No fault in it is an error: an
// entry that is damaged or cannot be written is only missing.
class DiskCache {
 public:
  // Makes the folder for this user alone. Entries may be code, so one that
  // another user owns or can write to is not used, nor is an empty path.
  DiskCache(const std::filesystem::path& folder, uintmax_t most_bytes);

  std::optional<std::string> Find(std::string_view key) const;
  void Store(std::string_view key, std::string_view value);

 private:
  std::filesystem::path PathOf(std::string_view key) const;
  void DropOldest() const;

  std::filesystem::path folder_;  // Empty if it cannot be used.
  const uintmax_t most_bytes_;
  std::atomic<uintmax_t> stored_bytes_ = 0;
};

}  // namespace paddle::platform
