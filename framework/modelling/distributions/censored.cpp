#include "modelling/distributions/censored.hpp"

#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/modified.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {
namespace {

class PartlyObserved : public Modified {
 public:
  using Modified::Modified;

  /// The same censoring of another distribution.
  virtual DistributionPointer around(DistributionPointer other) const = 0;

  bool has_one_optimum(bool /*if_censored*/) const final { return inner().has_one_optimum(true); }

  Node log_density(Node /*x*/) const override { refuse(); }
  Node log_cdf(Node /*x*/) const final { refuse(); }
  Node log_survival(Node /*x*/) const final { refuse(); }
  Nodes sample(Draws& /*draws*/) const final { refuse(); }
  Nodes mean() const final { refuse(); }

 protected:
  /// Whether the interval from `low` to `high` can have probability. A censored value may lie
  /// outside the support, so long as its interval overlaps the support.
  Node leaves_room(Node low, Node high) const {
    if (low->has_parameters()) return at_most(-infinity, high);
    if (high->has_parameters()) return at_most(-infinity, low);
    return is_discrete() ? at_most(ceil(low), high) : less(low, high);
  }

  /// The start that treats censored values as exact, wherever the family could have given them.
  Nodes start_as_if_exact(Node x, const graph::Rows& rows, std::size_t attempt) const {
    const Node usable = inner_likelihood(x).possible;
    const Node stand_in = select(usable, x, rows.greatest(select(usable, x, -infinity)));
    return inner().start(std::array{stand_in}, rows, attempt);
  }

 private:
  [[noreturn]] static void refuse() {
    throw Unsupported(
        "a censored distribution can only be scored, in a model; to simulate censoring, draw the "
        "value and define, say, time = min(life, 3); alive = life >= 3");
  }
};

class Censored final : public PartlyObserved {
 public:
  Censored(DistributionPointer inner, Node right, Node left)
      : PartlyObserved(std::move(inner)), right_(right), left_(left) {}

  std::string name() const override { return "censored " + inner().name(); }

  std::vector<Argument> arguments() const override {
    std::vector<Argument> all = inner().arguments();
    all.push_back({"right of censored", Domain::flag, {right_}});
    all.push_back({"left of censored", Domain::flag, {left_}});
    return all;
  }

  DistributionPointer with_operands(Graph& other, NodeSpan operands) const override {
    const std::size_t inner_count = operands.size() - 2;
    return make_censored(inner().with_operands(other, operands.first(inner_count)),
                         operands[inner_count], operands.back());
  }

  DistributionPointer around(DistributionPointer other) const override {
    return make_censored(std::move(other), right_, left_);
  }

  Node log_density(Node x) const override { return observed(x, inner().log_density(x)); }

  RowLogLikelihood row_log_likelihood(NodeSpan outcome) const override {
    const Node x = outcome[0];
    RowLogLikelihood row = inner_likelihood(x);
    row.log_likelihood = observed(x, row.log_likelihood);
    const auto [lower, upper] = support();
    row.possible = select(right_, both(negation(left_), leaves_room(x, upper)),
                          select(left_, leaves_room(lower, x), row.possible));
    for (SupportLimit& limit : row.limits) {
      limit.rows = limit.is_lower_end ? select(right_, infinity, limit.rows)
                                      : select(left_, -infinity, limit.rows);
    }
    return row;
  }

  Nodes start(NodeSpan x, const graph::Rows& rows, std::size_t attempt) const override {
    Nodes estimates = start_as_if_exact(x[0], rows, attempt);
    estimates.resize(estimates.size() + 2);
    return estimates;
  }

 private:
  Node observed(Node x, Node exact) const {
    if (!left_->is_constant(0)) exact = select(left_, distributions::log_cdf(inner(), x), exact);
    return right_->is_constant(0) ? exact : select(right_, log_at_least(inner(), x), exact);
  }

  Node right_, left_;
};

class IntervalCensored final : public PartlyObserved {
 public:
  using PartlyObserved::PartlyObserved;

  std::string name() const override { return "interval-censored " + inner().name(); }
  std::size_t length() const override { return 2; }
  std::vector<Argument> arguments() const override { return inner().arguments(); }

  DistributionPointer with_operands(Graph& other, NodeSpan operands) const override {
    return make_interval_censored(inner().with_operands(other, operands));
  }

  DistributionPointer around(DistributionPointer other) const override {
    return make_interval_censored(std::move(other));
  }

  Node joint_log_density(NodeSpan ends) const override {
    return observed(ends, distributions::log_density(inner(), ends[0]));
  }

  RowLogLikelihood row_log_likelihood(NodeSpan ends) const override {
    const Node from = ends[0];
    const Node to = ends[1];
    RowLogLikelihood row = inner_likelihood(from);
    row.log_likelihood = observed(ends, row.log_likelihood);
    const auto [lower, upper] = support();
    const Node overlaps =
        both(leaves_room(from, to), both(leaves_room(from, upper), leaves_room(lower, to)));
    row.possible = select(equal(from, to), row.possible, overlaps);

    // The support must start before each interval ends, and end after each one starts.
    std::erase_if(row.limits, [](const SupportLimit& limit) { return limit.is_lower_end; });
    for (const SupportLimit& limit : inner_likelihood(to).limits) {
      if (limit.is_lower_end) row.limits.push_back(limit);
    }
    return row;
  }

  std::string complaint() const override {
    return "is in the wrong order, or is outside the support of " + inner().name();
  }

  /// Starts from each interval's middle, or from its one finite end.
  Nodes start(NodeSpan ends, const graph::Rows& rows, std::size_t attempt) const override {
    const Node from = select(is_finite(ends[0]), ends[0], ends[1]);
    const Node to = select(is_finite(ends[1]), ends[1], ends[0]);
    const Node middle = from + 0.5 * (to - from);
    return start_as_if_exact(is_discrete() ? ceil(middle) : middle, rows, attempt);
  }

 private:
  Node observed(NodeSpan ends, Node exact) const {
    return select(equal(ends[0], ends[1]), exact,
                  distributions::log_between(inner(), ends[0], ends[1]));
  }
};

}  // namespace

DistributionPointer make_censored(DistributionPointer inner, Node right, Node left) {
  require_single_outcome(*inner, "censored");
  return std::make_shared<Censored>(std::move(inner), right, left);
}

DistributionPointer make_interval_censored(DistributionPointer inner) {
  require_single_outcome(*inner, "interval_censored");
  return std::make_shared<IntervalCensored>(std::move(inner));
}

bool is_interval_censored(const Distribution& distribution) {
  const std::vector<DistributionPointer> parts = distribution.parts();
  return dynamic_cast<const IntervalCensored*>(&distribution) != nullptr ||
         (!parts.empty() && is_interval_censored(*parts[0]));
}

DistributionPointer beneath_censoring(const DistributionPointer& distribution,
                                      const Change& change) {
  const auto* censoring = dynamic_cast<const PartlyObserved*>(distribution.get());
  if (censoring == nullptr) return change(distribution);
  return censoring->around(beneath_censoring(censoring->parts()[0], change));
}

}  // namespace thetahat::distributions
