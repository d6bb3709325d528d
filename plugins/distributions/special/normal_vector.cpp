#include "normal_vector.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/library.hpp>
#include <thetahat/linear_algebra.hpp>

namespace thetahat::distributions {
namespace {

/// The exponent at one row after another. The inputs are the deviation d, then the triangle of S.
/// With P the inverse of S and z = P d, the exponent's derivative is -z by d and (z z' - P)/2 by S.
class Exponent {
 public:
  void evaluate(const th_batch& batch) {
    resize(batch.input_count);
    const bool is_shared = std::all_of(batch.strides + side_, batch.strides + batch.input_count,
                                       [](uint32_t stride) { return stride == 0; });
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const auto input = [&](std::size_t i) { return batch.inputs[i][row * batch.strides[i]]; };
      if (row == 0 || !is_shared) {
        invert_root(input);
        if (batch.gradient != nullptr) find_precision();
      }
      batch.value[row] = standardise(input);
      if (batch.gradient != nullptr) write_gradient(batch, row);
      if (batch.hessian != nullptr) write_hessian(batch, row);
    }
  }

 private:
  /// An element off the diagonal stands in two places of S, and one on it in half as many.
  struct Element {
    std::size_t i, j;
    double places;
  };

  void resize(std::size_t input_count) {
    if (side_ + elements_.size() == input_count) return;
    elements_.clear();
    for (side_ = 0; side_ + elements_.size() < input_count; ++side_) {
      for (std::size_t j = 0; j <= side_; ++j) elements_.push_back({side_, j, j < side_ ? 1 : 0.5});
    }
    for (auto* matrix : {&root_, &inverse_root_, &precision_}) matrix->resize(side_ * side_);
    for (auto* vector : {&standard_, &z_}) vector->resize(side_);
  }

  double& root(std::size_t i, std::size_t j) { return root_[i * side_ + j]; }
  double& inverse_root(std::size_t i, std::size_t j) { return inverse_root_[i * side_ + j]; }
  double& precision(std::size_t i, std::size_t j) { return precision_[i * side_ + j]; }

  /// Finds the Cholesky factor L of S, and its inverse. They are NaN unless S is positive definite.
  void invert_root(auto input) {
    const auto entry = [&](std::size_t i, std::size_t j) {
      return input(side_ + Symmetric::place(i, j));
    };
    if (!sdk::factor_ldl(side_, entry, root_.data(), sdk::reciprocal_if_positive))
      std::ranges::fill(root_, not_a_number);
    log_determinant_ = 0;
    for (std::size_t i = 0; i < side_; ++i) {
      log_determinant_ -= log(root(i, i));
      inverse_root(i, i) = sqrt(root(i, i));
      root(i, i) = 1 / inverse_root(i, i);
      for (std::size_t j = 0; j < i; ++j) root(i, j) *= root(j, j);
      for (std::size_t j = 0; j < i; ++j) {
        double sum = 0;
        for (std::size_t k = j; k < i; ++k) sum += root(i, k) * inverse_root(k, j);
        inverse_root(i, j) = -sum * inverse_root(i, i);
      }
    }
  }

  void find_precision() {
    for (const auto [i, j, places] : elements_) {
      double sum = 0;
      for (std::size_t k = i; k < side_; ++k) sum += inverse_root(k, i) * inverse_root(k, j);
      precision(i, j) = precision(j, i) = sum;
    }
  }

  /// Solves L u = d, and gives the exponent.
  double standardise(auto input) {
    double squares = 0;
    for (std::size_t i = 0; i < side_; ++i) {
      double rest = input(i);
      for (std::size_t k = 0; k < i; ++k) rest -= root(i, k) * standard_[k];
      standard_[i] = rest * inverse_root(i, i);
      squares += square(standard_[i]);
    }
    return -0.5 * (squares + log_determinant_);
  }

