// The columns that a test's options name, with the rows' counts.
#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <thetahat/estimator.hpp>
#include <vector>

namespace thetahat::classical {

inline const th_column& required_column(const sdk::EstimatorSetup& setup, const char* option) {
  if (const th_column* column = setup.column(option)) return *column;
  throw std::invalid_argument("it needs the option '" + std::string(option) +
                              "', which names a column");
}

inline const th_column& of_numbers(const th_column& column) {
  if (column.level_count == 0) return column;
  throw std::invalid_argument("'" + std::string(column.name) +
                              "' is a factor, and it needs numbers");
}

/// How many observations each row is.
class Counts {
 public:
  explicit Counts(const sdk::EstimatorSetup& setup) : model_(setup.model()) {
    if (!model_.are_weights_counts())
      throw std::invalid_argument("it takes only weights that are counts of rows");
  }

  /// For each fit.
  void load() {
    rows_ = model_.rows();
    weights_ = model_.weights();
    for (std::size_t row = 0; weights_ != nullptr && row < rows_; ++row) {
      if (weights_[row] != std::floor(weights_[row]))
        throw std::runtime_error("a count is not whole");
    }
  }

  std::size_t rows() const { return rows_; }
  double operator[](std::size_t row) const { return weights_ != nullptr ? weights_[row] : 1; }

 private:
  sdk::Model model_;
  std::size_t rows_ = 0;
  const double* weights_ = nullptr;
};

/// The values that a column takes in the rows that count, in order.
class Levels {
 public:
  explicit Levels(const th_column& column) : column_(column) {}

  void load(const Counts& counts) {
    values_.clear();
    for (std::size_t row = 0; row < counts.rows(); ++row) {
      const double value = column_.values[row];
      if (counts[row] == 0 ||
          (!values_.empty() && (value == values_.front() || value == values_.back())))
        continue;
      const auto place = std::ranges::lower_bound(values_, value);
      if (place != values_.end() && *place == value) continue;
      if (values_.size() == most)
        throw std::runtime_error(quoted() + " has more than 1,000 levels");
      values_.insert(place, value);
    }
  }

  /// With `may_be_one`, a single level will do too.
  void require_two(bool may_be_one = false) const {
    if (size() == 2 || (size() == 1 && may_be_one)) return;
    throw std::runtime_error(quoted() +
                             (size() > 2 ? " has more than two levels" : " has only one level"));
  }

  std::size_t size() const { return values_.size(); }
  double value(std::size_t level) const { return values_[level]; }
  /// The level of a row that counts.
  std::size_t of(std::size_t row) const {
    const double value = column_.values[row];
    return size() <= 2 ? (value > values_[0] ? 1 : 0)
                       : std::ranges::lower_bound(values_, value) - values_.begin();
  }

 private:
  static constexpr std::size_t most = 1000;

  std::string quoted() const { return "'" + std::string(column_.name) + "'"; }

  const th_column& column_;
  std::vector<double> values_;
};

}  // namespace thetahat::classical
