#include "inference/intervals/sandwich.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/linear_algebra.hpp>

#include "base/numerics/dense.hpp"
#include "base/numerics/matrix.hpp"

namespace thetahat::intervals {
namespace {

using Unit = model::RowScores::Unit;

/// A variance under this part of what the rows' scores would give is 0 but for rounding.
constexpr double vanishing_variance = 1e-10;
/// Under this part of its terms' variances, an estimand is a constant, as a simplex's sum is.
constexpr double constant_variance = 1e-14;
/// So many rows show the usual length of a score.
constexpr std::size_t rows_for_typical_score = 500;
/// The part of an estimand's variance that may lie in directions without a residual.
constexpr double most_unseen_share = 0.1;
/// Working rows are too collinear to invert if one column has less than this part to itself.
constexpr double least_independence = 1e-12;

/// a b, where a 0 in `a` masks anything: a parameter on a bound may have an infinite score.
std::vector<double> masked_product(const std::vector<double>& a, const std::vector<double>& b,
                                   std::size_t size) {
  std::vector<double> product(size * size);
  if (size >= numerics::fewest_columns_to_multiply &&
      std::ranges::all_of(b, [](double x) { return std::isfinite(x); })) {
    numerics::multiply(a.data(), size, 1, b, size, false, product.data());
    return product;
  }
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t k = 0; k < size; ++k) {
      if (a[i * size + k] == 0) continue;
      for (std::size_t j = 0; j < size; ++j)
        product[i * size + j] += a[i * size + k] * b[k * size + j];
    }
  }
  return product;
}

/// The sum of s s' over the units, to be wrapped in the bread. If that has a root R, it sums the
/// scores R s instead, whose products are near the identity however collinear the parameters are.
class Meat {
 public:
  Meat(const solve::Covariance& bread, std::size_t size)
      : bread_(bread),
        size_(size),
        whitened_(bread.root.empty() ? 0 : bread.root.size() / size),
        sum_(bread.root.empty() ? size * size : whitened_.size() * whitened_.size()) {}

  void add(const model::SparseVector& score, double count) {
    if (bread_.root.empty()) return add_outer_product(score, count, size_, sum_.data());
    const std::size_t rank = whitened_.size();
    for (std::size_t k = 0; k < rank; ++k) whitened_[k] = score.dot(&bread_.root[k * size_]);
    for (std::size_t k = 0; k < rank; ++k) {
      for (std::size_t l = 0; l < rank; ++l)
        sum_[k * rank + l] += count * (whitened_[k] * whitened_[l]);
    }
  }

  /// For a bread without a root.
  void add(const std::vector<double>& matrix) {
    std::ranges::transform(sum_, matrix, sum_.begin(), std::plus());
  }

  solve::Covariance wrapped() { return bread_.root.empty() ? wrap_matrix() : wrap_root(); }

 private:
  /// The meat M is symmetric, so B M B' = B (B M)'.
  solve::Covariance wrap_matrix() {
    const std::vector<double> half = masked_product(bread_.matrix, sum_, size_);
    for (std::size_t i = 0; i < half.size(); ++i) sum_[i] = half[i % size_ * size_ + i / size_];
    return {masked_product(bread_.matrix, sum_, size_)};
  }

  /// With C'C for the meat, the sandwich is (C R)'(C R).
  solve::Covariance wrap_root() {
    solve::Covariance covariance = bread_;
    const std::size_t rank = whitened_.size();
    sdk::take_root(sum_.data(), rank);
    for (std::size_t k = 0; k < rank; ++k) {
      for (std::size_t j = 0; j < size_; ++j) {
        double entry = 0;
        for (std::size_t l = k; l < rank; ++l)
          entry += sum_[k * rank + l] * bread_.root[l * size_ + j];
        covariance.root[k * size_ + j] = entry;
      }
    }
    numerics::cross_product(covariance.root, size_, covariance.matrix.data());
    return covariance;
  }

  const solve::Covariance& bread_;
  std::size_t size_;
  std::vector<double> whitened_, sum_;
};

/// The entries of a matrix of `size` rows that lie in these rows and columns.
std::vector<double> block_of(const std::vector<double>& matrix, std::size_t size,
                             std::span<const std::uint32_t> places) {
  std::vector<double> block;
  for (const std::uint32_t i : places) {
    for (const std::uint32_t j : places) block.push_back(matrix[i * size + j]);
  }
  return block;
}

}  // namespace

