#include "base/loader/registry.hpp"

#include <elf.h>
#include <gmock/gmock.h>

#include <cstddef>

#include "base/loader/refusal.hpp"
#include "base/numerics/hash.hpp"
#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using namespace loader;

namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::Key;

fs::path fixture(const std::string& name) {
  return fs::canonical(fs::path(BUILD_DIR) / "tests/fixtures" / (name + ".so"));
}

auto loading(const fs::path& path) {
  return [=] { return Registry({path}); };
}

TEST(Registry, OffersEachKindOfComponentFromAPlainCLibrary) {
  const Registry registry({fixture("plain_c")});
  EXPECT_THAT(registry.distributions(), ElementsAre(Key("c_rayleigh")));
  EXPECT_THAT(registry.estimators(), ElementsAre(Key("c_mle")));
  EXPECT_THAT(registry.optimizers(), ElementsAre(Key("c_compass")));
  const auto& compass = registry.optimizer({"c_compass"});
  EXPECT_EQ(compass.file, fixture("plain_c"));
  EXPECT_EQ(compass.file_hash, numerics::hash_text(contents(fixture("plain_c"))));
}

TEST(Registry, LeavesDescriptorsValidAfterItIsGone) {
  const th_estimator* estimator = Registry({fixture("plain_c")}).estimator({"c_mle"}).descriptor;
  EXPECT_STREQ(estimator->name, "c_mle");
}

TEST(Registry, TakesOnlyTheVisibleLibrariesOfAFolder) {
  const ScratchFolder folder;
  fs::copy(fixture("plain_c"), folder.path());
  folder.write("notes.txt", "text");
  folder.write("._plain_c.so", "a resource fork");
  EXPECT_THAT(Registry({folder.path()}).optimizers(), ElementsAre(Key("c_compass")));
}

TEST(Registry, LoadsAFileOnceByWhateverPathsItIsReached) {
  const ScratchFolder folder;
  const fs::path file = folder.write("a.so", contents(fixture("plain_c")));
  fs::create_symlink(file, folder.path() / "b.so");
  fs::create_hard_link(file, folder.path() / "c.so");
  const Registry registry({folder.path(), fs::relative(file), folder.path() / "."});
  EXPECT_EQ(registry.optimizer({"c_compass"}).file.filename(), "a.so");
}

TEST(Registry, NamesBothFilesInSortedOrderWhenTwoComponentsShareAName) {
  const ScratchFolder folder;
  const fs::path second = fs::canonical(folder.write("b.so", contents(fixture("plain_c"))));
  const fs::path first = fs::canonical(folder.write("a.so", contents(fixture("plain_c"))));
  EXPECT_THAT(loading(folder.path()),
              refuses_with("'c_rayleigh'", first.string() + " and " + second.string()));
}

TEST(Registry, LetsALaterListHideAnEarlierOne) {
  const ScratchFolder folder;
  const fs::path a = fs::canonical(folder.write("a.so", contents(fixture("plain_c"))));
  const fs::path b = fs::canonical(folder.write("b.so", contents(fixture("plain_c"))));
  EXPECT_EQ(Registry::with_precedence({{a}, {b}}).estimator({"c_mle"}).file, b);
  EXPECT_EQ(Registry::with_precedence({{b}, {a}}).optimizer({"c_compass"}).file, a);
  EXPECT_EQ(Registry::with_precedence({{folder.path()}, {a}}).estimator({"c_mle"}).file, a);
}

TEST(Registry, SuggestsACloseName) {
  const Registry registry({fixture("plain_c")});
  EXPECT_THAT([&] { registry.optimizer({"c_compas"}); },
              refuses_with("unknown optimizer 'c_compas'", "did you mean 'c_compass'?"));
  EXPECT_THAT([&] { registry.estimator({"c_compass"}); },
              refuses_with("unknown estimator", "expected c_mle"));
}

TEST(Registry, RefusesAMissingPath) {
  const ScratchFolder folder;
  EXPECT_THAT(loading(folder.path() / "gone"), refuses_with("gone", "no such file"));
}

TEST(Registry, RefusesADanglingLink) {
  const ScratchFolder folder;
  fs::create_symlink(folder.path() / "gone", folder.path() / "link.so");
  EXPECT_THAT(loading(folder.path()), refuses_with("link.so", "no such file"));
}

TEST(Registry, RefusesAnotherAbiNamingTheFileAndBothVersions) {
  EXPECT_THAT(loading(fixture("future_abi")),
              refuses_with("future_abi.so", "version 99", "version 1"));
}

TEST(Registry, RefusesALibraryWithoutTheEntryPoint) {
  EXPECT_THAT(loading(fixture("no_entry_point")),
              refuses_with("no_entry_point.so", "does not export thetahat_plugin"));
}

TEST(Registry, NamesASymbolThatALibraryLacks) {
  EXPECT_THAT(loading(fixture("unresolved_symbol")), refuses_with("symbol: defined_nowhere"));
}

TEST(Registry, RefusesAFileThatIsNoLibrary) {
  const ScratchFolder folder;
  for (const std::string& bytes : {std::string(), std::string(500, 'x')}) {
    EXPECT_THAT(loading(folder.write("text.so", bytes)),
                refuses_with("text.so", "not a Linux shared library"));
  }
}

TEST(Registry, RefusesALibraryCutOffAnywhere) {
  const ScratchFolder folder;
  const std::string whole = contents(fixture("plain_c"));
  for (std::size_t length = SELFMAG; length < whole.size(); length += 251) {
    EXPECT_THAT(loading(folder.write("cut.so", whole.substr(0, length))),
                refuses_with("cut.so", "truncated"))
        << length;
  }
}

TEST(Registry, RefusesALibraryForAnotherProcessor) {
  const ScratchFolder folder;
  std::string bytes = contents(fixture("plain_c"));
  bytes[offsetof(Elf64_Ehdr, e_machine)] = EM_S390;
  EXPECT_THAT(loading(folder.write("foreign.so", bytes)),
              refuses_with("another kind of processor"));
}

}  // namespace
}  // namespace thetahat::testing