  void write_gradient(const th_batch& batch, std::size_t row) {
    for (std::size_t i = 0; i < side_; ++i) {
      z_[i] = 0;
      for (std::size_t k = i; k < side_; ++k) z_[i] += inverse_root(k, i) * standard_[k];
      if (double* out = batch.gradient[i]) out[row] = -z_[i];
    }
    for (std::size_t a = 0; a < elements_.size(); ++a) {
      const auto [i, j, places] = elements_[a];
      if (double* out = batch.gradient[side_ + a]) {
        out[row] = places * (z_[i] * z_[j] - precision(i, j));
      }
    }
  }

  void write_hessian(const th_batch& batch, std::size_t row) {
    for (std::size_t a = 0; a < elements_.size(); ++a) {
      const auto [i, j, places] = elements_[a];
      if (double* out = batch.hessian[i * batch.input_count + j]) out[row] = -precision(i, j);
      double* const* by_element = batch.hessian + (side_ + a) * batch.input_count;
      for (std::size_t k = 0; k < side_; ++k) {
        if (double* out = by_element[k]) {
          out[row] = places * (precision(k, i) * z_[j] + precision(k, j) * z_[i]);
        }
      }
      for (std::size_t b = 0; b <= a; ++b) {
        if (double* out = by_element[side_ + b])
          out[row] = second_derivative(elements_[a], elements_[b]);
      }
    }
  }

  double second_derivative(Element first, Element second) {
    const auto pairing = [&](std::size_t k, std::size_t l) {
      const double outer = precision(first.i, k);
      const double inner = precision(first.j, l);
      return outer * inner - z_[first.i] * z_[k] * inner - outer * z_[first.j] * z_[l];
    };
    return first.places * second.places *
           (pairing(second.i, second.j) + pairing(second.j, second.i));
  }

  std::size_t side_ = 0;
  std::vector<Element> elements_;
  std::vector<double> root_, inverse_root_, precision_, standard_, z_;
  double log_determinant_ = 0;
};

constexpr th_kernel exponent_kernel{.size = sizeof(th_kernel),
                                    .flags = TH_KERNEL_DERIVATIVES,
                                    .evaluate = [](const th_batch* batch, th_error* error) {
                                      thread_local Exponent workspace;
                                      return guarded(error, [&] { workspace.evaluate(*batch); });
                                    }};

}  // namespace

Cholesky::Cholesky(const Symmetric& matrix, std::size_t side) : rows_(side) {
  for (std::size_t i = 0; i < side; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const Expr rest =
          matrix(i, j) - sum_of(j, [&](std::size_t k) { return rows_[i][k] * rows_[j][k]; });
      rows_[i].push_back(j < i ? rest / rows_[j][j] : sqrt(rest));
    }
  }
}

Vector Cholesky::column(std::size_t j) const {
  return vector_of(rows_.size(), [&](std::size_t i) { return (*this)(i, j); });
}

Vector Cholesky::times(const Vector& v) const {
  return vector_of(v.size(), [&](std::size_t i) {
    return sum_of(i + 1, [&](std::size_t k) { return rows_[i][k] * v[k]; });
  });
}

Vector Cholesky::solve(const Vector& v) const {
  Vector u;
  for (std::size_t i = 0; i < v.size(); ++i) {
    u.push_back((v[i] - sum_of(i, [&](std::size_t k) { return rows_[i][k] * u[k]; })) /
                rows_[i][i]);
  }
  return u;
}

Expr Cholesky::log_determinant() const {
  return sum_of(rows_.size(), [&](std::size_t i) { return log(rows_[i][i]); });
}

Expr normal_vector_exponent(const Vector& deviation, const Symmetric& covariance) {
  std::vector<th_node> inputs;
  for (const Vector* part : {&deviation, &covariance.triangle()}) {
    for (const Expr element : *part) inputs.push_back(element.node());
  }
  const th_builder& builder = BuilderScope::current();
  return Expr::from_node(builder.call(builder.context, &exponent_kernel, inputs.data(),
                                      static_cast<uint32_t>(inputs.size())));
}

}  // namespace thetahat::distributions
