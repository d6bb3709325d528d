#include "base/errors/log.hpp"

#include <gtest/gtest.h>

namespace thetahat {
namespace {

TEST(Log, GivesEachWarningOnce) {
  ::testing::internal::CaptureStderr();
  errors::log_warning("again {}");
  errors::log_warning("again {}");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "warning: again {}\n");
}

TEST(Log, DropsWhatIsBelowTheVerbosity) {
  ::testing::internal::CaptureStderr();
  set_verbosity(errors::Verbosity::errors);
  errors::log_note("note");
  errors::log_warning("quiet");
  errors::log_error("broken");
  set_verbosity(errors::Verbosity::everything);
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "error: broken\n");
}

}  // namespace
}  // namespace thetahat
