#include "end_to_end/properties/sample.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

namespace thetahat::testing {
namespace {

constexpr std::size_t site_count = 14;

Record random_row(std::size_t region, std::mt19937_64& engine) {
  const auto uniform = [&](double lower, double upper) {
    return std::uniform_real_distribution(lower, upper)(engine);
  };
  const auto normal = [&](double mean, double sd) {
    return std::normal_distribution(mean, sd)(engine);
  };
  const double x = uniform(0.2, 4);
  const double shift = 0.3 * static_cast<double>(region);
  const double chance = 1 / (1 + std::exp(1 - 0.5 * x));
  const double life = std::weibull_distribution(1.5, std::exp(1 + 0.2 * x))(engine);
  const double end_of_study = uniform(4, 12);
  const int wins = std::binomial_distribution(6, chance)(engine);

  Record row{{"g", regions[region]},
             {"site", fmt::format("site{}", engine() % site_count)},
             {"grade", Strings{"fair", "good", "poor"}[engine() % 3]}};
  const auto set = [&](const char* column, double value) {
    row[column] = fmt::format("{}", value);
  };
  set("x", x);
  set("copies", static_cast<double>(1 + engine() % 4));
  set("share", uniform(0.2, 1.2));
  set("height", normal(1 + 2 * x + shift, 0.5 + 0.3 * x));
  set("hit", uniform(0, 1) < chance ? 1 : 0);
  set("count", std::poisson_distribution(std::exp(0.8 + 0.2 * x + shift))(engine));
  set("cost", std::gamma_distribution(6.0, std::exp(0.2 * x))(engine));
  set("time", std::min(life, end_of_study));
  set("alive", life > end_of_study ? 1 : 0);
  set("speed", normal(10 * x / (1 + x), 0.4));
  set("wins", wins);
  set("defeats", std::binomial_distribution(6, 1 - chance)(engine) + 1);
  return row;
}

}  // namespace

std::uint64_t test_seed() {
  const char* const text = std::getenv("THETAHAT_TEST_SEED");
  return text != nullptr ? std::stoull(text) : 0;
}

Rows random_rows(std::size_t count, std::uint64_t stream) {
  std::seed_seq seeds{test_seed(), stream};
  std::mt19937_64 engine(seeds);
  Rows rows;
  for (std::size_t i = 0; i < count; ++i) {
    rows.push_back(random_row(i % regions.size(), engine));
    rows.back()["id"] = fmt::format("row{}_{}", stream, i);
  }
  return rows;
}

std::string csv_of(const Rows& rows) {
  std::string text;
  for (const auto& [column, cell] : rows.at(0)) text.append(column).append(",");
  text.back() = '\n';
  for (const Record& row : rows) {
    for (const auto& [column, cell] : row) text.append(cell).append(",");
    text.back() = '\n';
  }
  return text;
}

}  // namespace thetahat::testing
