#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

#include "base/errors/status.hpp"
#include "inference/intervals/estimate.hpp"
#include "study/store/block_reader.hpp"

namespace thetahat::report {

/// One method's result on one replication: a row of a block.
class StoredFit {
 public:
  StoredFit(const store::Block& block, std::size_t row) : block_(block), row_(row) {}

  double get(store::FitField field) const { return block_.column(field)[row_]; }
  double get(std::size_t estimand, store::EstimandField field) const {
    return block_.column(estimand, field)[row_];
  }
  /// NaN for the normal.
  double degrees_of_freedom(std::size_t estimand) const {
    const double own = get(estimand, store::EstimandField::degrees_of_freedom);
    return std::isinf(own) ? not_a_number : own;
  }
  double p_value(std::size_t estimand, const store::EstimandEntry& entry) const {
    using Field = store::EstimandField;
    const double stored = get(estimand, Field::p_value);
    if (!entry.wald_scale || !std::isnan(stored)) return stored;
    return intervals::wald_p_value({.value = get(estimand, Field::estimate),
                                    .se = get(estimand, Field::se),
                                    .degrees_of_freedom = get(estimand, Field::degrees_of_freedom)},
                                   {(*entry.wald_scale)[0], (*entry.wald_scale)[1]},
                                   entry.null_value);
  }
  double score(std::size_t k) const { return block_.score(k)[row_]; }
  /// Only the fits of a run with one replication have attachments.
  std::span<const double> attachment(std::string_view name) const {
    return block_.attachment(name);
  }

  Status status() const { return static_cast<Status>(get(store::FitField::status)); }
  const std::string& message() const {
    return block_.messages()[static_cast<std::size_t>(get(store::FitField::message))];
  }

  double aic() const { return criterion(2); }
  double bic() const { return criterion(std::log(get(store::FitField::weight))); }

 private:
  /// NaN for a failed fit, whose likelihood is no maximum and must not win a comparison.
  double criterion(double cost_of_parameter) const {
    if (!usable(status())) return std::numeric_limits<double>::quiet_NaN();
    return cost_of_parameter * get(store::FitField::free_parameters) -
           2 * get(store::FitField::log_likelihood);
  }

  const store::Block& block_;
  std::size_t row_;
};

/// Reads a cell's fits one at a time, in order.
class FitReader {
 public:
  FitReader(const store::Store& store, const store::Cell& cell, std::uint64_t replications)
      : blocks_(store, cell, replications) {}

  /// Valid until the next call. There must be a fit left.
  StoredFit next() {
    if (chunk_ == nullptr || row_ == chunk_->range().count) {
      chunk_ = blocks_.next();
      row_ = 0;
    }
    return {*chunk_, row_++};
  }

 private:
  store::BlockReader blocks_;
  const store::Block* chunk_ = nullptr;
  std::size_t row_ = 0;
};

}  // namespace thetahat::report
