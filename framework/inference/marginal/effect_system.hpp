// The mixed model equations: H = D'W D + P, for the design D = [Z L, B]. Z has the variables of
// each grouping, L is a factor of their covariance, P is their prior precision, and the *border* B
// has any further columns, such as covariates and the outcome.
//
// The groups' effects are eliminated first, as their part of H is block diagonal (Bates and others
// 2015; MixedModels.jl). That leaves a dense matrix for each component, which is swept. Only the
// entries of the inverse that H has are found (Takahashi, Fagan and Chen 1973).
#pragma once
#include <span>
#include <vector>

#include "inference/marginal/system_layout.hpp"

namespace thetahat::marginal {

/// Columns of D are numbered by variable, and then along the border. A list of effects has each
/// grouping in turn, and in it the variables of one level after another.
class EffectSystem {
 public:
  /// Both must outlive it. Each factor L is the identity until it is set.
  EffectSystem(const model::MarginalModel& model, const Levels& levels, std::size_t border);

  /// For new levels.
  void arrange();
  const SystemLayout& layout() const { return layout_; }

  // D'W D, without the factors.
  void clear();
  /// Adds the sum of first * second to the entries of columns k and l <= k.
  void add(std::size_t k, std::size_t l, const double* first, const double* second);
  /// Likewise, where `first` is 0 but in these rows, which are in order.
  void add(std::size_t k, std::size_t l, const double* first, const double* second,
           std::span<const std::uint32_t> rows);
  /// Of a variable, over its levels.
  double mean_diagonal(std::size_t k) const;

  /// `root` is lower triangular, row after row.
  void set_factor(std::size_t grouping, std::span<const double> root);
  /// Eliminates all effects, with `ridge` added to P. False unless their part is positive definite.
  bool factor(double ridge = 0);
  double log_determinant() const { return log_determinant_; }  ///< of the effects' part
  /// The border's Schur complement.
  const std::vector<double>& reduced_border() const { return reduced_border_; }

  /// x = (the effects' part)^-1 (right + the effects' entries of the border times `combination`).
  /// Either may be null.
  void solve(const double* right, const double* combination, double* x);

  /// Finds the inverse of H that would have `of_border` in the border's block. That is the
  /// derivative by H of log_determinant + trace(of_border * reduced_border).
  void invert(const double* of_border, bool for_rows);
  /// Its square block for one level.
  const double* level_block(std::size_t grouping, std::size_t level) const {
    const std::size_t width = model_.groupings[grouping].width;
    return &level_blocks_[layout_.first_block(grouping) + level * width * width];
  }
  /// After an inversion `for_rows`: each row's entry for columns k and l <= k.
  void row_entries(std::size_t k, std::size_t l, double* entries) const;

 private:
  using Component = SystemLayout::Component;
  using Group = SystemLayout::Group;

  double& at(SystemLayout::Part part, std::size_t entry);

  void scale_columns(double* row, const Component& component, const std::uint32_t* places,
                     std::size_t count) const;
  void load_dense_part(const Component& component, double ridge);
  bool eliminate_groups(const Component& component, auto width, double ridge);
  void mirror();
  const double* invert_dense_part(const Component& component, const double* of_border);
  void invert_groups(const Component& component, auto width, const double* inverse, bool for_rows);

  const model::MarginalModel& model_;
  SystemLayout layout_;
  std::vector<double> precisions_;            ///< by variable: 1, or 0 if it is not normal
  std::vector<std::vector<double>> factors_;  ///< by grouping
  /// By variable: its column of the factor, from the diagonal down.
  std::vector<std::vector<double>> factor_columns_;
  bool has_factors_ = false, is_mirrored_ = false;

  // A group has a block A, and a strip that joins it to the dense part. With L'A L + P = C C', the
  // elimination keeps C^-1, and U = C^-1 L' strip.
  std::vector<double> blocks_, inverse_roots_, level_blocks_;
  numerics::Buffer strips_, eliminated_, inverse_strips_;
  numerics::Buffer dense_, swept_, inverse_, scratch_;
  std::vector<double> reduced_border_, small_, vector_;
  double log_determinant_ = 0;
};

}  // namespace thetahat::marginal
