// Starts for the parameters that no curve accounts for, such as a family's shapes. One at a time is
// moved far to each side and kept there while the others adapt, as in a profile. In later rounds
// all move at once.
#pragma once
#include "inference/solve/starts/start_source.hpp"
#include "modelling/model/transform.hpp"

namespace thetahat::solve {

/// Whether a parameter on the whole line is an argument whose family has a limit at infinity.
inline bool has_infinite_edge(const compiler::Parameter& parameter) {
  return parameter.bounds.is_whole_line() && !parameter.bound_meanings.empty();
}

class ShapeStarts final : public StartSource {
 public:
  /// `transform` must outlive it. With ample rows, and other sources of starts, only edges are
  /// tried in every search.
  ShapeStarts(const std::vector<std::uint32_t>& parameters, const model::Transform& transform,
              bool has_other_sources);

  std::size_t fewest_rounds(double rows) const override;
  std::size_t begin_round(std::size_t round, const Progress& progress) override;
  bool propose(std::size_t candidate, const Progress& progress, Start& start) override;

  /// For a model whose rows read other rows.
  void take_as_series() { is_of_series_ = true; }

 private:
  /// A distance is in logs or logits if the parameter has a bound, and else in one row's errors.
  struct Move {
    std::uint32_t parameter;
    double distance;
  };

  double moved(Move move, const Progress& progress) const;

  bool is_long_series(double rows) const;

  const model::Transform& transform_;
  bool is_of_series_ = false;
  std::vector<std::uint32_t> parameters_;
  std::vector<Move> moves_;  ///< those to edges first
  std::size_t edge_count_ = 0;
  bool has_other_sources_;
  Uniforms uniforms_;
  std::size_t round_ = 0;
};

}  // namespace thetahat::solve
