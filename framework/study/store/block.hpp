// The results of one method on consecutive replications of one scenario, a column a field.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace thetahat::store {

/// What is recorded of each fit. Stores hold these numbers: add to the end, and never reorder.
enum class FitField {
  status,
  message,  ///< a place in the block's `messages`
  rows,
  weight,  ///< the sum of the rows' weights: the n of BIC
  free_parameters,
  log_likelihood,
  objective,
  iterations,
  evaluations,
  kolmogorov_smirnov,
  anderson_darling,
  log_evidence,
  max_rhat,
  min_ess,
  divergences,
};
inline constexpr std::size_t fit_field_count = 15;

/// What is recorded of each estimand in each fit. Stores hold these numbers too.
enum class EstimandField {
  estimate,
  se,
  lower,
  upper,
  truth,
  truth_cdf,
  degrees_of_freedom,  ///< infinite for the normal
  p_value,             ///< if it cannot be made on the estimand's `wald_scale`
  denominator,         ///< the other degrees of freedom of an F
};
inline constexpr std::size_t estimand_field_count = 9;

/// Named lists of numbers that go with a block, most of them with the one fit of an experiment that
/// is no study.
using Attachments = std::map<std::string, std::vector<double>, std::less<>>;

/// For each prediction: row, outcome's place, probability, estimate, sd, lower, upper.
inline constexpr const char* predictions_attachment = "predictions";
inline constexpr std::size_t prediction_fields = 7;
/// For each prediction again: se, mean_lower, mean_upper.
inline constexpr const char* mean_errors_attachment = "mean errors";
inline constexpr std::size_t mean_error_fields = 3;
/// The lower triangle of the covariance of the estimands that are parameters, row after row.
inline constexpr const char* covariance_attachment = "covariance";
inline constexpr std::size_t most_covariance_parameters = 2000;
/// A sampler's number of chains and their length; then each estimand's draws, chain after chain.
inline constexpr const char* draws_attachment = "draws";
/// For each row whose count is above 0: that count, and the row's part of elpd_loo.
inline constexpr const char* row_elpd_attachment = "elpd by row";
/// The replicates of each predictive check in turn, as many of each. It is kept only for plots.
inline constexpr const char* replicates_attachment = "replicates";
/// In a study that compares optimizers, the times of those of a block's fits that are among the
/// `timed_replications`. Unlike all else in a block, they differ from run to run.
inline constexpr const char* seconds_attachment = "seconds";
inline constexpr std::uint64_t timed_replications = 256;

/// The id of the list of files that the estimator had loaded: see loaded_files.hpp.
inline constexpr const char* file_list_attachment = "loaded";

/// Replications `first` to `first + count - 1`. They count from 0 here, and from 1 in tables.
struct Range {
  std::uint64_t first = 0;
  std::uint64_t count = 0;

  std::uint64_t end() const { return first + count; }
};

inline constexpr Range all_replications{0, INT64_MAX};

/// Every field is a double, and NaN stands for none.
class Block {
 public:
  /// Takes a new shape, reusing its memory. The values are unset, and the only message is "".
  void reset(Range range, std::size_t estimands, std::size_t scores = 0);

  /// Keeps only the first `count` replications.
  void truncate(std::uint64_t count);

  Range range() const { return range_; }
  std::size_t estimands() const { return estimands_; }
  std::size_t scores() const { return scores_; }

  std::span<double> column(FitField field) { return {values_.data() + start(field), range_.count}; }
  std::span<const double> column(FitField field) const {
    return {values_.data() + start(field), range_.count};
  }
  std::span<double> column(std::size_t estimand, EstimandField field) {
    return {values_.data() + start(estimand, field), range_.count};
  }
  std::span<const double> column(std::size_t estimand, EstimandField field) const {
    return {values_.data() + start(estimand, field), range_.count};
  }

  /// One replication's place in each column.
  struct Row {
    double& operator[](FitField field) const {
      return first[static_cast<std::size_t>(field) * stride];
    }
    double& of(std::size_t estimand, EstimandField field) const {
      return first[(fit_field_count + estimand * estimand_field_count +
                    static_cast<std::size_t>(field)) *
                   stride];
    }

    double* first;
    std::size_t stride;
  };
  Row row(std::size_t place) { return {values_.data() + place, range_.count}; }

  /// Every column, one after another.
  std::span<const double> values() const { return {values_.data(), column_count() * range_.count}; }

  /// See ScoreEntry.
  std::span<double> score(std::size_t k) { return {values_.data() + score_start(k), range_.count}; }
  std::span<const double> score(std::size_t k) const {
    return {values_.data() + score_start(k), range_.count};
  }

  /// The attachments belong to the block's first replication.
  Attachments& attachments() { return attachments_; }
  const Attachments& attachments() const { return attachments_; }
  /// Empty if no attachment has that name.
  std::span<const double> attachment(std::string_view name) const;

  void set_file_list(std::uint64_t id) {
    attachments_[file_list_attachment] = {static_cast<double>(id)};
  }

  const std::vector<std::string>& messages() const { return messages_; }
  /// The message's place in `messages`, which gains it if it is new. The empty message is at 0.
  std::size_t intern(std::string_view message);

  /// The form in which a block crosses from a worker and lies in the store. It replaces `bytes`.
  /// Wald intervals, of the estimate ± `critical_value` standard errors, take no room.
  void pack(std::string& bytes, double critical_value = 0) const;
  /// Throws std::runtime_error if the bytes are damaged.
  void unpack(Range range, std::string_view bytes);

 private:
  std::size_t start(FitField field) const { return static_cast<std::size_t>(field) * range_.count; }
  std::size_t start(std::size_t estimand, EstimandField field) const {
    return (fit_field_count + estimand * estimand_field_count + static_cast<std::size_t>(field)) *
           range_.count;
  }

  std::size_t score_start(std::size_t k) const {
    return (column_count() - scores_ + k) * range_.count;
  }
  std::size_t column_count() const {
    return fit_field_count + estimands_ * estimand_field_count + scores_;
  }

  Range range_;
  std::size_t estimands_ = 0;
  std::size_t scores_ = 0;
  std::vector<double> values_;
  Attachments attachments_;
  std::vector<std::string> messages_;
  std::map<std::string, std::size_t, std::less<>> message_places_;
};

/// Whether an attachment is among a fit's results, and so the same in every run.
inline bool is_result(std::string_view attachment) {
  return attachment != seconds_attachment && attachment != file_list_attachment;
}

/// As std::ranges::fill, with the widest stores that the processor has.
void fill(std::span<double> values, double value);

/// Compares bits, so that NaN equals itself and -0 differs from 0.
bool is_constant(std::span<const double> values);

}  // namespace thetahat::store
