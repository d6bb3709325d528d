// The JSON Schema offers just the keys and words that the reader takes. That the two agree on whole
// files is tested in tests/manual.
#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "input/experiment/keys.hpp"
#include "input/experiment/method_keys.hpp"

namespace thetahat::testing {
namespace {

namespace keys = experiment::keys;
using ::testing::UnorderedElementsAreArray;

const nlohmann::json& schema_at(const std::string& pointer) {
  static const auto schema =
      nlohmann::json::parse(std::ifstream(SOURCE_DIR "/packaging/experiment.schema.json"));
  return schema.at(nlohmann::json::json_pointer(pointer));
}

TEST(Schema, HasTheKeysOfEachTable) {
  const std::map<std::string, keys::List> tables{
      {"", keys::top},
      {"/definitions/precision_target", keys::precision_target},
      {"/definitions/range", keys::range},
      {"/definitions/data", keys::data},
      {"/definitions/method", experiment::method_key_names()},
      {"/definitions/parameter", keys::parameter},
      {"/definitions/derived", keys::derived},
      {"/definitions/interval", keys::interval},
      {"/definitions/predict", keys::predict},
      {"/definitions/likelihood_ratio", keys::likelihood_ratio},
      {"/definitions/impute", keys::impute},
      {"/definitions/solved", keys::solved},
      {"/definitions/report", keys::report}};
  for (const auto& [pointer, known] : tables) {
    keys::List offered;
    for (const auto& property : schema_at(pointer + "/properties").items())
      offered.push_back(property.key());
    EXPECT_THAT(offered, UnorderedElementsAreArray(known)) << pointer;
    EXPECT_FALSE(schema_at(pointer + "/additionalProperties").get<bool>()) << pointer;
  }
}

TEST(Schema, HasTheWordsOfEachChoice) {
  const auto words = [](const std::string& name) {
    return schema_at("/definitions/" + name + "/enum").get<keys::List>();
  };
  EXPECT_EQ(words("measure_name"), keys::measure_names);
  EXPECT_EQ(words("interval_name"), keys::interval_names);
  EXPECT_EQ(words("method/properties/se"), keys::error_names);
}

}  // namespace
}  // namespace thetahat::testing
