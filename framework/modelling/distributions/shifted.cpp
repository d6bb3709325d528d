#include "modelling/distributions/shifted.hpp"

#include <cmath>

#include "modelling/distributions/censored.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/modified.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {
namespace {

/// A start leaves this part of the data's range between them and an end of the support. Closer in,
/// a search is drawn to the spike that many likelihoods have there (Smith 1985).
constexpr double start_clearance = 0.1;

class Shifted final : public Modified {
 public:
  Shifted(DistributionPointer inner, Node shift) : Modified(std::move(inner)), shift_(shift) {}

  std::string name() const override { return "shifted " + inner().name(); }

  std::vector<Argument> arguments() const override {
    std::vector<Argument> all = inner().arguments();
    all.push_back(shift_argument(shift_));
    return all;
  }

  DistributionPointer with_operands(Graph& other, NodeSpan operands) const override {
    return make_shifted(inner().with_operands(other, operands.first(operands.size() - 1)),
                        operands.back());
  }

  Support support() const override {
    const auto [lower, upper] = inner().support();
    return {lower->is_constant(-infinity) ? lower : lower + shift_,
            upper->is_constant(infinity) ? upper : upper + shift_};
  }

  Node log_density(Node x) const override { return inner().log_density(x - shift_); }
  Node log_cdf(Node x) const override { return inner().log_cdf(x - shift_); }
  Node log_survival(Node x) const override { return inner().log_survival(x - shift_); }
  Node quantile(Node p) const override { return moved(inner().quantile(p)); }
  Node entropy() const override { return inner().entropy(); }
  Nodes mean() const override { return {moved(distributions::mean(inner())[0])}; }
  Nodes variance() const override { return distributions::variance(inner()); }

  Nodes sample(Draws& draws) const override { return {moved(joint_sample(inner(), draws)[0])}; }
  Node off_open_ends(Node draw) const override { return draw; }

  RowLogLikelihood row_log_likelihood(NodeSpan x) const override {
    const Node excess = x[0] - shift_;
    const RowLogLikelihood own = inner_likelihood(excess);
    RowLogLikelihood row{select(own.possible, own.log_likelihood, -infinity), is_finite(x[0])};
    for (const SupportLimit& limit : own.limits) {
      if (limit.rows == excess) row.limits.push_back({moved(limit.end), limit.is_lower_end, x[0]});
    }
    return row;
  }

  Nodes start(NodeSpan x, const graph::Rows& rows, std::size_t attempt) const override {
    const Node shift = start_of_shift(x[0], rows);
    Nodes estimates = inner().start(std::array{x[0] - shift}, rows, attempt);
    estimates.push_back(shift);
    return estimates;
  }

 private:
  Node moved(Node x) const { return x ? x + shift_ : x; }

  Node start_of_shift(Node x, const graph::Rows& rows) const {
    const auto [lower, upper] = inner().support();
    const auto is_finite_end = [](Node end) {
      return !end->is_constant() || std::isfinite(end->number);
    };
    const auto known = [&](Node end) { return end->has_parameters() ? graph().constant(0) : end; };
    const Node least = rows.least(x - known(lower));
    const Node greatest = rows.greatest(x - known(upper));
    const Node range = rows.greatest(x) - rows.least(x);
    const Node clearance = select(less(0, range), start_clearance * range, 1);
    if (!is_finite_end(lower)) return is_finite_end(upper) ? greatest + clearance : rows.average(x);
    return is_finite_end(upper) && !upper->has_parameters() ? (least + greatest) / 2
                                                            : least - clearance;
  }

  Node shift_;
};

}  // namespace

Argument shift_argument(Node shift) { return {"shift of the outcome", Domain::real, {shift}}; }

DistributionPointer make_shifted(const DistributionPointer& inner, Node shift) {
  return beneath_censoring(inner, [&](DistributionPointer whole) {
    require_single_outcome(*whole, "an outcome less a parameter");
    if (whole->is_discrete()) {
      throw Unsupported("an outcome less a parameter needs a continuous distribution, which " +
                        whole->name() + " is not");
    }
    return std::make_shared<Shifted>(std::move(whole), shift);
  });
}

}  // namespace thetahat::distributions
