#include "modelling/distributions/family.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <string_view>

#include "base/loader/abi_growth.hpp"
#include "base/loader/plugin_call.hpp"
#include "modelling/distributions/formula_builder.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {
namespace {

/// Beyond this many argument elements, a search costs less than writing out their covariance. A
/// search for a matrix costs far more, so there the covariance comes as one vector.
constexpr std::size_t most_closed_form_operands = 64;
constexpr std::size_t most_closed_form_operands_with_matrix = 2000;

std::string text_of(const char* optional) { return optional != nullptr ? optional : ""; }

/// The step from an open end to a number that is surely inside. It is never subnormal, as
/// arithmetic on those numbers is slow and loses digits.
Node step_inside(Node end) {
  using Limits = std::numeric_limits<double>;
  const Node half_spacing = abs(end) * (Limits::epsilon() / 2 * (1 + Limits::epsilon()));
  return select(is_finite(end), larger(half_spacing, Limits::min()), 0);
}

class Family final : public Distribution {
 public:
  Family(Graph& graph, const th_distribution& family, std::vector<Nodes> arguments)
      : Distribution(graph), family_(family), arguments_(std::move(arguments)) {}

  std::string name() const override { return family_.name; }
  bool is_discrete() const override { return has(TH_DISTRIBUTION_DISCRETE); }

  std::size_t length() const override { return has(TH_DISTRIBUTION_VECTOR) ? array_length() : 0; }
  std::size_t category_count() const override {
    if (has(TH_DISTRIBUTION_CATEGORIES)) return array_length() + 1;
    return has(TH_DISTRIBUTION_VECTOR) || !takes(Domain::simplex) ? 0 : array_length();
  }

  std::uint32_t outcome_form() const override { return family_.outcome_form; }
  bool has_one_optimum(bool if_censored) const override {
    return has(if_censored ? TH_DISTRIBUTION_ONE_OPTIMUM_IF_CENSORED : TH_DISTRIBUTION_ONE_OPTIMUM);
  }

  std::vector<Argument> arguments() const override {
    std::vector<Argument> all;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const th_argument& argument = *family_.arguments[i];
      all.push_back({fmt::format("{} of {}", argument.name, family_.name), domain_of(argument),
                     arguments_[i], text_of(argument.at_lower_edge),
                     text_of(argument.at_upper_edge), argument.form, loader::links_of(argument)});
    }
    return all;
  }

  DistributionPointer with_operands(Graph& other, NodeSpan operands) const override {
    std::vector<Nodes> arguments = arguments_;
    auto next = operands.begin();
    for (Nodes& elements : arguments) {
      for (Node& element : elements) element = *next++;
    }
    return make_family(other, family_, std::move(arguments));
  }

  Support support() const override {
    const Nodes ends = build(TH_SUPPORT, {.arguments = arguments_, .output_count = 2});
    if (ends.empty()) return {graph().constant(-infinity), graph().constant(infinity)};
    return {ends[0], ends[1]};
  }

  Node log_density(Node x) const override { return at_point(TH_LOG_DENSITY, x); }
  Node log_cdf(Node x) const override { return tail(TH_LOG_CDF, TH_LOG_SURVIVAL, x); }
  Node log_survival(Node x) const override { return tail(TH_LOG_SURVIVAL, TH_LOG_CDF, x); }
  Node quantile(Node p) const override { return at_point(TH_QUANTILE, p); }
  Node entropy() const override { return one(TH_ENTROPY, {}); }
  Node outcome_sum() const override { return one(TH_OUTCOME_SUM, {}); }

  Nodes sample(Draws& draws) const override {
    return build(TH_SAMPLE, {arguments_, {}, width(), &draws});
  }
  Node off_open_ends(Node draw) const override {
    if (is_discrete() || !has(TH_DISTRIBUTION_OPEN_BELOW | TH_DISTRIBUTION_OPEN_ABOVE)) return draw;
    const auto [lower, upper] = support();
    if (has(TH_DISTRIBUTION_OPEN_BELOW)) draw = larger(draw, lower + step_inside(lower));
    return has(TH_DISTRIBUTION_OPEN_ABOVE) ? smaller(draw, upper - step_inside(upper)) : draw;
  }
  Nodes mean() const override { return build(TH_MEAN, {arguments_, {}, width()}); }
  Nodes variance() const override {
    return build(TH_VARIANCE, {arguments_, {}, triangle_size(width())});
  }

  Node joint_log_density(NodeSpan x) const override {
    const RowLogLikelihood inside = likelihood_within(x, false, false);
    Node is_number = graph().constant(1);
    for (const Node element : x) is_number = both(is_number, equal(element, element));
    return select(inside.possible, inside.log_likelihood,
                  select(is_number, -infinity, not_a_number));
  }

  Node kl(const Distribution& other) const override {
    const auto* twin = dynamic_cast<const Family*>(&other);
    const Nodes theirs = other.operands();
    const bool alike =
        twin != nullptr && &twin->family_ == &family_ && theirs.size() == operands().size();
    return alike ? one(TH_KL, theirs) : Node();
  }

