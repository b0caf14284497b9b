#include "platform/memory/executable_memory.h"

#include <sys/mman.h>

#include <cstring>

#include "platform/base/logging.h"

namespace paddle::platform {

ExecutableMemory::ExecutableMemory(std::span<const uint8_t> code)
    : size_(code.size()) {
  void* pages = mmap(nullptr, size_, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return;
  std::memcpy(pages, code.data(), size_);
  if (mprotect(pages, size_, PROT_READ | PROT_EXEC) == 0) {
    data_ = static_cast<std::byte*>(pages);
  } else {
    LogVerbose("The system does not let generated code run");
    munmap(pages, size_);
  }
}

ExecutableMemory::~ExecutableMemory() {
  if (data_ != nullptr) munmap(data_, size_);
}

}  // namespace paddle::platform
