#include "platform/files/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "tests/platform/child_process.h"
#include "tests/scratch.h"
#include "tests/throws.h"

namespace paddle::platform {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

void Save(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.Write(bytes);
  file.Commit();
}

class AtomicFileTest : public ::testing::Test {
  ScratchFolder folder_;
};

TEST_F(AtomicFileTest, KeepsTheOldFileUntilTheCommit) {
  WriteFile("a", "the old content");
  AtomicFile file("a");
  file.Write("ne");
  file.Write("w");
  file.Close();
  EXPECT_EQ(ReadFile("a"), "the old content");
  file.Commit();
  EXPECT_EQ(ReadFile("a"), "new");
  EXPECT_THAT(ListFolder(), ElementsAre("a"));
}

TEST_F(AtomicFileTest, LeavesNothingWithoutACommit) {
  AtomicFile("a").Write("abandoned");
  EXPECT_THAT(ListFolder(), IsEmpty());
}

TEST_F(AtomicFileTest, LeavesNothingIfTheProcessDies) {
  const int probe = open(".", O_TMPFILE | O_WRONLY, 0600);
  if (probe < 0) GTEST_SKIP() << "this file system has no files without names";
  close(probe);
  EXPECT_TRUE(HoldsInForkedChild([]() -> bool {
    AtomicFile file("a");
    file.Write("interrupted");
    file.Sync();
    _exit(0);
  }));
  EXPECT_THAT(ListFolder(), IsEmpty());
}

TEST_F(AtomicFileTest, AFullDiskLeavesOnlyTheOldFile) {
  WriteFile("a", "old");
  const auto overflow = [] {
    const FileSizeLimit limit(100);
    Save("a", std::string(101, 'x'));
  };
  EXPECT_THAT(overflow, ThrowsWith<IoError>("cannot write \"a\"", "too large"));
  EXPECT_EQ(ReadFile("a"), "old");
  EXPECT_THAT(ListFolder(), ElementsAre("a"));
}

TEST_F(AtomicFileTest, SaysWhyAPathCannotBeWritten) {
  fs::create_directory("folder");
  fs::create_symlink("loop", "loop");
  const std::pair<std::string, std::string> cases[] = {
      {"missing/", "No such file"},
      {"", "No such file"},
      {"folder", "Is a directory"},
      {"loop", "symbolic links"},
      {std::string(300, 'n'), "too long"}};
  for (const auto& [path, reason] : cases) {
    EXPECT_THAT([&] { AtomicFile file(path); },
                ThrowsWith<IoError>(path, reason));
  }
  EXPECT_THAT(ListFolder(), ElementsAre("folder", "loop"));
}

TEST_F(AtomicFileTest, MakesTheFolderAndKeepsItOnlyOnceCommitted) {
  fs::create_directory("old");
  AtomicFile("old/a/b/given up").Write("new");
  EXPECT_THAT(ListFolder("old"), ElementsAre());
  Save("old/a/b/c", "new");
  EXPECT_EQ(ReadFile("old/a/b/c"), "new");
}

TEST_F(AtomicFileTest, TakesTheLongestName) {
  const std::string name(pathconf(".", _PC_NAME_MAX), 'n');
  Save(name, "new");
  EXPECT_EQ(ReadFile(name), "new");
}

TEST_F(AtomicFileTest, WritesThroughLinksEvenToAMissingFile) {
  fs::create_directory("sub");
  fs::create_symlink("sub/inner", "outer");
  fs::create_symlink("target", "sub/inner");
  for (const char* content : {"made", "replaced"}) {
    Save("outer", content);
    EXPECT_EQ(ReadFile("sub/target"), content);
    EXPECT_TRUE(fs::is_symlink("outer") && fs::is_symlink("sub/inner"));
  }
}

TEST_F(AtomicFileTest, ANewFileObeysTheUmaskAndAnOldOneKeepsItsMode) {
  WriteFile("old", "old");
  fs::permissions("old", fs::perms{0606});
  const mode_t previous = umask(027);
  Save("new", "new");
  Save("old", "new");
  umask(previous);
  EXPECT_EQ(fs::status("new").permissions(), fs::perms{0640});
  EXPECT_EQ(fs::status("old").permissions(), fs::perms{0606});
}

TEST_F(AtomicFileTest, RefusesAReadOnlyFile) {
  if (geteuid() == 0) GTEST_SKIP() << "root may write to any file";
  WriteFile("a", "old");
  fs::permissions("a", fs::perms::owner_read);
  EXPECT_THAT([] { Save("a", "new"); },
              ThrowsWith<IoError>("Permission denied"));
  EXPECT_EQ(ReadFile("a"), "old");
}

TEST_F(AtomicFileTest, WritesIntoAFifo) {
  ASSERT_EQ(mkfifo("fifo", 0600), 0);
  std::string received;
  std::jthread reader([&received] { received = ReadFile("fifo"); });
  const std::string sent(1 << 20, 'x');
  Save("fifo", sent);
  reader.join();
  EXPECT_TRUE(received == sent);
  EXPECT_TRUE(fs::is_fifo("fifo"));
}

TEST_F(AtomicFileTest, SharesThePositionOfAnOpenDescriptor) {
  const int log = open("log", O_WRONLY | O_CREAT, 0600);
  EXPECT_EQ(write(log, "1", 1), 1);
  Save(StrCat("/dev/fd/", log), "2");
  EXPECT_EQ(write(log, "3", 1), 1);
  close(log);
  EXPECT_EQ(ReadFile("log"), "123");
}

TEST_F(AtomicFileTest, ReportsADeviceWithNoSpace) {
  // By descriptor, so that a bug cannot replace the machine's own device.
  const int full = open("/dev/full", O_WRONLY);
  if (full < 0) GTEST_SKIP() << "this system has no /dev/full";
  EXPECT_THAT([full] { Save(StrCat("/dev/fd/", full), "x"); },
              ThrowsWith<IoError>("No space left"));
  close(full);
}

}  // namespace
}  // namespace paddle::platform
