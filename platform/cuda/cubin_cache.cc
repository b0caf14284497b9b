#include "platform/cuda/cubin_cache.h"

#include <optional>
#include <utility>

#include "platform/base/flags.h"

namespace paddle::platform::cuda {
namespace {

constexpr uintmax_t kMostBytesOnDisk = uintmax_t{256} << 20;

}  // namespace

CubinCache& CubinCache::Global() {
  static auto* const cache = new CubinCache(ConfiguredKernelCache());
  return *cache;
}

CubinCache::CubinCache(const std::filesystem::path& folder)
    : disk_(folder, kMostBytesOnDisk) {}

const std::string& CubinCache::Get(const Source& source, int architecture) {
  const std::string key = CompilationKey(source, architecture);
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[key];
  lock.unlock();

  const std::lock_guard entry_lock(entry.mutex);
  if (!entry.cubin.empty()) return entry.cubin;
  if (std::optional<std::string> stored = disk_.Find(key)) {
    entry.cubin = *std::move(stored);
  } else {
    entry.cubin = Compile(source, architecture).image();
    disk_.Store(key, entry.cubin);
  }
  return entry.cubin;
}

}  // namespace paddle::platform::cuda