bool Sandwich::has_leverages() const {
  return options_.working_rows != nullptr && !options_.working_rows->coefficients().empty();
}

double Sandwich::small_sample_factor() const {
  return options_.is_corrected ? std::sqrt(scores_.unit_count() / (scores_.unit_count() - 1)) : 1;
}

bool Sandwich::begin(std::span<const double> parameters, const solve::Covariance& bread,
                     std::vector<double> prior_precision) {
  size_ = parameters.size();
  bread_ = bread;
  prior_precision_ = std::move(prior_precision);
  if (has_prior()) bread_.root.clear();
  if (!row_) row_.emplace(size_);
  scores_.load(parameters);
  if (scores_.unit_count() < 2) return false;
  if (options_.working_rows != nullptr) options_.working_rows->load(parameters, scores_, bread);
  if (has_leverages()) begin_leverages();

  Meat meat(bread_, size_);
  model::SparseVector total(size_);
  scores_.for_each([&](const Unit& unit) {
    if (options_.is_corrected) correct(unit);
    meat.add(unit.score, unit.count);
    if (!has_prior()) return;
    for (const std::uint32_t j : unit.score.places()) total.add(j, unit.count * unit.score[j]);
  });
  if (has_prior()) {
    // At a posterior mode the scores do not sum to 0, so they are centred.
    meat.add(total, -1 / scores_.unit_count());
    meat.add(prior_precision_);
  }
  covariance_ = meat.wrapped();
  typical_ratio_ = typical_score_length();
  return true;
}

/// The working rows' own information takes the place of the Hessian, as in iteratively reweighted
/// least squares, where they alone determine the mean. A bread with a root is that already.
void Sandwich::begin_leverages() {
  WorkingRows& rows = *options_.working_rows;
  const std::vector<std::uint32_t>& coefficients = rows.coefficients();
  const std::size_t count = coefficients.size();
  std::vector<double> inverse = block_of(bread_.matrix, size_, coefficients);
  bool is_bread = false;
  if (!has_prior() && bread_.root.empty()) {
    std::vector<double> information(size_ * size_), scratch(count * count), own(count * count);
    for (const std::uint32_t row : scores_.rows()) {
      rows.add_row(row, 1, row_.value());
      add_outer_product(*row_, scores_.weight(row), size_, information.data());
      row_->clear();
    }
    information = block_of(information, size_, coefficients);
    if (numerics::invert_positive_definite(information.data(), count, own.data(), scratch.data()) >
        least_independence) {
      inverse = own;
      is_bread = count == rows.mean_parameter_count();
    }
  }

  std::vector<double> whole(size_ * size_);
  for (std::size_t i = 0; i < count; ++i) {
    double* const row = &whole[coefficients[i] * size_];
    for (std::size_t j = 0; j < count; ++j) row[coefficients[j]] = inverse[i * count + j];
    if (is_bread) std::copy_n(row, size_, &bread_.matrix[coefficients[i] * size_]);
  }
  leverages_.begin(std::move(whole), size_);
}

void Sandwich::correct(const Unit& unit) {
  const double gain = small_sample_factor() - 1;
  for (const std::uint32_t j : unit.score.places()) {
    if (!has_leverages() || !options_.working_rows->is_coefficient(j))
      unit.score.add(j, gain * unit.score[j]);
  }
  if (!has_leverages()) return;

  WorkingRows& working = *options_.working_rows;
  model::SparseVector& x = row_.value();
  for (const std::uint32_t row : unit.rows) working.add_row(row, 1, x);
  const std::vector<std::uint32_t> places(x.places().begin(), x.places().end());
  const std::size_t width = places.size();
  x.clear();

  std::vector<double> rows;
  for (const std::uint32_t row : unit.rows) {
    working.add_row(row, std::sqrt(scores_.weight_in_unit(row)), x);
    for (const std::uint32_t j : places) rows.push_back(x[j]);
    x.clear();
  }
  if (unit.rows.size() > width && width > 0) {
    std::vector<double> root(width * width);
    numerics::cross_product(rows, width, root.data());
    sdk::take_root(root.data(), width);
    rows = std::move(root);
  }
  leverages_.add(places, std::move(rows), unit.count, unit.score);
}

