#include <gmock/gmock.h>

#include <cstdlib>

#include "base/loader/registry.hpp"
#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using namespace loader;

namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class SearchPath : public ::testing::Test {
 protected:
  SearchPath() {
    setenv("HOME", home_.path().c_str(), 1);
    unsetenv("XDG_DATA_HOME");
    unsetenv("THETAHAT_PLUGIN_PATH");
    fs::create_directories(installed_);
  }

  fs::path make(const std::string& folder) const {
    fs::create_directories(home_.path() / folder);
    return home_.path() / folder;
  }

  ScratchFolder home_;
  fs::path installed_ = fs::canonical(BUILD_DIR) / "lib/thetahat/plugins";
};

TEST_F(SearchPath, RunsFromTheInstallationToTheCommandLine) {
  const fs::path own = make(".local/share/thetahat/plugins");
  setenv("THETAHAT_PLUGIN_PATH", (make("b").string() + ":" + make("a").string()).c_str(), 1);
  EXPECT_THAT(plugin_search_path({"extra"}),
              ElementsAre(ElementsAre(installed_), ElementsAre(own, make("b"), make("a")),
                          ElementsAre("extra")));
}

TEST_F(SearchPath, PassesOverAbsentAndEmptyEntries) {
  setenv("THETAHAT_PLUGIN_PATH", (":" + (home_.path() / "gone").string() + "::").c_str(), 1);
  EXPECT_THAT(plugin_search_path({}), ElementsAre(ElementsAre(installed_), IsEmpty(), IsEmpty()));
}

TEST_F(SearchPath, PrefersAnAbsoluteXdgDataHome) {
  const fs::path usual = make(".local/share/thetahat/plugins");
  const fs::path moved = make("data/thetahat/plugins");
  setenv("XDG_DATA_HOME", make("data").c_str(), 1);
  EXPECT_THAT(plugin_search_path({})[1], ElementsAre(moved));
  setenv("XDG_DATA_HOME", fs::relative(make("data")).c_str(), 1);
  EXPECT_THAT(plugin_search_path({})[1], ElementsAre(usual));
}

}  // namespace
}  // namespace thetahat::testing
