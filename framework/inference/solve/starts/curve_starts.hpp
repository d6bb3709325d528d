// Starts for a nonlinear model. Each nonlinear parameter is drawn as its role suggests, and the
// linear ones are then solved for.
#pragma once
#include <deque>
#include <optional>

#include "inference/solve/starts/linear_part.hpp"
#include "inference/solve/starts/parameter_roles.hpp"
#include "inference/solve/starts/start_source.hpp"
#include "inference/solve/starts/variable_projection.hpp"

namespace thetahat::solve {

class CurveStarts final : public StartSource {
 public:
  /// The ways in which a symmetric copy of an optimum can be the more usual one.
  enum class Convention { positive_scales, rising_terms, positive_amplitudes, small_phases };

  /// All but `roles` must outlive it.
  CurveStarts(std::vector<Role> roles, RowSample& sample, std::deque<LinearPart>& linear_parts,
              const model::Transform& transform, const model::Centring& centring);

  std::size_t fewest_rounds(double rows) const override;
  std::size_t begin_round(std::size_t round, const Progress& progress) override;
  bool propose(std::size_t candidate, const Progress& progress, Start& start) override;
  bool refine(Start& start) override;

  /// Changes an optimum's parameters to follow the convention. False if they do already. Only a
  /// search from there can tell whether the model has that symmetry.
  bool follow(Convention convention, std::span<double> parameters);

 private:
  struct Drawn {
    Role role;
    graph::Tape* tape;  ///< the role's factor and rest, and its parameter as the user has it
    /// The roles of one term, such as a peak's centre and width, share the least of their indices.
    std::size_t term;
  };

  void draw(std::size_t which, double u, std::size_t row, std::span<double> parameters);
  double drawn_value(const Drawn& drawn, double u, std::size_t row);
  double drawn_location(const Drawn& drawn, double u, std::size_t row);
  double drawn_shift(const Drawn& drawn, double u, std::size_t row);
  double drawn_rate(const Drawn& drawn, double u, std::size_t row);
  bool solve_linear(std::span<double> parameters);
  bool put_terms_in_order(std::span<double> parameters) const;
  bool turn_phases(bool for_amplitudes, std::span<double> parameters);

  RowSample& sample_;
  std::deque<LinearPart>& linear_parts_;
  const model::Transform& transform_;
  std::vector<Drawn> drawn_;
  std::optional<VariableProjection> projection_;
  bool has_frequency_ = false, has_levels_ = false, has_several_terms_ = false;

  Uniforms uniforms_;
  double rows_ = 0;
  std::size_t first_candidate_ = 0;
  bool is_even_round_ = true;
  bool changes_best_ = false;  ///< whether this round draws only a part of the best optimum again
};

}  // namespace thetahat::solve
