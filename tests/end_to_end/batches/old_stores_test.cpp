// Stores that earlier versions wrote must give the tables that they gave then.
#include <set>

#include "end_to_end/batches/batch.hpp"

namespace thetahat::testing {
namespace {

/// A table may have gained columns since, and measures.
void expect_same_cells(const fs::path& table, const fs::path& old_table) {
  const std::set<std::string> later{"median_bias", "relative_se_error", "bias_eliminated_coverage"};
  const std::vector<Record> old_lines = read_records(old_table);
  std::vector<Record> lines = read_records(table);
  std::erase_if(lines, [&](const Record& line) {
    return line.contains("measure") && later.contains(line.at("measure"));
  });
  ASSERT_FALSE(old_lines.empty()) << old_table;
  ASSERT_EQ(lines.size(), old_lines.size()) << table;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    EXPECT_THAT(lines[i], ::testing::IsSupersetOf(old_lines[i])) << table;
  }
}

TEST(OldStores, FormatOneIsStillRead) {
  for (const char* name : {"fit", "study"}) {
    const fs::path old = fs::path(SOURCE_DIR) / "tests/study/store/format_1" / name;
    const ScratchFolder copy;
    copy.write("store.sqlite", contents(old / "store.sqlite"));
    for (const char* command : {"report", "export"}) {
      const Outcome outcome = run_program({command, copy.path()});
      ASSERT_EQ(outcome.status, 0) << outcome.err;
    }
    for (const fs::directory_entry& file : fs::directory_iterator(old)) {
      if (file.path().extension() != ".csv") continue;
      expect_same_cells(copy.path() / file.path().filename(), file.path());
    }
  }
}

}  // namespace
}  // namespace thetahat::testing
