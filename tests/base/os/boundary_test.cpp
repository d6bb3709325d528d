// A port to another system should need changes in framework/base/os alone.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace thetahat {
namespace {

namespace fs = std::filesystem;

/// The headers that POSIX.1-2017 adds to ISO C, those of Linux and glibc, and the calls and paths
/// that reach the system without such a header.
bool reaches_the_system(const std::string& line) {
  static const std::vector<std::string> signs = [] {
    std::vector<std::string> all{"<csignal>", "\"/proc", "\"/sys/", "popen(", "std::system("};
    for (const std::string folder : {"sys", "linux", "asm", "gnu", "net", "netinet", "arpa"}) {
      all.push_back('<' + folder + '/');
    }
    for (const std::string name :
         {"aio",    "dirent",    "dlfcn",  "elf",    "execinfo", "fcntl",  "fnmatch",
          "ftw",    "glob",      "grp",    "iconv",  "langinfo", "libgen", "link",
          "malloc", "mqueue",    "netdb",  "poll",   "pthread",  "pwd",    "regex",
          "sched",  "semaphore", "signal", "spawn",  "strings",  "syslog", "termios",
          "ulimit", "unistd",    "utime",  "wordexp"}) {
      all.push_back('<' + name + ".h>");
    }
    return all;
  }();
  for (const std::string& sign : signs) {
    if (line.find(sign) != std::string::npos) return true;
  }
  return false;
}

TEST(SystemCalls, AreMadeOnlyInTheOsFolder) {
  const fs::path framework = SOURCE_DIR "/framework";
  std::vector<std::string> inside, outside;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(framework)) {
    const fs::path& file = entry.path();
    if (file.extension() != ".cpp" && file.extension() != ".hpp") continue;
    std::vector<std::string>& found =
        file.parent_path() == framework / "base/os" ? inside : outside;
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      if (reaches_the_system(line)) found.push_back(file.string() + ": " + line);
    }
  }
  EXPECT_THAT(outside, ::testing::IsEmpty());
  EXPECT_THAT(inside, ::testing::Contains(::testing::HasSubstr("<unistd.h>")));
}

}  // namespace
}  // namespace thetahat