/// The sum of s'B s over the rows, for each parameter. It is near 1 for a likelihood that is right.
double Sandwich::typical_score_length() const {
  const std::span<const std::uint32_t> rows = scores_.rows();
  const std::size_t stride = 1 + rows.size() / rows_for_typical_score;
  model::SparseVector score(size_);
  double sum = 0;
  for (std::size_t i = 0; i < rows.size(); i += stride) {
    const double copies = scores_.copies(rows[i]);
    scores_.add_row(rows[i], scores_.weight(rows[i]) / copies, score);
    for (const std::uint32_t j : score.places()) {
      if (bread_.matrix[j * size_ + j] != 0)
        sum += copies * score[j] * score.dot(&bread_.matrix[j * size_]);
    }
    score.clear();
  }
  return sum * static_cast<double>(stride) / static_cast<double>(size_);
}

std::vector<double> Sandwich::through_bread(const model::SparseVector& gradient) const {
  std::vector<double> a(size_);
  for (const std::uint32_t i : gradient.places()) {
    for (std::size_t j = 0; j < size_ && gradient[i] != 0; ++j)
      a[j] += gradient[i] * bread_.matrix[i * size_ + j];
  }
  return a;
}

double Sandwich::variance_with(const model::SparseVector& gradient, const double* influence) {
  const double factor = small_sample_factor();
  std::vector<double> a = through_bread(gradient);
  double variance = 0, total = 0;
  for (std::size_t j = 0; j < size_ && has_prior(); ++j)
    variance += a[j] * sdk::dot(&prior_precision_[j * size_], a.data(), size_);
  for (std::size_t j = 0; j < size_; ++j) {
    if (!has_leverages() || !options_.working_rows->is_coefficient(j)) a[j] *= factor;
  }
  // The number of units is fixed, so only departures from their mean influence count.
  double mean = 0;
  for (const std::uint32_t row : scores_.rows()) mean += influence[row] / scores_.unit_count();

  std::size_t place = 0;
  scores_.for_each([&](const Unit& unit) {
    double own = 0;
    for (const std::uint32_t row : unit.rows) own += influence[row];
    double change = unit.score.dot(a.data()) + factor * (own / unit.count - mean);
    if (has_leverages()) change += leverages_.correction(place++, a);
    variance += unit.count * change * change;
    total += unit.count * change;
  });
  return has_prior() ? variance - total * total / scores_.unit_count() : variance;
}

/// The part of the variance that the coefficients' scores make has Satterthwaite's degrees of
/// freedom, and the rest G - 1. Both parts come from the same units, so their reciprocals are
/// averaged.
std::optional<double> Sandwich::degrees_of_freedom(const model::SparseVector& gradient,
                                                   double variance) const {
  const std::vector<double> a = through_bread(gradient);
  double of_model = gradient.dot(a.data());
  double of_parts = 0;
  for (const std::uint32_t j : gradient.places())
    of_parts += gradient[j] * gradient[j] * bread_.matrix[j * size_ + j];
  if (of_model < constant_variance * of_parts) of_model = 0;
  const bool is_saturated = scores_.unit_count() <= size_ && typical_ratio_ < vanishing_variance;
  if (of_model > 0 && (is_saturated || variance <= vanishing_variance * typical_ratio_ * of_model))
    return std::nullopt;
  if (!options_.is_corrected) return infinity;
  const double of_units = scores_.unit_count() - 1;
  if (!has_leverages() || !(of_model > 0)) return of_units;

  const auto [seen, unseen] = leverages_.split(a);
  if (unseen > most_unseen_share * of_model) return std::nullopt;
  double of_parameters = 0;
  for (const std::uint32_t i : gradient.places())
    of_parameters += gradient[i] * gradient.dot(&covariance_.matrix[i * size_]);
  const double share =
      std::min(1.0, (seen + unseen) / of_model) * std::min(1.0, of_parameters / variance);
  if (!(share > vanishing_variance)) return of_units;
  return 1 / (share / leverages_.degrees_of_freedom(a) + (1 - share) / of_units);
}

std::optional<double> Sandwich::joint_degrees_of_freedom(
    std::span<const model::SparseVector> gradients) const {
  if (!options_.is_corrected || !has_leverages()) return std::nullopt;
  const auto is_coefficient = [this](std::uint32_t j) {
    return options_.working_rows->is_coefficient(j);
  };
  std::vector<std::vector<double>> several;
  for (const model::SparseVector& gradient : gradients) {
    if (!std::ranges::all_of(gradient.places(), is_coefficient)) return std::nullopt;
    several.push_back(through_bread(gradient));
  }
  return leverages_.joint_degrees_of_freedom(std::move(several));
}

}  // namespace thetahat::intervals
