// The parameters in which a curve is linear once the others are given, as are A and B in
// A + B*exp(-k*x). They need no start, since least squares solves for them (Golub and Pereyra
// 1973). A function of a parameter, such as exp(log_height), may take the parameter's place.
#pragma once
#include <thetahat/qr.hpp>
#include <vector>

#include "inference/solve/starts/parameter_function.hpp"
#include "inference/solve/starts/working_response.hpp"

namespace thetahat::solve {

class LinearPart {
 public:
  /// With more linear parameters, none is solved for.
  static constexpr std::size_t most_parameters = 60;

  /// It takes none of the parameters in `taken`.
  LinearPart(const Curve& curve, RowSample& sample, const std::vector<std::uint32_t>& taken);

  const std::vector<std::uint32_t>& parameters() const { return parameters_; }
  bool is_concave() const { return is_concave_; }
  Node curve() const { return curve_; }
  const WorkingResponse& response() const { return response_; }

  /// For the sample's rows: see WorkingResponse.
  void load(std::span<const double> start);

  /// Sets up the regression, given the other parameters. False if the curve is not finite there.
  bool linearise(std::span<const double> parameters);
  /// Of that regression, whose rows are weighted.
  const std::vector<std::uint32_t>& usable_rows() const { return usable_rows_; }
  double design(std::size_t row, std::size_t column) const {
    return response_.root_weight(row) * tape_->result(1 + column)[row];
  }
  /// Fits it to some rows. The two functions after it speak of that fit.
  void fit(std::span<const std::uint32_t> rows);
  double residual(std::size_t row) const;
  /// False if a function of a parameter cannot take its fitted value.
  bool copy_fit_to(std::span<double> parameters) const;

  /// All three steps, on all rows.
  bool solve(std::span<double> parameters);

 private:
  double target(std::size_t row) const {
    return response_.root_weight(row) * (response_.value(row) - tape_->result(0)[row]);
  }

  RowSample& sample_;
  WorkingResponse response_;
  Node curve_;
  bool is_concave_;
  std::vector<ParameterFunction> functions_;
  std::vector<std::uint32_t> parameters_;
  std::vector<std::size_t> function_of_;  ///< for each of the parameters
  graph::Tape* tape_ = nullptr;           ///< the curve, then its derivative by each

  std::vector<std::uint32_t> usable_rows_;
  std::vector<double> origin_;  ///< the model's parameters, at which the tape has run
  std::vector<double> targets_, steps_;
  sdk::Qr qr_;
};

}  // namespace thetahat::solve
