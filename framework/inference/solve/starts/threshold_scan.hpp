// A threshold (see modelling/model/optima/thresholds.hpp) gives the objective a jump or a kink at
// every row, and so an optimum between any two. It is therefore tried at each such place in turn,
// with the other parameters fitted (Hudson 1966; Hinkley 1970). Among many rows a coarse scan comes
// first, and finer ones follow around its best places.
#pragma once
#include <map>
#include <vector>

#include "inference/solve/solver.hpp"
#include "inference/solve/starts/parameter_function.hpp"
#include "inference/solve/starts/start_source.hpp"
#include "modelling/model/optima/thresholds.hpp"

namespace thetahat::solve {

class ThresholdScan {
 public:
  ThresholdScan(const std::vector<model::Threshold>& thresholds, const ModelStructure& structure,
                Solver& solver);

  const std::vector<std::uint32_t>& parameters() const { return parameters_; }

  /// Starts at the best places of one parameter, the best first, with the other thresholds as in
  /// `base`. None if the objective is the same at all of them.
  std::vector<Start> scan(std::uint32_t parameter, std::span<const double> base,
                          Objective& objective);

 private:
  struct Crossing {
    ParameterFunction function;
    bool is_jump;
    graph::Tape* tape;  ///< the difference, and its derivative by the leaf
  };
  struct Fitted {
    double value = infinity;
    std::vector<double> parameters;
  };

  /// Gives whether the objective jumps in this parameter.
  bool list_places(std::uint32_t parameter, std::span<const double> base);
  void fit_between(std::size_t first, std::size_t last, std::size_t most, Objective& objective);
  void fit_at(std::size_t place, Objective& objective);
  std::vector<std::size_t> best_places() const;
  bool is_beside(std::size_t place, std::size_t best) const;

  const ModelStructure& structure_;
  Solver& solver_;
  std::vector<Crossing> crossings_;
  std::vector<std::uint32_t> parameters_;
  double smoothing_ = 0;  ///< for kinks that other parameters move

  // Of the scan in hand.
  std::uint32_t scanned_ = 0;
  std::vector<double> base_, places_, point_;
  std::map<std::size_t, Fitted> fitted_;  ///< by place
};

}  // namespace thetahat::solve
