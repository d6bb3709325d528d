#include "base/loader/plugin_checks.hpp"

#include <gmock/gmock.h>

#include <array>

#include "base/loader/library_file.hpp"
#include "base/loader/refusal.hpp"

namespace thetahat::testing {

using namespace loader;

namespace {

/// A copy of a sound plugin's descriptors, for each test to spoil.
class PluginChecks : public ::testing::Test {
 protected:
  PluginChecks() {
    distribution_.arguments = arguments_.data();
    distribution_.formulas = formulas_.data();
    optimizer_.options = options_.data();
    plugin_.distributions = distributions_.data();
    plugin_.estimators = estimators_.data();
    plugin_.optimizers = optimizers_.data();
  }

  auto checking() const {
    return [this] { check_plugin(&plugin_, "mine.so"); };
  }

  th_plugin plugin_ = *load_library(BUILD_DIR "/tests/fixtures/plain_c.so");
  th_distribution distribution_ = *plugin_.distributions[0];
  th_estimator estimator_ = *plugin_.estimators[0];
  th_optimizer optimizer_ = *plugin_.optimizers[0];
  th_argument argument_ = *distribution_.arguments[0];
  th_formula log_density_ = *distribution_.formulas[0];
  th_option option_ = *optimizer_.options[0];

  std::array<const th_argument*, 2> arguments_{&argument_, &argument_};
  std::array<const th_formula*, 2> formulas_{&log_density_, distribution_.formulas[1]};
  std::array<const th_option*, 1> options_{&option_};
  std::array<const th_distribution*, 1> distributions_{&distribution_};
  std::array<const th_estimator*, 1> estimators_{&estimator_};
  std::array<const th_optimizer*, 1> optimizers_{&optimizer_};
};

TEST_F(PluginChecks, AcceptGrownStructsAndUnknownFormulas) {
  const th_formula newer{sizeof(th_formula), "characteristic_function/7", log_density_.build};
  formulas_[1] = &newer;
  distribution_.size += 16;
  EXPECT_NO_THROW(checking()());
}

TEST_F(PluginChecks, RefuseANullTable) {
  EXPECT_THAT([] { check_plugin(nullptr, "mine.so"); }, refuses_with("mine.so", "null pointer"));
}

TEST_F(PluginChecks, RefuseAStructThatIsTooSmall) {
  argument_.size = 0;
  EXPECT_THAT(checking(), refuses_with("argument 1 of the distribution 'c_rayleigh' has size 0"));
  plugin_.size = 0;
  EXPECT_THAT(checking(), refuses_with("its table has size 0"));
}

TEST_F(PluginChecks, RefuseNullPointers) {
  optimizer_.minimize = nullptr;
  EXPECT_THAT(checking(), refuses_with("the optimizer 'c_compass' has no minimize function"));
  estimator_.destroy = nullptr;
  EXPECT_THAT(checking(), refuses_with("the estimator 'c_mle' has no destroy function"));
  estimator_.name = nullptr;
  EXPECT_THAT(checking(), refuses_with("estimator 1 has no name"));
  estimators_[0] = nullptr;
  EXPECT_THAT(checking(), refuses_with("estimator 1 is a null pointer"));
  log_density_.build = nullptr;
  EXPECT_THAT(checking(), refuses_with("'log_density/1'", "has no build function"));
  plugin_.distributions = nullptr;
  EXPECT_THAT(checking(), refuses_with("has no list of its distributions"));
}

TEST_F(PluginChecks, RefuseNamesThatAModelCouldNotUse) {
  for (const char* name : {"", "2p", "my-family", "two words", "not"}) {
    distribution_.name = name;
    EXPECT_THAT(checking(), refuses_with("invalid name")) << name;
  }
}

TEST_F(PluginChecks, RefuseTwoArgumentsOfOneName) {
  distribution_.argument_count = 2;
  EXPECT_THAT(checking(), refuses_with("the argument 'scale'", "listed twice"));
}

TEST_F(PluginChecks, RefuseAnUnknownDomain) {
  argument_.domain = 77;
  EXPECT_THAT(checking(), refuses_with("unknown domain 77"));
}

TEST_F(PluginChecks, RefuseWhatOnlyANewerHostCouldHonour) {
  optimizer_.flags = 2;
  EXPECT_THAT(checking(), refuses_with("'c_compass' has the unknown flags 0x2", "newer thetahat"));
  estimator_.flags |= 1U << 29;
  EXPECT_THAT(checking(), refuses_with("'c_mle' has the unknown flags 0x20000000"));
  argument_.form = 8;
  EXPECT_THAT(checking(), refuses_with("'scale'", "unknown form 8"));
  distribution_.flags |= 1U << 30;
  EXPECT_THAT(checking(), refuses_with("'c_rayleigh' has the unknown flags 0x40000000"));
}

TEST_F(PluginChecks, RefuseAVectorOutcomeOfUnknownLength) {
  distribution_.flags = TH_DISTRIBUTION_VECTOR;
  EXPECT_THAT(checking(), refuses_with("no array argument"));
}

TEST_F(PluginChecks, RefuseADistributionWithoutALogDensity) {
  log_density_.id = TH_MEAN;
  EXPECT_THAT(checking(), refuses_with("'c_rayleigh' has no log density"));
}

TEST_F(PluginChecks, RefuseAnUnsoundOption) {
  option_.default_value = 2;
  EXPECT_THAT(checking(), refuses_with("default 2, which is not a number from 0 to 1"));
  option_.type = 77;
  EXPECT_THAT(checking(), refuses_with("unknown type 77"));
  option_.name = "name";
  EXPECT_THAT(checking(), refuses_with("could never be set"));
}

}  // namespace
}  // namespace thetahat::testing
