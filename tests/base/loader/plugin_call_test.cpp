#include "base/loader/plugin_call.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <string>

namespace thetahat::testing {

using namespace loader;

namespace {

using ::testing::HasSubstr;
using ::testing::StrEq;
using ::testing::ThrowsMessage;

auto failing_with(const std::string& bytes) {
  return [=] {
    call_plugin([&](th_error* error) {
      std::ranges::copy(bytes, error->text);
      return TH_FAILED;
    });
  };
}

TEST(CallPlugin, LendsAnEmptyErrorOfTheRightSize) {
  call_plugin([](th_error* error) {
    EXPECT_EQ(error->size, sizeof(th_error));
    EXPECT_STREQ(error->text, "");
    return TH_OK;
  });
}

TEST(CallPlugin, ThrowsThePluginsWords) {
  EXPECT_THAT(failing_with({"no luck\0junk", 12}), ThrowsMessage<PluginError>(StrEq("no luck")));
}

TEST(CallPlugin, HasWordsForASilentFailure) {
  EXPECT_THAT(failing_with(""), ThrowsMessage<PluginError>(HasSubstr("without saying why")));
}

TEST(CallPlugin, StopsAtTheEndOfUnterminatedText) {
  const std::string full(sizeof(th_error::text), 'x');
  EXPECT_THAT(failing_with(full), ThrowsMessage<PluginError>(StrEq(full)));
}

}  // namespace
}  // namespace thetahat::testing
