// One method's draws of missing values, each from parameters that are themselves drawn anew, so
// that the imputations are proper (Rubin 1987).
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "inference/procedures/staged.hpp"
#include "modelling/model/transform.hpp"

namespace thetahat::procedures {

/// The nodes are of all the data's rows, the working parameters and then one more: the factor by
/// which the sd of a least squares fit is drawn.
struct ImputerCode {
  std::string name;
  std::vector<std::size_t> slots;  ///< the incomplete columns
  Nodes completed;                 ///< for each; still missing in rows that miss a covariate
  Node fails;                      ///< true if a row with its covariates gets no value
  /// The aggregates of the fitted rows, which the nodes read as the drawn values after the last.
  Nodes frozen;
  std::vector<std::uint32_t> of_scale;  ///< the parameters of that sd, which keep their estimates
};

class Imputer {
 public:
  /// The context's data have the other imputers' columns completed, and its own as they are. `code`
  /// must outlive it.
  Imputer(const ImputerCode& code, const Stage& stage, const fit::ProcedureMaker& make,
          const fit::Context& context);

  const ImputerCode& code() const { return code_; }
  const fit::Fit& fit() { return *(fit_ = &staged_.fit()); }
  /// From the last fit, which must be usable. False if the code `fails`.
  bool draw(numerics::RandomStream stream);
  /// The column of the k-th of the code's slots, after that draw.
  const double* completed(std::size_t k) const { return completed_.result(k); }

 private:
  void draw_parameters(numerics::RandomStream stream, std::span<double> parameters);
  void move_by(const std::vector<double>& change, std::span<double> parameters);

  const ImputerCode& code_;
  const graph::DataSet& original_;
  Staged staged_;
  const fit::Fit* fit_ = nullptr;
  model::Transform transform_;
  graph::Evaluator of_fitted_rows_;
  graph::Tape& frozen_;
  graph::DataSet data_;
  graph::Evaluator of_all_rows_;
  graph::Tape& completed_;
};

}  // namespace thetahat::procedures
