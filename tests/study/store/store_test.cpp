#include <gmock/gmock.h>
#include <sqlite3.h>

#include <csignal>

#include "base/errors/input_error.hpp"
#include "study/store/block_reader.hpp"
#include "study/store/key_ranges.hpp"
#include "study/store/sample_results.hpp"
#include "study/store/store.hpp"
#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using namespace store;

namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

auto is_refused(const std::string& words) {
  return ::testing::ThrowsMessage<InputError>(HasSubstr(words));
}

class StoreTest : public ::testing::Test {
 protected:
  Store writer(bool fresh = false) const { return Store::open_to_write(folder.path(), fresh); }
  Store reader() const { return Store::open_to_read(folder.path()); }

  void commit(Range range) const {
    Store store = writer();
    add_range(store, cell.key, fits, range);
    store.commit();
  }

  void run_sql(const char* sql) const {
    sqlite3* database = nullptr;
    sqlite3_open(file.c_str(), &database);
    EXPECT_EQ(sqlite3_exec(database, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(database);
  }

  void read_all(std::uint64_t replications) const {
    const Store store = reader();
    BlockReader blocks(store, cell, replications);
    while (blocks.next() != nullptr) continue;
  }

  void expect_refused_and_untouched(const std::string& words) const {
    const std::string before = contents(file);
    EXPECT_THAT([&] { writer(true); }, is_refused(words));
    EXPECT_THAT([&] { reader(); }, is_refused(words));
    EXPECT_TRUE(contents(file) == before);
  }

  ScratchFolder folder;
  fs::path file = folder.path() / "store.sqlite";
  Cell cell{"MLE", "it's a key", {{"a"}, {"b"}}};
  SampleFits fits = random_fits(3000);
};

TEST_F(StoreTest, KeepsTheLatestCatalogue) {
  const Cell stored{"m",
                    "k",
                    {{"mu",
                      -inf,
                      true,
                      true,
                      0.3,
                      true,
                      "mu of normal",
                      {{0, inf}},
                      true,
                      true,
                      0.1,
                      true,
                      false},
                     {"s", 0.1}},
                    {{"log", "", ScoreEntry::Role::test_risk}},
                    2,
                    3,
                    {"no", "yes"},
                    "newton",
                    4,
                    {{"u", {{"north", "south"}, {}}}},
                    true};
  const ScenarioEntry scenario{"θ'); --", {"10"}, {stored}, 700, std::nullopt, 2, 17};
  writer().set_catalogue({"old", 0.5, 1, {"n"}, {scenario, scenario, scenario}});
  writer().set_catalogue({"new \"one\"",
                          0.9,
                          1'000'000'000,
                          {"n"},
                          {scenario},
                          false,
                          true,
                          {"beware"},
                          {0, 10, 0.5, 40, "mu", "width", 0.25, false},
                          {{"mu"}, {"bias"}, {"m"}, true}});
  const auto estimands =
      ElementsAre(FieldsAre("mu", -inf, true, true, 0.3, true, "mu of normal", std::array{0.0, inf},
                            true, true, 0.1, true, false, true),
                  FieldsAre("s", 0.1, false, false, std::nullopt, false, "", std::nullopt, false,
                            false, 0, false, std::nullopt, true));
  const auto cells = ElementsAre(FieldsAre(
      "m", "k", estimands, ElementsAre(FieldsAre("log", "", ScoreEntry::Role::test_risk)), 2, 3,
      ElementsAre("no", "yes"), "newton", 4,
      ElementsAre(FieldsAre("u", ElementsAre(ElementsAre("north", "south"), ElementsAre()))),
      true));
  EXPECT_THAT(
      reader().catalogue(),
      FieldsAre(
          "new \"one\"", 0.9, 1'000'000'000, ElementsAre("n"),
          ElementsAre(FieldsAre("θ'); --", ElementsAre("10"), cells, 700, std::nullopt, 2, 17)),
          false, true, ElementsAre("beware"), FieldsAre(0, 10, 0.5, 40, "mu", "width", 0.25, false),
          FieldsAre(ElementsAre("mu"), ElementsAre("bias"), ElementsAre("m"), true)));
}

TEST_F(StoreTest, ListsTheGapsBelowTheWantedCount) {
  for (const Range range : {Range{20, 10}, Range{5, 5}, Range{10, 2}}) commit(range);
  const Store store = reader();
  EXPECT_THAT(store.missing(cell.key, 40),
              ElementsAre(FieldsAre(0, 5), FieldsAre(12, 8), FieldsAre(30, 10)));
  EXPECT_THAT(store.missing(cell.key, 25), ElementsAre(FieldsAre(0, 5), FieldsAre(12, 8)));
  EXPECT_THAT(store.missing(cell.key, 15), ElementsAre(FieldsAre(0, 5), FieldsAre(12, 3)));
  EXPECT_THAT(store.missing("another", 7), ElementsAre(FieldsAre(0, 7)));
}

TEST_F(StoreTest, RefusesOverlappingBlocks) {
  commit({10, 10});
  for (const Range range : {Range{5, 6}, Range{19, 5}, Range{12, 2}, Range{0, 50}}) {
    EXPECT_THROW(commit(range), std::logic_error);
  }
}

TEST_F(StoreTest, KeepsWhatWasCommittedWhenTheWriterIsKilled) {
  commit({0, 10});
  const auto die_in_a_transaction = [&] {
    Store store = writer();
    const std::string bytes = packed(block_of(fits, {0, 3000}));
    for (std::uint64_t i = 0; i < 20; ++i) store.add(cell.key, {10 + 3000 * i, 3000}, bytes);
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(die_in_a_transaction(), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_THAT(reader().missing(cell.key, 100), ElementsAre(FieldsAre(10, 90)));
  commit({10, 90});
  read_all(100);
}

TEST_F(StoreTest, ForgetsEverythingWhenFresh) {
  commit({0, 10});
  EXPECT_THAT(writer().missing(cell.key, 10), IsEmpty());
  EXPECT_THAT(writer(true).missing(cell.key, 10), ElementsAre(FieldsAre(0, 10)));
}

TEST_F(StoreTest, AdmitsReadersButNoSecondWriter) {
  commit({0, 10});
  const Store first = writer();
  EXPECT_THAT([&] { writer(true); }, is_refused("already writing"));
  read_all(10);
}

TEST_F(StoreTest, LeavesAFolderOfOtherFilesAlone) {
  folder.write("thesis.tex", "");
  EXPECT_THAT([&] { writer(true); }, is_refused("not empty"));
  EXPECT_THAT([&] { reader(); }, is_refused("no results"));
  EXPECT_FALSE(fs::exists(file));
}

TEST_F(StoreTest, RefusesAFileInPlaceOfAFolder) {
  const fs::path plain = folder.write("plain", "");
  EXPECT_THAT([&] { Store::open_to_write(plain, false); }, is_refused("cannot create"));
}

TEST_F(StoreTest, TakesAnEmptyFileForANewStore) {
  folder.write("store.sqlite", "");
  commit({0, 10});
  read_all(10);
}

TEST_F(StoreTest, RefusesAFileThatIsNotSqlite) {
  folder.write("store.sqlite", "some notes");
  expect_refused_and_untouched("not a thetahat store");
}

TEST_F(StoreTest, RefusesAnotherProgramsDatabase) {
  run_sql("CREATE TABLE blocks (key)");
  expect_refused_and_untouched("not a thetahat store");
}

TEST_F(StoreTest, RefusesANewerFormat) {
  commit({0, 10});
  run_sql("PRAGMA user_version = 2");
  expect_refused_and_untouched("format 2");
}

TEST_F(StoreTest, ReportsATruncatedFileWhichFreshThenMends) {
  commit({0, 3000});
  fs::resize_file(file, fs::file_size(file) / 2);
  EXPECT_THAT([&] { read_all(3000); }, is_refused("damaged"));
  writer(true);
  commit({0, 10});
}

TEST_F(StoreTest, ReportsAFlippedBit) {
  commit({0, 3000});
  std::string bytes = contents(file);
  bytes[bytes.size() - 1000] ^= 1;
  folder.write("store.sqlite", bytes);
  EXPECT_THAT([&] { read_all(3000); }, is_refused("damaged"));
}

TEST_F(StoreTest, ReadsTheSameChunksHoweverTheBlocksWereCut) {
  Store store = writer();
  for (unsigned seed = 0; seed < 20; ++seed) {
    cell.key = std::to_string(seed);
    add_cut_at_random(store, cell.key, fits, seed);
    BlockReader blocks(store, cell, 2500);
    for (const Range range : {Range{0, 1024}, Range{1024, 1024}, Range{2048, 452}}) {
      const Block* chunk = blocks.next();
      ASSERT_NE(chunk, nullptr);
      EXPECT_EQ(chunk->range().first, range.first);
      EXPECT_TRUE(packed(*chunk) == packed(block_of(fits, range))) << "seed " << seed;
    }
    EXPECT_EQ(blocks.next(), nullptr);
  }
}

TEST_F(StoreTest, ForgetsAnyFitsAndKeepsTheRestOfTheirBlocks) {
  Store store = writer();
  std::mt19937 random(3);
  for (unsigned seed = 0; seed < 20; ++seed) {
    cell.key = std::to_string(seed);
    add_cut_at_random(store, cell.key, fits, seed);
    KeyRanges unwanted;
    for (Range range{random() % 300, 1}; range.first < 2800;
         range.first = range.end() + 1 + random() % 600) {
      range.count = 1 + random() % 150;
      unwanted.push_back({cell.key, range});
    }
    forget(store, unwanted);
    const std::vector<Range> gaps = store.missing(cell.key, 3000);
    ASSERT_EQ(gaps.size(), unwanted.size());
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      EXPECT_THAT(gaps[i], FieldsAre(unwanted[i].range.first, unwanted[i].range.count));
      add_range(store, cell.key, fits, gaps[i]);
    }
    BlockReader blocks(store, cell, 3000);
    while (const Block* chunk = blocks.next()) {
      EXPECT_TRUE(packed(*chunk) == packed(block_of(fits, chunk->range()))) << "seed " << seed;
    }
  }
}

TEST_F(StoreTest, SplitsABlockThatIsTooLongForOneRow) {
  Block block = block_of(fits, {0, 1});
  std::vector<double>& draws = block.attachments()[draws_attachment];
  draws.resize(2 * most_bytes_a_row / sizeof(double) + 5);
  for (std::size_t i = 0; i < draws.size(); i += 1000) draws[i] = 0.5 + static_cast<double>(i);
  const std::string bytes = packed(block);
  Store store = writer();
  store.add("first", {0, 1}, bytes);
  store.rename_key("first", cell.key);
  EXPECT_TRUE(
      std::ranges::equal(BlockReader(store, cell, 1).next()->attachment(draws_attachment), draws));
  store.remove_key(cell.key);
  store.compact();
  EXPECT_LT(fs::file_size(file), 1'000'000);
}

TEST_F(StoreTest, SaysHowToFinishARunWithAGap) {
  commit({0, 10});
  commit({11, 10});
  read_all(10);
  EXPECT_THAT([&] { read_all(21); }, is_refused("unfinished: method 'MLE' lacks replication 11"));
  EXPECT_THAT([&] { read_all(21); }, is_refused("thetahat run"));
}

TEST(BlockReader, ShortensItsChunksForManyEstimands) {
  EXPECT_EQ(BlockReader::chunk_length(0), 1024);
  EXPECT_EQ(BlockReader::chunk_length(16), 1024);
  EXPECT_EQ(BlockReader::chunk_length(100), 128);
  EXPECT_EQ(BlockReader::chunk_length(100'000), 1);
}

}  // namespace
}  // namespace thetahat::testing
