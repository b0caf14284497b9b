#include "platform/files/disk_cache.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <vector>

#include "tests/platform/child_process.h"
#include "tests/scratch.h"

namespace paddle::platform {
namespace {

namespace fs = std::filesystem;
using ::testing::IsEmpty;

class DiskCacheTest : public ::testing::Test {
 protected:
  static DiskCache Open(uintmax_t most_bytes = 1 << 20) {
    return {"a/cache", most_bytes};
  }
  static fs::path OnlyEntry() {
    return "a/cache/" + ListFolder("a/cache").at(0);
  }

 private:
  ScratchFolder folder_;
};

TEST_F(DiskCacheTest, FindsWhatAnotherStoredUnderTheSameKeyOnly) {
  const std::string value("\0\n\xff", 3);
  Open().Store("../key", value);
  EXPECT_EQ(Open().Find("../key"), value);
  EXPECT_EQ(Open().Find("../key\n"), std::nullopt);
  EXPECT_THAT(ListFolder("a"), ::testing::ElementsAre("cache"));
}

TEST_F(DiskCacheTest, MakesItsFoldersPrivate) {
  const mode_t before = umask(0);
  Open();
  umask(before);
  for (const char* folder : {"a", "a/cache"})
    EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
}

TEST_F(DiskCacheTest, IgnoresAFolderThatOthersCanWriteTo) {
  Open().Store("key", "planted");
  for (const fs::perms other :
       {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions("a/cache", fs::perms::owner_all | other);
    EXPECT_EQ(Open().Find("key"), std::nullopt);
    Open().Store("another", "value");
    EXPECT_EQ(ListFolder("a/cache").size(), 1U);
  }
}

TEST_F(DiskCacheTest, IgnoresAFolderThatAnotherUserOwns) {
  Open().Store("key", "planted");
  if (chown("a/cache", geteuid() + 1, getegid()) != 0)
    GTEST_SKIP() << "only root can give a folder away";
  EXPECT_EQ(Open().Find("key"), std::nullopt);
}

TEST_F(DiskCacheTest, AnyDamageIsAMissThatAStoreMends) {
  DiskCache cache = Open();
  cache.Store("key", "value");
  const std::string whole = ReadFile(OnlyEntry());
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string flipped = whole;
    flipped[i] ^= 1;
    for (const std::string& damaged :
         {flipped, whole.substr(0, i), whole + "x"}) {
      WriteFile(OnlyEntry(), damaged);
      EXPECT_EQ(cache.Find("key"), std::nullopt) << damaged;
    }
  }
  cache.Store("key", "value");
  EXPECT_EQ(cache.Find("key"), "value");
}

TEST_F(DiskCacheTest, AnotherKeysEntryInItsPlaceIsAMiss) {
  DiskCache cache = Open();
  cache.Store("one", "first");
  const std::string first = ReadFile(OnlyEntry());
  fs::remove(OnlyEntry());
  cache.Store("two", "second");
  WriteFile(OnlyEntry(), first);
  EXPECT_EQ(cache.Find("two"), std::nullopt);
}

TEST_F(DiskCacheTest, AFullDiskOrAnUnusableFolderIsNoError) {
  {
    const FileSizeLimit limit(10);
    Open().Store("key", std::string(100, 'x'));
  }
  EXPECT_THAT(ListFolder("a/cache"), IsEmpty());
  WriteFile("file", "");
  for (const char* folder : {"file", "file/below", ""}) {
    DiskCache cache(folder, 1000);
    cache.Store("key", "value");
    EXPECT_EQ(cache.Find("key"), std::nullopt);
  }
}

TEST_F(DiskCacheTest, DropsTheLeastRecentlyUsedAndNoOtherFile) {
  const std::string value(1000, 'x');
  DiskCache cache = Open(3500);
  for (const char* key : {"a", "b", "c"}) cache.Store(key, value);
  WriteFile("a/cache/notes.txt", std::string(9000, 'x'));
  for (const auto& file : fs::directory_iterator("a/cache"))
    fs::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
  EXPECT_TRUE(cache.Find("a") && cache.Find("c"));
  cache.Store("d", value);
  EXPECT_FALSE(cache.Find("b"));
  EXPECT_TRUE(cache.Find("a") && cache.Find("c") && cache.Find("d"));
  EXPECT_TRUE(fs::exists("a/cache/notes.txt"));
}

TEST_F(DiskCacheTest, ProcessesThatWriteAtOnceNeverSeeAPart) {
  const auto contend = [](char letter) {
    DiskCache cache = Open();
    for (int i = 0; i < 40; ++i) {
      cache.Store("key", std::string(100'000, letter));
      const std::optional<std::string> found = cache.Find("key");
      if (!found || *found != std::string(100'000, found->at(0))) return false;
    }
    return true;
  };
  // From one thread; see kMallocIsForkSafe.
  std::vector<pid_t> children;
  for (const char letter : {'a', 'b', 'c'})
    children.push_back(StartChild([=] { return contend(letter); }));
  for (const pid_t child : children) EXPECT_TRUE(ChildSucceeds(child));
  EXPECT_EQ(ListFolder("a/cache").size(), 1U);
}

}  // namespace
}  // namespace paddle::platform