  RowLogLikelihood row_log_likelihood(NodeSpan x) const override {
    return likelihood_within(x, has(TH_DISTRIBUTION_OPEN_BELOW), has(TH_DISTRIBUTION_OPEN_ABOVE));
  }

  std::string complaint() const override {
    const Node sum = outcome_sum();
    if (!sum) return Distribution::complaint();
    return Distribution::complaint() + (sum->is_constant()
                                            ? fmt::format(", or does not sum to {}", sum->number)
                                            : ", or does not have the right sum");
  }

  Nodes start(NodeSpan x, const graph::Rows& rows, std::size_t /*attempt*/) const override {
    const std::size_t count = operands().size();
    Nodes estimates = estimate(TH_START, x, rows, count);
    if (estimates.empty()) estimates = closed_form(x, rows);
    estimates.resize(count);
    return estimates;
  }

  Nodes closed_form(NodeSpan x, const graph::Rows& rows) const override {
    const std::size_t count = operands().size();
    const std::size_t most = takes(Domain::covariance) ? most_closed_form_operands_with_matrix
                                                       : most_closed_form_operands;
    if (count > most) return {};
    const std::size_t joined = count > most_closed_form_operands ? count * count : 0;
    return build(TH_MLE, {known_arguments(),
                          {x.begin(), x.end()},
                          count + count * count + 1,
                          nullptr,
                          &rows,
                          count,
                          joined});
  }

 private:
  bool has(std::uint32_t flag) const { return (family_.flags & flag) != 0; }

  bool takes(Domain domain) const {
    return std::ranges::any_of(std::span(family_.arguments, family_.argument_count),
                               [&](const th_argument* one) { return domain_of(*one) == domain; });
  }

  /// The length of the first argument that is a vector, or the side of the first that is a matrix.
  std::size_t array_length() const {
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const Domain domain = domain_of(*family_.arguments[i]);
      if (domain == Domain::covariance) return triangle_side(arguments_[i].size());
      if (is_array(domain)) return arguments_[i].size();
    }
    return 0;
  }

  /// The numbers in one outcome.
  std::size_t width() const { return std::max<std::size_t>(length(), 1); }

  RowLogLikelihood likelihood_within(NodeSpan x, bool is_open_below, bool is_open_above) const {
    RowLogLikelihood row{one(TH_LOG_DENSITY, {x.begin(), x.end()}), graph().constant(1)};
    const auto [lower, upper] = support();
    for (const Node element : x) {
      row.possible = both(row.possible, is_finite(element));
      if (is_discrete() && !element->is_logical) {
        row.possible = both(row.possible, equal(element, floor(element)));
      }
      row.confine(element, lower, true, is_open_below);
      row.confine(element, upper, false, is_open_above);
    }
    if (const Node sum = outcome_sum(); sum && sum->has_parameters()) {
      row.log_likelihood = select(sums_to(x, sum), row.log_likelihood, -infinity);
    } else if (sum) {
      row.possible = both(row.possible, sums_to(x, sum));
    }
    return row;
  }

  /// The outputs of the formula `id`, or nothing if the family lacks that formula.
  Nodes build(std::string_view id, const FormulaRequest& request) const {
    for (const th_formula* formula : std::span(family_.formulas, family_.formula_count)) {
      if (id != formula->id) continue;
      try {
        return build_formula(graph(), *formula, request);
      } catch (const loader::PluginError& error) {
        throw Unsupported(fmt::format("the formula {} of {} failed: {}", id, name(), error.what()));
      }
    }
    return {};
  }

  Node one(std::string_view id, Nodes inputs) const {
    const Nodes outputs = build(id, {arguments_, std::move(inputs)});
    return outputs.empty() ? Node() : outputs[0];
  }

  Node at_point(std::string_view id, Node x) const {
    require_single_outcome(*this, "this");
    return one(id, {x});
  }

  Node tail(std::string_view id, std::string_view other_id, Node x) const {
    if (const Node direct = at_point(id, x)) return direct;
    if (const Node other = at_point(other_id, x)) return log1mexp(other);
    throw Unsupported(fmt::format("{} has no distribution function, which this needs", name()));
  }

  Nodes estimate(std::string_view id, NodeSpan x, const graph::Rows& rows,
                 std::size_t count) const {
    return build(id, {known_arguments(), {x.begin(), x.end()}, count, nullptr, &rows});
  }

  std::vector<Nodes> known_arguments() const {
    std::vector<Nodes> known = arguments_;
    for (Nodes& elements : known) {
      for (Node& element : elements) {
        if (element->has_parameters()) element = graph().constant(not_a_number);
      }
    }
    return known;
  }

  const th_distribution& family_;
  std::vector<Nodes> arguments_;
};

}  // namespace

Domain domain_of(const th_argument& argument) {
  static_assert(static_cast<std::uint32_t>(Domain::covariance) == TH_DOMAIN_COVARIANCE);
  return static_cast<Domain>(argument.domain);
}

DistributionPointer make_family(Graph& graph, const th_distribution& family,
                                std::vector<Nodes> arguments) {
  return std::make_shared<Family>(graph, family, std::move(arguments));
}

}  // namespace thetahat::distributions
