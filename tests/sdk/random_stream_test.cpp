#include <gtest/gtest.h>

#include <array>
#include <thetahat/random_stream.hpp>

namespace thetahat::sdk {
namespace {

constexpr int draws = 40'000;

// A gamma's mean and variance are both its shape.
TEST(RandomStream, DrawsGammasWithTheirMoments) {
  RandomStream random(1);
  for (const double shape : {0.3, 4.0}) {
    double mean = 0, variance = 0;
    for (int k = 0; k < draws; ++k) {
      const double x = random.gamma(shape);
      mean += x / draws;
      variance += (x - shape) * (x - shape) / draws;
    }
    EXPECT_NEAR(mean, shape, 4 * std::sqrt(shape / draws));
    EXPECT_NEAR(variance, shape, 4 * std::sqrt((2 * shape + 6) * shape / draws));
  }
}

TEST(RandomStream, ShufflesEvenly) {
  RandomStream random(2, 5);
  std::array<double, 4> firsts{};
  for (int k = 0; k < draws; ++k) {
    std::array places{0, 1, 2, 3};
    random.shuffle(places);
    firsts.at(places[0]) += 1.0 / draws;
  }
  for (const double share : firsts) EXPECT_NEAR(share, 0.25, 0.009);
}

}  // namespace
}  // namespace thetahat::sdk
