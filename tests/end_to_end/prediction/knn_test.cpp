// All values are by counting.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

double knn_mean(const std::string& data, const std::string& options, const std::string& at) {
  const Trial trial(
      fmt::format("[data]\n{}\n[[method]]\nestimator = {{ name = 'knn', {} }}\n"
                  "[predict]\ntarget = 'y'\ncolumns = {{ {} }}",
                  data, options, at));
  return trial.one("predictions").number("estimate");
}

// As doubles, 0.1 and 0.3 are not equally far from 0.2.
TEST(Neighbours, AllVoteIfTheyTieWithTheLast) {
  const std::string data =
      "columns = { x = [0.1, 0.3, 0.2, 0.3, 0.1, 0.5], y = [2, 3, 5, 7, 13, 99] }";
  EXPECT_DOUBLE_EQ(knn_mean(data, "columns = ['x'], k = 1", "x = [0.2]"), 5);
  EXPECT_DOUBLE_EQ(knn_mean(data, "columns = ['x'], k = 2", "x = [0.2]"), 6);
  EXPECT_DOUBLE_EQ(knn_mean(data, "columns = ['x'], k = 1", "x = [0.1]"), 7.5);
}

TEST(Neighbours, AreCountedByCountsAndVoteByAnyWeights) {
  const auto mean_with = [](const char* weights) {
    return knn_mean(
        fmt::format("weights = 'w'\ncolumns = {{ x = [1, 2, 3], y = [2, 6, 50], w = {} }}",
                    weights),
        "columns = ['x'], k = 2", "x = [0]");
  };
  EXPECT_DOUBLE_EQ(mean_with("[2, 3, 1]"), 2);
  EXPECT_DOUBLE_EQ(mean_with("[1, 3, 1]"), 5);
  EXPECT_DOUBLE_EQ(mean_with("[0.01, 0.03, 0.01]"), 5);
  EXPECT_DOUBLE_EQ(mean_with("[2.5, 7.5, 2.5]"), 5);
}

// The sds of u and v are in the ratio 1,000, and c is constant.
TEST(Neighbours, MayBeFoundInStandardizedColumns) {
  const std::string data = "columns = { u = [0, 1000], v = [0, 1], c = [4, 4], y = [2, 3] }";
  const std::string options = "columns = ['u', 'v', 'c'], k = 1";
  const std::string at = "u = [400], v = [0.9], c = [5]";
  EXPECT_EQ(knn_mean(data, options, at), 2);
  EXPECT_EQ(knn_mean(data, options + ", standardize = true", at), 3);
}

}  // namespace
}  // namespace thetahat::testing
