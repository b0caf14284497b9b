#include "paddle/io/archive.h"

#include <algorithm>
#include <climits>
#include <system_error>
#include <utility>

#include "paddle/io/file_format.h"
#include "paddle/io/input_file.h"
#include "platform/base/text_internal.h"
#include "platform/errors.h"

namespace paddle::io {
namespace {

namespace fs = std::filesystem;

constexpr int kMostEntries = 100'000;
constexpr size_t kMostNameBytes = 8 << 20;
// Reading may go through the archive's contents this many times.
constexpr uint64_t kMostPasses = 64;
constexpr uint64_t kHeaderBytes = 512;

// Deflate shrinks data 1,032 times at best, so the second limit stops only such
// things as a forged size.
uint64_t MostUnpackedBytes(const fs::path& archive) {
  constexpr uint64_t kMostBytes = uint64_t{16} << 30;
  constexpr uint64_t kMostRatio = 2000;
  std::error_code ignored;
  return std::min(kMostBytes, std::min<uint64_t>(
                                  fs::file_size(archive, ignored), kMostBytes) *
                                  kMostRatio);
}

// The name as a path from the archive's root, above which ".." cannot go. Some
// Windows tools separate folders with backslashes.
std::string Rooted(std::string name) {
  std::ranges::replace(name, '\\', '/');
  name.erase(0, name.find_first_not_of('/'));
  name = fs::path('/' + name).lexically_normal();
  if (name.ends_with('/')) name.pop_back();
  return name;
}

// The regular file that `path` is or goes through, if there is one.
std::optional<fs::path> OuterFile(fs::path path) {
  while (true) {
    std::error_code error;
    if (fs::is_regular_file(path, error)) return path;
    if (error != std::errc::not_a_directory) return std::nullopt;
    path = path.parent_path();
  }
}

}  // namespace

std::shared_ptr<Archive> Archive::Containing(const fs::path& path) {
  thread_local std::weak_ptr<Archive> latest;
  const std::optional<fs::path> file = OuterFile(path);
  if (!file) return nullptr;
  std::shared_ptr<Archive> archive = latest.lock();
  if (archive && archive->path_ == *file) return archive;
  try {
    if (!IsSupportedArchive(InputFile(*file).Peek(kSignatureBytes)))
      return nullptr;
    latest = archive = std::make_shared<Archive>(*file);
    return archive;
  } catch (Error& error) {
    error.AddContext("cannot read " + Quote(file->native()));
    throw;
  }
}

Archive::Archive(fs::path path)
    : path_(std::move(path)), most_bytes_(MostUnpackedBytes(path_)) {
  Resolve(List());
}

bool Archive::HasFile(const fs::path& path) const {
  return files_.contains(NameOf(path));
}

bool Archive::HasFolder(const fs::path& path) const {
  const std::string prefix = NameOf(path) + '/';
  const auto next = files_.lower_bound(prefix);
  return prefix == "/" ||
         (next != files_.end() && next->first.starts_with(prefix));
}

std::vector<fs::path> Archive::FilesIn(const fs::path& folder) const {
  const std::string prefix = NameOf(folder) + '/';
  std::multimap<int, std::string> by_index;
  for (const auto& [name, file] : files_) {
    if (name.starts_with(prefix))
      by_index.emplace(file.index, name.substr(prefix.size()));
  }
  std::vector<fs::path> paths;
  paths.reserve(by_index.size());
  for (const auto& [index, name] : by_index) paths.push_back(folder / name);
  return paths;
}

Archive::File Archive::Find(const fs::path& path) const {
  const auto found = files_.find(NameOf(path));
  if (found != files_.end()) return found->second;
  throw IoError(std::make_error_code(
                    HasFolder(path) ? std::errc::is_a_directory
                                    : std::errc::no_such_file_or_directory),
                path);
}

void Archive::Read(File file, uint64_t offset, std::span<std::byte> buffer) {
  if (buffer.empty()) return;
  try {
    if (!reader_ ||
        std::pair(file.index, offset) < std::pair(index_, offset_)) {
      reader_.emplace(path_);
      index_ = -1;
    }
    for (; index_ < file.index; ++index_, offset_ = 0) {
      const std::optional<ArchiveReader::Entry> entry = reader_->Next();
      if (!entry || (index_ + 1 == file.index && entry->size != file.size))
        throw IoError("the archive changed while it was read");
      passed_ += entry->size + kHeaderBytes;
      if (passed_ / kMostPasses > bytes_ + kMostEntries * kHeaderBytes) {
        throw ValueError("the archive would have to be read more than ",
                         kMostPasses, " times over; unpack it first");
      }
    }
    while (offset_ < offset) {
      const size_t count = std::min<uint64_t>(buffer.size(), offset - offset_);
      reader_->Read(buffer.first(count));
      offset_ += count;
    }
    reader_->Read(buffer);
    offset_ += buffer.size();
  } catch (...) {
    reader_.reset();
    throw;
  }
}

// Of entries with one name the last counts, as it does when tar unpacks them.
Archive::Links Archive::List() {
  using enum ArchiveReader::Entry::Kind;
  Links links;
  ArchiveReader reader(path_);
  size_t name_bytes = 0;
  for (int index = 0; const auto entry = reader.Next(); ++index) {
    if (index == kMostEntries) {
      throw ValueError("the archive has more than ", kMostEntries,
                       " entries, which is the limit; unpack it first");
    }
    Count(entry->size);
    if (std::max(entry->name.size(), entry->target.size()) >= PATH_MAX)
      throw ValueError("the archive has a name that is too long for a path");
    name_bytes += entry->name.size() + entry->target.size();
    if (name_bytes > kMostNameBytes) {
      throw ValueError("the archive's names take more than ",
                       platform::FormatBytes(kMostNameBytes),
                       ", which is the limit; unpack it first");
    }
    const std::string name = Rooted(entry->name);
    if (name.empty()) continue;
    if (entry->kind == kFile) {
      links.erase(name);
      files_[name] = {index, entry->size};
    } else if (entry->kind == kHardLink) {
      const auto target = files_.find(Rooted(entry->target));
      if (target != files_.end()) Count((files_[name] = target->second).size);
    } else if (entry->kind == kSymbolicLink) {
      files_.erase(name);
      links[name] = Rooted(fs::path(name).parent_path() / entry->target);
    }
  }
  return links;
}

// A symbolic link counts only if it leads to one of the archive's files.
void Archive::Resolve(const Links& links) {
  constexpr int kMostHops = 8;
  for (auto [name, target] : links) {
    for (int hops = 0; hops < kMostHops && links.contains(target); ++hops)
      target = links.at(target);
    if (files_.contains(target)) Count((files_[name] = files_.at(target)).size);
  }
}

void Archive::Count(uint64_t size) {
  if (size > most_bytes_ - bytes_) {
    throw ValueError("the archive would unpack to more than ",
                     platform::FormatBytes(most_bytes_),
                     ", which is the limit for its size; unpack it first");
  }
  bytes_ += size;
}

std::string Archive::NameOf(const fs::path& path) const {
  auto part = std::ranges::mismatch(path, path_).in1;
  std::string name;
  for (; part != path.end(); ++part) name += '/' + part->native();
  return Rooted(name);
}

}  // namespace paddle::io
