#include "inference/solve/nonsmooth/kinks.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"

namespace thetahat::solve {
namespace {

std::pair<Node, Node> sides_of(Node corner) {
  const Node a = corner->inputs[0];
  return {a, corner->is(numerics::Operation::abs) ? -a : corner->inputs[1]};
}

/// Not if one side always wins, as in abs(s) for a positive s.
bool is_corner(Node node, graph::Ranges& ranges) {
  if (!node->has_parameters() || node->is_logical) return false;
  if (!node->is(numerics::Operation::abs) && !node->is(numerics::Operation::min) &&
      !node->is(numerics::Operation::max))
    return false;
  const auto [a, b] = sides_of(node);
  return ranges.of(a).lower < ranges.of(b).upper && ranges.of(b).lower < ranges.of(a).upper;
}

}  // namespace

Nodes corners_of(const fit::Method& method) {
  if (method.has(TH_ESTIMATOR_EQUATIONS | TH_ESTIMATOR_POSTERIOR)) return {};
  std::set<Node, graph::ById> reached;
  Nodes pending;
  for (const auto* terms : {&method.model.likelihood, &method.model.prior}) {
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
  for (const compiler::Parameter& parameter : method.model.parameters)
    bounds.push_back(parameter.bounds);
  graph::Ranges ranges(std::move(bounds));
  Nodes corners;
  for (const Node node : reached) {
    if (is_corner(node, ranges)) corners.push_back(node);
  }
  return corners;
}

/// With z = |a - b| / width and r = sqrt(1 + z^2), the rounded max is the exact one plus
/// width / (2 (r + z)). That form keeps its digits far from the corner.
class Corners::RoundedExtreme final : public graph::Kernel {
 public:
  explicit RoundedExtreme(bool is_min) : sign_(is_min ? -1 : 1) {}

  void evaluate(const th_batch& batch) const override {
    const auto put = [](double* const* outputs, std::size_t entry, std::size_t row, double value) {
      if (outputs != nullptr && outputs[entry] != nullptr) outputs[entry][row] = value;
    };
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const double a = sign_ * batch.inputs[0][row * batch.strides[0]];
      const double b = sign_ * batch.inputs[1][row * batch.strides[1]];
      const double gap = a == b ? 0 : a - b;
      const double z = width > 0 ? std::abs(gap) / width : infinity;
      const double r = std::sqrt(1 + z * z);
      const double bump = 0.5 / (r + z);
      batch.value[row] = std::isnan(gap) ? gap : sign_ * (std::max(a, b) + width * bump);
      if (batch.gradient == nullptr) continue;

      const double losers_share = bump / r;
      const bool a_wins = gap + lean > 0;
      put(batch.gradient, 0, row, a_wins ? 1 - losers_share : losers_share);
      put(batch.gradient, 1, row, a_wins ? losers_share : 1 - losers_share);
      const double curvature = width > 0 ? sign_ * 0.5 / (width * (r * r * r)) : 0;
      put(batch.hessian, 0, row, curvature);
      put(batch.hessian, 2, row, -curvature);
      put(batch.hessian, 3, row, curvature);
    }
  }

  double width = 0, lean = 0;

 private:
  double sign_;
};

Corners::Corners(graph::Evaluator& evaluator, const fit::Method& method)
    : evaluator_(evaluator), weights_(method.weights) {
  for (const Node node : corners_of(method)) {
    const auto [a, b] = sides_of(node);
    const auto kernel = std::make_shared<RoundedExtreme>(node->is(numerics::Operation::min));
    replacements_.emplace(node, call(kernel, {rounded(a), rounded(b)}));
    corners_.push_back({a - b, kernel});
  }
}

bool Corners::has_any_by_row() const {
  return std::ranges::any_of(corners_,
                             [](const Corner& each) { return each.gap->extent == per_row; });
}

Node Corners::rounded(Node node) const {
  if (replacements_.empty()) return node;
  return graph::substitute({&node, 1}, [this](Node part) {
    const auto found = replacements_.find(part);
    if (found != replacements_.end()) return found->second;
    return part->is_logical && part->has_parameters() ? part : Node();
  })[0];
}

std::vector<graph::Summation> Corners::rounded(std::vector<graph::Summation> terms) const {
  for (graph::Summation& term : terms) term.summand = rounded(term.summand);
  return terms;
}

void Corners::measure() {
  if (distances_ == nullptr) {
    Nodes results;
    for (const Corner& corner : corners_) {
      // A branch that is not taken may be NaN.
      const Node counts = is_finite(corner.gap);
      const Node for_mean = select(counts, abs(corner.gap), 0);
      const Node for_least = select(counts, abs(corner.gap), infinity);
      if (corner.gap->extent == per_row) {
        const graph::Rows rows(*corner.gap->graph, weights_);
        results.insert(results.end(), {rows.average(for_mean), rows.least(for_least)});
      } else if (corner.gap->is_vector()) {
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

std::vector<std::uint32_t> Corners::parameters_at(std::size_t corner) const {
  return graph::parameters_of({&corners_[corner].gap, 1});
}

void Corners::set(std::size_t corner, double width, double lean) {
  corners_[corner].kernel->width = width;
  corners_[corner].kernel->lean = lean;
}

}  // namespace thetahat::solve
