// NVIDIA does not document this format. These are the fields as CUDA 12.8 and
// 13 write them.

#include "tests/emulated_gpu/runtime/fat_binary.h"

#include <lz4.h>
#include <zstd.h>

#include <cstdint>

#include "tests/emulated_gpu/device/fault.h"

namespace paddle::emulator {
namespace {

struct FatHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_size;
  uint64_t entries_size;
};

struct FatEntry {
  static constexpr uint16_t kPtx = 1;

  const char* payload() const {
    return reinterpret_cast<const char*>(this) + header_size;
  }

  uint16_t kind;
  uint16_t version;
  uint32_t header_size;
  uint64_t padded_size;
  uint32_t compressed_size;  // 0 if it is not compressed.
  char unused[36];
  uint64_t full_size;
};

std::string TextOf(const FatEntry& entry) {
  if (entry.compressed_size == 0) return entry.payload();
  std::string text(entry.full_size, '\0');
  const size_t size =
      ZSTD_getFrameContentSize(entry.payload(), entry.compressed_size) !=
              ZSTD_CONTENTSIZE_ERROR
          ? ZSTD_decompress(text.data(), text.size(), entry.payload(),
                            entry.compressed_size)
          : LZ4_decompress_safe(entry.payload(), text.data(),
                                static_cast<int>(entry.compressed_size),
                                static_cast<int>(text.size()));
  if (size != text.size()) Fault("cannot decompress a fat binary's PTX");
  return text;
}

}  // namespace

std::string PtxIn(const void* fat_binary) {
  const auto& header = *static_cast<const FatHeader*>(fat_binary);
  const char* next = static_cast<const char*>(fat_binary) + header.header_size;
  for (const char* end = next + header.entries_size; next < end;) {
    const auto& entry = *reinterpret_cast<const FatEntry*>(next);
    if (entry.kind == FatEntry::kPtx) return TextOf(entry);
    next = entry.payload() + entry.padded_size;
  }
  Fault("a fat binary has no PTX");
}

}  // namespace paddle::emulator
