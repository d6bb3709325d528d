// Files of every kind, as other programs save them. The values are those in files/make_files.*.
#include <sys/stat.h>
#include <zlib.h>

#include <thread>

#include "input/data/reading.hpp"

namespace thetahat::testing {

using namespace data;

namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const std::vector<std::string> files_of_trees{
    "trees.openpyxl.xlsx", "trees.1904.xlsx",   "trees.libreoffice.xlsx",
    "trees.openxlsx.xlsx", "trees.114.dta",     "trees.118.dta",
    "trees.sav",           "trees.zsav",        "trees.sas7bdat.gz",
    "trees.xpt",           "trees.utf16.csv.gz"};

TEST(SavedFiles, GiveTheSameTableWhateverTheirKind) {
  for (const std::string& name : files_of_trees) {
    SCOPED_TRACE(name);
    const std::string bytes = saved(name);
    EXPECT_THAT(cells_of(bytes, "mass"), ElementsAre("12.5", "0.125", "NA", "-1234567.875"));
    EXPECT_THAT(cells_of(bytes, "site"), ElementsAre("low", "high", "Zürich", "low"));
    EXPECT_THAT(cells_of(bytes, "day"),
                ElementsAre(HasSubstr("2024-02-29"), HasSubstr("1969-12-31"), "NA",
                            HasSubstr("2000-01-01")));
    EXPECT_THAT(cells_of(bytes, "seen"), ElementsAre("2024-02-29T13:45:10", "1970-01-01T00:00:01",
                                                     "NA", "2000-01-01T23:59:59"));
  }
  EXPECT_THAT(cells_of(saved("portable.por"), "x"), ElementsAre("1.5", "NA", "-20"));
}

/// Whether a file that is not refused by name gives the table of `whole`.
bool is_refused_or_whole(const std::string& name, const std::string& bytes, const Table& whole) {
  static const ScratchFolder folder;
  std::filesystem::remove(folder.path() / name);
  try {
    const Table table = read_table(folder.write(name, bytes), {}, {}, {.all = true});
    return table.rows == whole.rows &&
           std::ranges::equal(table.columns, whole.columns, {}, &Column::levels, &Column::levels);
  } catch (const InputError& error) {
    return std::string_view(error.what()).find(name) != std::string_view::npos;
  }
}

TEST(SavedFiles, AreNeverReadInPartWhenCutShort) {
  std::vector<std::string> names = files_of_trees;
  names.emplace_back("portable.por");
  for (const std::string& name : names) {
    const std::string bytes = saved(name);
    const Table whole = read(bytes, {.all = true});
    std::vector<std::size_t> misread;
    for (std::size_t size = 2; size < bytes.size(); size += name.ends_with("xlsx") ? 97 : 1) {
      if (!is_refused_or_whole(name, bytes.substr(0, size), whole)) misread.push_back(size);
    }
    // Stata 12 and earlier mark no end, so a cut just before the value labels cannot be seen.
    EXPECT_EQ(misread.size(), name == "trees.114.dta" ? 1 : 0)
        << name << ::testing::PrintToString(misread);
  }
}

TEST(SavedFiles, ThatHaveChecksumsAreRefusedWhenDamaged) {
  for (const std::string name : {"trees.openpyxl.xlsx", "trees.utf16.csv.gz"}) {
    const std::string bytes = saved(name);
    const Table whole = read(bytes, {.all = true});
    for (std::size_t at = 0; at < bytes.size(); at += 7) {
      std::string damaged = bytes;
      damaged[at] ^= 0x55;
      EXPECT_TRUE(is_refused_or_whole(name, damaged, whole)) << name << " at " << at;
    }
  }
}

TEST(SavedFiles, AreWhatTheirNamePromisesInAnyCase) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { read_table(folder.write("A.XLSX", "x\n1\n"), {}, {}, {}); },
              ThrowsMessage<InputError>(HasSubstr("A.XLSX' is damaged, or is not a workbook")));
}

TEST(SavedFiles, RefuseKeysThatDoNotApply) {
  const auto with_key = [](const std::string& bytes, const std::string& key) {
    return refusal(bytes, {.keys = {{key}}}, "mass");
  };
  EXPECT_THAT(with_key("mass\n1", "sheet"), HasSubstr("'sheet' does not apply"));
  for (const std::string key : {"separator", "encoding"})
    EXPECT_THAT(with_key(saved("trees.1904.xlsx"), key),
                AllOf(HasSubstr(key), HasSubstr("a workbook")));
  for (const std::string key : {"separator", "skip", "decimal", "sheet"})
    EXPECT_THAT(with_key(saved("trees.118.dta"), key),
                AllOf(HasSubstr(key), HasSubstr("a Stata file")));
}

std::string gzipped(const std::string& bytes) {
  const ScratchFolder folder;
  gzFile file = gzopen((folder.path() / "a.gz").c_str(), "wb");
  gzwrite(file, bytes.data(), bytes.size());
  gzclose(file);
  return contents(folder.path() / "a.gz");
}

TEST(Gzip, JoinsItsMembers) {
  EXPECT_THAT(values_of_x(saved("members.gz") + std::string(9, '\0')), ElementsAre(1, 2));
  EXPECT_THAT(refusal(saved("members.gz") + "3\n4\n"), HasSubstr("a.csv' is damaged"));
}

TEST(Gzip, IsReadHoweverWellItPacks) {
  std::string bytes = "x\n";
  for (int row = 0; row < 200'000; ++row) bytes += "1\n";
  EXPECT_EQ(read(gzipped(bytes)).rows, 200'000);
}

TEST(Gzip, IsRefusedPastTheLimit) {
  const std::string member = gzipped(std::string(most_unpacked_bytes / 1000, '1'));
  std::string bytes;
  for (int i = 0; i <= 1000; ++i) bytes += member;
  EXPECT_THAT(refusal(bytes), HasSubstr("more than the limit of 1 GB"));
}

TEST(Pipes, AreReadOnceForAllWhoAsk) {
  const ScratchFolder folder;
  const std::filesystem::path pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const std::jthread writer([&] { folder.write("pipe", saved("trees.openpyxl.xlsx")); });
  EXPECT_EQ(read_table(pipe, {}, {}, {{"mass"}}).rows, 4);
  EXPECT_EQ(read_table(pipe, {}, {}, {{"site"}}).rows, 4);
}

}  // namespace
}  // namespace thetahat::testing
