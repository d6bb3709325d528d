// Partial non-centring of vectors: the matrix form of partial_noncentring.hpp.
//
// Let t have a prior of location m and covariance L L', and let the data say that it is near y,
// with the information matrix I. With C C' = 1 + L' I L, it is sampled as z in
//
//   t = m + L u,    C' u = a + z,    C a = L' I (y - m).
//
// A normal prior's density is taken from u here, and not from t, so a covariance that is all but
// singular, as a Gaussian process has, costs no digits.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "inference/posterior/hyperparameters.hpp"
#include "modelling/model/prior_outline.hpp"

namespace thetahat::posterior {

/// The vectors of one level. Its functions do as those of PartialNoncentring.
class NoncentredVectors {
 public:
  NoncentredVectors(graph::Evaluator& evaluator, const std::vector<model::NestedVector>& vectors);

  bool empty() const { return members_.empty(); }
  void forget_data();
  /// Gives the log Jacobian, plus the log density of each prior that is normal.
  double to_parameters();
  void from_parameters();
  void pull_back(double* gradient);
  /// The evaluator's parameters must have their z, and are spoilt.
  void learn(const std::function<void(double* gradient)>& gradient_of);

 private:
  using Numbers = std::vector<double>;  ///< a vector, or a square matrix row after row

  /// Vectors with equal covariances share its factor.
  struct Covariance {
    std::size_t side;
    std::vector<Hyperparameter> triangle;
    Numbers root;     ///< L
    Numbers by_root;  ///< the gradient by L
  };
  struct Member {
    std::vector<std::uint32_t> parameters;
    std::vector<Hyperparameter> location;
    std::size_t covariance;
    bool is_normal;
    Numbers information, guess;  ///< I and y

    // At the last point.
    Numbers information_root;  ///< I L
    Numbers posterior_root;    ///< C
    Numbers pull;              ///< I (y - m)
    Numbers shift;             ///< a
    Numbers standard;          ///< u
    Numbers by_data;           ///< the gradient by t, without that of its prior
  };

  void factor_covariances();
  void centre(Member& member, auto side) const;
  void pull_back_member(Member& member, auto side, double* gradient);
  Numbers spreads_of(const Member& member) const;
  void move(const Member& member, std::size_t element, double distance);
  void take_curvature(Member& member, Numbers curvature, const Numbers& by_data);

  std::span<double> values_;
  graph::Tape* tape_ = nullptr;
  std::vector<Covariance> covariances_;
  std::vector<Member> members_;
  Numbers scratch_;
};

}  // namespace thetahat::posterior
