// Values and derivatives against mpmath: far tails, tiny and huge arguments, and both sides of each
// place where the method changes. make_reference.py writes the file.
#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "support/formula.hpp"

namespace thetahat::testing {
namespace {

template <class Item>
std::vector<Item> read_field(std::istream& line) {
  std::string field;
  std::getline(line, field, '|');
  std::istringstream items(field);
  return {std::istream_iterator<Item>(items), {}};
}

void check_line(const std::string& text) {
  SCOPED_TRACE(text);
  std::istringstream line(text);
  std::string expression;
  std::getline(line, expression, '|');
  Formula formula(expression, read_field<std::string>(line));
  const auto point = read_field<double>(line);
  const auto expected = read_field<double>(line);
  const std::size_t size = point.size();
  ASSERT_EQ(expected.size(), (size + 1) * (size + 2) / 2);

  EXPECT_NEAR(formula.value(point), expected[0], 1e-12 * std::abs(expected[0]));

  const std::vector<double> gradient = formula.gradient(point);
  const std::vector<double> hessian = formula.hessian(point);
  for (std::size_t i = 0, k = 1 + size; i < size; ++i) {
    EXPECT_NEAR(gradient[i], expected[1 + i], 1e-10 * std::abs(expected[1 + i])) << "by " << i;
    // A second derivative may be 0 by cancellation, so the first ones set its least scale.
    for (std::size_t j = 0; j <= i; ++j, ++k) {
      const double scale =
          std::abs(expected[k]) + std::abs(expected[1 + i] / (point[j] == 0 ? 1 : point[j]));
      EXPECT_NEAR(hessian[i * size + j], expected[k], 1e-10 * scale) << "by " << i << " and " << j;
    }
  }
}

TEST(Reference, AgreesWithMpmath) {
  std::ifstream file(SOURCE_DIR "/tests/plugins/distributions/reference.txt");
  ASSERT_TRUE(file.is_open());
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with('#')) check_line(line);
  }
}

}  // namespace
}  // namespace thetahat::testing
