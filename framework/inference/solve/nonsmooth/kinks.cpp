#include "inference/solve/nonsmooth/kinks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "inference/solve/tolerances.hpp"
#include "modelling/graph/across_rows/all_rows.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"

namespace thetahat::solve {
namespace {

std::pair<Node, Node> sides_of(Node kink) {
  const Node a = kink->inputs[0];
  return {a, kink->is(numerics::Operation::abs) ? -a : kink->inputs[1]};
}

/// Not if one side always wins, as in abs(s) for a positive s.
bool is_kink(Node node, graph::Ranges& ranges) {
  if (!node->has_parameters() || node->is_logical) return false;
  if (!node->is(numerics::Operation::abs) && !node->is(numerics::Operation::min) &&
      !node->is(numerics::Operation::max))
    return false;
  const auto [a, b] = sides_of(node);
  return ranges.of(a).lower < ranges.of(b).upper && ranges.of(b).lower < ranges.of(a).upper;
}

}  // namespace

Nodes kinks_of(const model::Model& model) {
  std::set<Node, graph::ById> reached;
  Nodes pending;
  for (const auto* terms : {&model.likelihood, &model.prior}) {
    for (const graph::Summation& term : *terms) pending.push_back(term.summand);
  }
  while (!pending.empty()) {
    const Node node = pending.back();
    pending.pop_back();
    if (!reached.insert(node).second) continue;
    const NodeSpan inputs = derivative_sources(node);
    pending.insert(pending.end(), inputs.begin(), inputs.end());
  }

  std::vector<graph::Bounds> bounds;
  for (const compiler::Parameter& parameter : model.parameters) bounds.push_back(parameter.bounds);
  graph::Ranges ranges(std::move(bounds));
  Nodes kinks;
  for (const Node node : reached) {
    if (is_kink(node, ranges)) kinks.push_back(node);
  }
  return kinks;
}

/// With z = |a - b| / width and r = sqrt(1 + z^2), the smoothed max is the exact one plus
/// width / (2 (r + z)). That form keeps its digits far from the kink.
class Kinks::SmoothExtreme final : public graph::Kernel {
 public:
  explicit SmoothExtreme(bool is_min) : sign_(is_min ? -1 : 1) {}

  void evaluate(const th_batch& batch) const override {
    const auto put = [](double* const* outputs, std::size_t entry, std::size_t row, double value) {
      if (outputs != nullptr && outputs[entry] != nullptr) outputs[entry][row] = value;
    };
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const double a = sign_ * batch.inputs[0][row * batch.strides[0]];
      const double b = sign_ * batch.inputs[1][row * batch.strides[1]];
      const double difference = a == b ? 0 : a - b;
      const double z = width > 0 ? std::abs(difference) / width : infinity;
      const double r = std::sqrt(1 + z * z);
      const double bump = 0.5 / (r + z);
      batch.value[row] =
          std::isnan(difference) ? difference : sign_ * (std::max(a, b) + width * bump);
      if (batch.gradient == nullptr) continue;

      const double by_loser = bump / r;
      const bool a_wins = difference + shift > 0;
      put(batch.gradient, 0, row, a_wins ? 1 - by_loser : by_loser);
      put(batch.gradient, 1, row, a_wins ? by_loser : 1 - by_loser);
      const double curvature = width > 0       ? sign_ * 0.5 / (width * (r * r * r))
                               : bandwidth > 0 ? sign_ * density(difference)
                                               : 0;
      put(batch.hessian, 0, row, curvature);
      put(batch.hessian, 2, row, -curvature);
      put(batch.hessian, 3, row, curvature);
    }
  }

  double width = 0, shift = 0, bandwidth = 0;

 private:
  double density(double difference) const {
    const double z = difference / bandwidth;
    return std::exp(-z * z / 2) / (bandwidth * std::sqrt(2 * std::numbers::pi));
  }

  double sign_;
};

