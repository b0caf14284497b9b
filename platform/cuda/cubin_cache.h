#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "platform/cuda/compiler.h"
#include "platform/files/disk_cache.h"

namespace paddle::platform::cuda {

// Compiles each source once, remembering it in memory and on disk. Safe to
// share among threads, which compile different sources side by side.
class CubinCache {
 public:
  // The process's cache, in the configured folder. It is never destroyed.
  static CubinCache& Global();

  explicit CubinCache(const std::filesystem::path& folder);

  // The result lives as long as the cache.
  const std::string& Get(const Source& source, int architecture);

 private:
  struct Entry {
    std::mutex mutex;
    std::string cubin;
  };

  DiskCache disk_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace paddle::platform::cuda
