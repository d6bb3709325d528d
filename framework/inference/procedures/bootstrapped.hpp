// A procedure whose errors and intervals come from the bootstrap, by fitting it again to resamples.
#pragma once

#include <memory>
#include <set>
#include <string>

#include <optional>
#include "inference/fit/method.hpp"
#include "inference/fit/procedure.hpp"
#include "inference/procedures/sampling_units.hpp"

namespace thetahat::procedures {

struct Resampling {
  std::size_t count = 0;
  /// The refit reads the columns from this slot on: its frequencies or, if there are `outcomes`,
  /// those.
  std::size_t first_slot = 0;
  Nodes outcomes;  ///< for the parametric bootstrap: draws at the fit's working parameters
  /// The places of the estimands that these resamples say nothing of, and the remark that tells so.
  std::set<std::size_t> left_out;
  std::string why_left_out;
  /// The places of the estimands whose p-values are not the bootstrap's, and of the tests among
  /// them.
  std::set<std::size_t> own_p_values, tests;
  std::optional<SamplingDesign> design;  ///< unless it is that of the fit's method
  bool may_fork = true;  ///< copies of this process could not share its conversation with a program
};

class Bootstrapped final : public fit::Procedure {
 public:
  /// `refit` makes `inner` again, to read the columns of `resampling`.
  Bootstrapped(std::unique_ptr<fit::Procedure> inner, fit::ProcedureMaker refit,
               Resampling resampling, const fit::Context& context);
  ~Bootstrapped() override;

  const fit::Fit& fit() override;

 private:
  class Resamples;

  void set_intervals(Resamples& resamples);

  std::unique_ptr<fit::Procedure> inner_;
  fit::ProcedureMaker refit_;
  Resampling resampling_;
  fit::Context context_;
  std::unique_ptr<Resamples> resamples_;  ///< made at the first usable fit
  fit::Fit fit_;
};

}  // namespace thetahat::procedures
