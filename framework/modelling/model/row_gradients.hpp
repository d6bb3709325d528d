// The gradient by the parameters of a function of one row, such as its log likelihood or its mean.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::model {

/// A vector that lists the places where it may not be 0, so that a row of a model with a thousand
/// levels costs no more than one of a small model.
class SparseVector {
 public:
  explicit SparseVector(std::size_t size) : values_(size), is_listed_(size) {}

  double operator[](std::size_t place) const { return values_[place]; }
  std::span<const std::uint32_t> places() const { return places_; }

  void add(std::uint32_t place, double amount) {
    values_[place] += amount;
    if (std::exchange(is_listed_[place], 1) == 0) places_.push_back(place);
  }

  void clear() {
    for (const std::uint32_t place : places_) values_[place] = is_listed_[place] = 0;
    places_.clear();
  }

  /// A 0 in `other` masks anything: a parameter on a bound may have an infinite score.
  double dot(const double* other) const {
    double sum = 0;
    for (const std::uint32_t place : places_) {
      if (other[place] != 0) sum += other[place] * values_[place];
    }
    return sum;
  }

 private:
  std::vector<double> values_;
  std::vector<std::uint32_t> places_;
  std::vector<char> is_listed_;
};

class RowGradients {
 public:
  /// The function is the sum of `terms`. `columns` are computed along with it; any may be none.
  RowGradients(graph::Evaluator& evaluator, NodeSpan terms, NodeSpan columns);

  /// Overwrites the evaluator's parameters.
  void compute_at(std::span<const double> parameters);

  /// Null for a column that is none.
  const double* column(std::size_t which) const { return columns_[which]; }
  /// Adds `factor` times a row's gradient.
  void add(std::size_t row, double factor, SparseVector& sum) const;

 private:
  /// A part of a gradient: derivative * factor, for the parameter table[index], or table[0].
  struct Term {
    const double *derivative, *factor, *index;
    bool is_factor_shared;
    std::span<const std::uint32_t> table;
  };

  void connect(Node leaf, std::size_t& next);

  graph::Evaluator& evaluator_;
  graph::Tape* tape_;
  std::vector<Term> terms_;
  std::vector<const double*> columns_;
};

}  // namespace thetahat::model
