#include "modelling/distributions/incomplete.hpp"

#include <cmath>
#include <numbers>

#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {
namespace {

/// The covariance's triangle, with each missing element replaced by an independent standard normal.
Nodes covariance_of_present(Nodes triangle, NodeSpan present) {
  for (std::size_t i = 0; i < present.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      Node& entry = triangle[triangle_place(i, j)];
      entry = select(both(present[i], present[j]), entry, i == j ? 1 : 0);
    }
  }
  return triangle;
}

/// S^-1 d and log det S, by Gaussian elimination without pivoting.
std::pair<Nodes, Node> solve_covariance(Nodes triangle, Nodes d) {
  const auto s = [&](std::size_t i, std::size_t j) -> Node& {
    return triangle[triangle_place(i, j)];
  };
  Nodes logs;
  for (std::size_t k = 0; k < d.size(); ++k) {
    logs.push_back(log(s(k, k)));
    for (std::size_t i = k + 1; i < d.size(); ++i) {
      const Node multiple = s(i, k) / s(k, k);
      d[i] = d[i] - multiple * d[k];
      for (std::size_t j = k + 1; j <= i; ++j) s(i, j) = s(i, j) - multiple * s(j, k);
    }
  }
  for (std::size_t k = d.size(); k-- > 0;) {
    for (std::size_t i = k + 1; i < d.size(); ++i) d[k] = d[k] - s(i, k) * d[i];
    d[k] = d[k] / s(k, k);
  }
  return {d, add_all(logs)};
}

Nodes deviations_of_present(NodeSpan x, const Nodes& centre, NodeSpan present) {
  Nodes deviations;
  for (std::size_t i = 0; i < x.size(); ++i)
    deviations.push_back(select(present[i], x[i] - centre[i], 0));
  return deviations;
}

class Incomplete final : public Distribution {
 public:
  Incomplete(DistributionPointer whole, Nodes present)
      : Distribution(whole->graph()), whole_(std::move(whole)), present_(std::move(present)) {}

  std::string name() const override { return "incomplete " + whole_->name(); }
  bool is_discrete() const override { return whole_->is_discrete(); }
  std::size_t length() const override { return whole_->length(); }
  std::string complaint() const override { return whole_->complaint(); }
  Support support() const override { return whole_->support(); }

  std::vector<Argument> arguments() const override {
    std::vector<Argument> all = whole_->arguments();
    for (const Node each : present_) all.push_back({"presence of a value", Domain::flag, {each}});
    return all;
  }

  DistributionPointer with_operands(Graph& graph, NodeSpan operands) const override {
    const NodeSpan present = operands.last(present_.size());
    return make_incomplete(
        whole_->with_operands(graph, operands.first(operands.size() - present.size())),
        {present.begin(), present.end()});
  }

  Node log_density(Node /*x*/) const override { refuse(); }
  Node log_cdf(Node /*x*/) const override { refuse(); }
  Node log_survival(Node /*x*/) const override { refuse(); }
  Nodes sample(Draws& /*draws*/) const override { refuse(); }

  RowLogLikelihood row_log_likelihood(NodeSpan x) const override {
    RowLogLikelihood row = whole_->row_log_likelihood(x);
    if (is_multivariate_normal(*whole_)) return {of_present_elements(x), row.possible};
    Node is_scored = present_[0];
    for (const Node each : present_) is_scored = both(is_scored, each);
    for (SupportLimit& limit : row.limits)
      limit.rows = select(is_scored, limit.rows, limit.is_lower_end ? infinity : -infinity);
    return {select(is_scored, row.log_likelihood, 0), select(is_scored, row.possible, 1),
            row.limits};
  }

  Nodes start(NodeSpan x, const graph::Rows& rows, std::size_t attempt) const override {
    Nodes starts = whole_->start(x, rows, attempt);
    starts.resize(operands().size());
    return starts;
  }
  std::size_t start_count() const override { return whole_->start_count(); }

 private:
  [[noreturn]] static void refuse() {
    throw Unsupported("a statement that passes over missing values has only a likelihood");
  }

  Node of_present_elements(NodeSpan x) const {
    const Nodes deviations = deviations_of_present(x, whole_->mean(), present_);
    auto [terms, log_determinant] =
        solve_covariance(covariance_of_present(whole_->variance(), present_), deviations);
    for (std::size_t i = 0; i < terms.size(); ++i)
      terms[i] = terms[i] * deviations[i] + present_[i] * std::log(2 * std::numbers::pi);
    return -0.5 * (add_all(terms) + log_determinant);
  }

  DistributionPointer whole_;
  Nodes present_;
};

}  // namespace

DistributionPointer make_incomplete(DistributionPointer whole, Nodes present) {
  return std::make_shared<Incomplete>(std::move(whole), std::move(present));
}

/// An unconditional draw, plus its regression on what the present elements differ from it by
/// (Hoffman and Ribak 1991).
Nodes sample_given_present(const Distribution& normal, NodeSpan x, NodeSpan present, Draws& draws) {
  Nodes sample = checked(normal, joint_sample(normal, draws));
  const Nodes covariance = normal.variance();
  const Nodes solved = solve_covariance(covariance_of_present(covariance, present),
                                        deviations_of_present(x, sample, present))
                           .first;
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (std::size_t j = 0; j < x.size(); ++j)
      sample[i] = sample[i] + covariance[triangle_place(i, j)] * solved[j];
  }
  return sample;
}

}  // namespace thetahat::distributions