Kinks::Kinks(graph::Evaluator& evaluator, NodeSpan nodes, const graph::Rows& rows)
    : evaluator_(evaluator), rows_(rows) {
  for (const Node node : nodes) {
    const auto [a, b] = sides_of(node);
    const auto kernel = std::make_shared<SmoothExtreme>(node->is(numerics::Operation::min));
    replacements_.emplace(node, call(kernel, {smoothed(a), smoothed(b)}));
    kinks_.push_back({in_fitted_rows(a - b), kernel});
  }
}

bool Kinks::has_any_by_row() const {
  return std::ranges::any_of(kinks_,
                             [](const Kink& each) { return each.difference->extent == per_row; });
}

Node Kinks::smoothed(Node node) const {
  if (replacements_.empty()) return node;
  return graph::substitute({&node, 1}, [this](Node part) {
    const auto found = replacements_.find(part);
    if (found != replacements_.end()) return found->second;
    return part->is_logical && part->has_parameters() ? part : Node();
  })[0];
}

std::vector<graph::Summation> Kinks::smoothed(std::vector<graph::Summation> terms) const {
  for (graph::Summation& term : terms) term.summand = smoothed(term.summand);
  return terms;
}

void Kinks::measure() {
  if (distances_ == nullptr) {
    Nodes results;
    for (const Kink& kink : kinks_) {
      // A branch that is not taken may be NaN.
      const Node counts = is_finite(kink.difference);
      const Node for_mean = select(counts, abs(kink.difference), 0);
      const Node for_least = select(counts, abs(kink.difference), infinity);
      if (kink.difference->extent == per_row) {
        results.insert(results.end(), {rows_.average(for_mean), rows_.least(for_least)});
      } else if (kink.difference->is_vector()) {
        results.insert(results.end(), {reduce(graph::Kind::mean, for_mean),
                                       reduce(graph::Kind::least, for_least)});
      } else {
        results.insert(results.end(), {for_mean, for_least});
      }
    }
    distances_ = &evaluator_.compile(results);
  }
  distances_->run();
}

std::vector<std::uint32_t> Kinks::parameters_at(std::size_t kink) const {
  return graph::parameters_of({&kinks_[kink].difference, 1});
}

void Kinks::set(std::size_t kink, double width, double shift) {
  kinks_[kink].kernel->width = width;
  kinks_[kink].kernel->shift = shift;
  kinks_[kink].kernel->bandwidth = 0;
  evaluator_.forget_results();
}

void Kinks::set_bandwidth(std::size_t kink, double bandwidth) {
  set(kink, 0);
  kinks_[kink].kernel->bandwidth = bandwidth;
}

/// 1.06 min(sd, IQR / 1.34) n^(-1/5). Where half the rows tie, the sd stands alone.
std::vector<double> Kinks::bandwidths() {
  if (spreads_ == nullptr) {
    Nodes results{rows_.sample_size()};
    for (const Kink& kink : kinks_) {
      if (kink.difference->extent != per_row) continue;
      const Node x = select(is_finite(kink.difference), kink.difference, 0);
      const Node deviation = x - rows_.average(x);
      const auto quartile = [&](double p) {
        const Node place = p * rows_.total_weight();
        return rows_.ranked(x, rows_.are_weights_counts() ? floor(place) : place);
      };
      results.push_back(sqrt(rows_.average(deviation * deviation)));
      results.push_back(quartile(0.75) - quartile(0.25));
    }
    spreads_ = &evaluator_.compile(results);
  }
  spreads_->run();
  std::vector<double> bandwidths(size());
  for (std::size_t k = 0, next = 1; k < size(); ++k) {
    if (!is_by_row(k)) continue;
    const double sd = spreads_->number(next++);
    const double of_quartiles = spreads_->number(next++) / 1.34;
    const bool is_tied = of_quartiles < tolerance::kink::on_kink_of_bandwidth * sd;
    bandwidths[k] =
        1.06 * (is_tied ? sd : std::min(sd, of_quartiles)) * std::pow(spreads_->number(0), -0.2);
  }
  return bandwidths;
}

}  // namespace thetahat::solve
