#include "inference/fit/statements_adapter.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/numerical.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"

namespace thetahat::fit {
namespace {

/// One number, times a function of the data alone.
struct Factors {
  Node number, known;
};

/// `budget` bounds the work on deep expressions that share their parts.
std::optional<Factors> factors_of(Node node, int& budget) {
  const Node one = node->graph->constant(1);
  if (!node->has_parameters()) return Factors{one, node};
  if (!node->is_vector()) return Factors{node, one};
  if (node->kind != graph::Kind::elementwise || --budget < 0) return std::nullopt;

  const numerics::Operation operation = node->operation;
  const Node a = node->inputs.front();
  const Node b = node->inputs.back();
  if (operation == numerics::Operation::exp &&
      (a->is(numerics::Operation::add) || a->is(numerics::Operation::subtract))) {
    const Node second = a->is(numerics::Operation::add) ? a->inputs[1] : -a->inputs[1];
    return factors_of(exp(a->inputs[0]) * exp(second), budget);
  }
  const std::optional<Factors> left = factors_of(a, budget);
  if (!left || operation == numerics::Operation::copy) return left;
  if (operation == numerics::Operation::sqrt || operation == numerics::Operation::abs) {
    return Factors{apply(operation, left->number), apply(operation, left->known)};
  }
  if (operation == numerics::Operation::power && !b->is_vector() && !b->has_parameters()) {
    return Factors{apply(operation, left->number, b), apply(operation, left->known, b)};
  }
  if (operation != numerics::Operation::multiply && operation != numerics::Operation::divide)
    return std::nullopt;
  const std::optional<Factors> right = factors_of(b, budget);
  if (!right) return std::nullopt;
  return Factors{apply(operation, left->number, right->number),
                 apply(operation, left->known, right->known)};
}

/// As th_statement's `moment`, but none in place of NULL.
Node moment_of(const distributions::Distribution& distribution, std::uint32_t order) {
  if (distribution.length() > 0 || order == 0) return {};
  const auto standardised_power = [order](const distributions::Distribution&, NodeSpan at, Node x) {
    const Node z = (x - at[0]) / at[1];
    Node power = z;
    for (std::uint32_t k = 1; k < order; ++k) power = power * z;
    return power;
  };
  try {
    const Node centre = mean(distribution)[0];
    const Node low = order == 1 ? centre : variance(distribution)[0];
    if (low->is_constant() && !std::isfinite(low->number)) return {};
    if (order <= 2) return checked(distribution, low);
    const Node high = expectation(distribution, {centre, sqrt(low)}, standardised_power);
    return select(is_finite(low), high, not_a_number);
  } catch (const distributions::Unsupported&) {
    return {};
  }
}

}  // namespace

/// It remembers its last evaluation, since the search, the checks and the errors all want the same.
class LentStatements::Quantity {
 public:
  Quantity(LentStatements& owner, Node node)
      : owner_(owner),
        node_(node),
        depends_on_(owner.coordinates_.dimension()),
        point_(depends_on_.size()),
        pick_(owner.evaluator_.parameters().size()),
        slopes_(point_.size()) {
    // A parameter without a coordinate of its own is a share, which moves with the other shares.
    const std::vector<std::uint32_t> parameters = graph::parameters_of({&node, 1});
    const model::Transform& coordinates = owner.coordinates_;
    for (std::size_t j = 0; j < depends_on_.size(); ++j) {
      const bool is_joint = coordinates.is_share(j) || coordinates.is_of_covariance(j);
      depends_on_[j] = is_joint
                           ? !parameters.empty()
                           : std::ranges::binary_search(parameters, coordinates.parameter_of(j));
    }
    table = {.size = sizeof(th_quantity),
             .flags = node->is_vector() ? TH_QUANTITY_BY_ROW : 0,
             .depends_on = depends_on_.data(),
             .context = this};
    table.evaluate = [](void* self, const double* point, double* values, double* jacobian) {
      static_cast<Quantity*>(self)->evaluate(point, values, jacobian);
    };
  }

  th_quantity table;

 private:
  void evaluate(const double* point, double* values, double* jacobian) noexcept {
    const std::size_t count = node_->is_vector() ? owner_.evaluator_.data().rows : 1;
    try {
      const graph::Tape& tape = run(point, jacobian != nullptr);
      std::copy_n(tape.result(0), count, values);
      if (jacobian != nullptr) fill_jacobian(tape, count, jacobian);
    } catch (...) {
      if (!owner_.failure_) owner_.failure_ = std::current_exception();
      std::fill_n(values, count, not_a_number);
    }
  }

  const graph::Tape& run(const double* point, bool with_slopes) {
    const bool is_known = epoch_ == owner_.epoch_ &&
                          std::equal(point_.begin(), point_.end(), point) &&
                          (!with_slopes || last_ == tapes_[1]);
    if (node_->has_parameters() && (with_slopes || !is_known)) {
      owner_.load_bounds_();
      owner_.coordinates_.to_parameters(point, owner_.evaluator_.parameters().data());
    }
    if (is_known) return *last_;
    epoch_ = 0;
    last_ = &compiled(with_slopes);
    last_->run();
    std::copy_n(point, point_.size(), point_.begin());
    epoch_ = owner_.epoch_;
    if (node_->has_parameters()) ++owner_.evaluations_;
    return *last_;
  }

  graph::Tape& compiled(bool with_slopes) {
    graph::Tape*& tape = tapes_[with_slopes ? 1 : 0];
    if (tape != nullptr) return *tape;
    Nodes results{node_};
    for (const auto& [parameter, slope] :
         with_slopes ? graph::Differentiator().by_parameter(node_) : graph::Partials()) {
      parameters_.push_back(parameter->index);
      results.push_back(broadcast(slope, node_->extent));
    }
    return *(tape = &owner_.evaluator_.compile(results));
  }

  /// The chain rule, from the derivatives by the parameters to those by the coordinates.
  void fill_jacobian(const graph::Tape& tape, std::size_t count, double* jacobian) {
    std::fill_n(jacobian, point_.size() * count, 0.0);
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      pick_[parameters_[k]] = 1;
      owner_.coordinates_.pull_back(pick_.data(), nullptr, slopes_.data(), nullptr);
      pick_[parameters_[k]] = 0;
      const double* const by_parameter = tape.result(k + 1);
      for (std::size_t j = 0; j < slopes_.size(); ++j) {
        const double slope = slopes_[j];
        if (slope == 0) continue;
        for (std::size_t i = 0; i < count; ++i) jacobian[j * count + i] += slope * by_parameter[i];
      }
    }
  }

  LentStatements& owner_;
  Node node_;
  std::vector<std::uint8_t> depends_on_;
  std::array<graph::Tape*, 2> tapes_{};    ///< without and with the derivatives
  std::vector<std::uint32_t> parameters_;  ///< those that the derivatives are by
  graph::Tape* last_ = nullptr;
  std::uint64_t epoch_ = 0;
  std::vector<double> point_, pick_, slopes_;
};

LentStatements::LentStatements(graph::Evaluator& evaluator, model::Transform& coordinates,
                               const solve::Corners& corners, std::exception_ptr& failure,
                               std::function<void()> load_bounds)
    : evaluator_(evaluator),
      coordinates_(coordinates),
      corners_(corners),
      failure_(failure),
      load_bounds_(std::move(load_bounds)) {}

LentStatements::~LentStatements() = default;

th_quantity* LentStatements::lend(Node node) {
  if (!node) return nullptr;
  return &quantities_.emplace_back(std::make_unique<Quantity>(*this, corners_.rounded(node)))
              ->table;
}

const th_quantity* LentStatements::lend_with_factors(Node node) {
  th_quantity* const quantity = lend(node);
  int budget = 100;
  if (const std::optional<Factors> factors = factors_of(node, budget)) {
    quantity->factor = lend(factors->number);
    quantity->known = lend(broadcast(factors->known, per_row));
  }
  return quantity;
}

void LentStatements::add(const model::Observation& observation) {
  const distributions::Distribution& distribution = *observation.distribution;
  Statement& statement =
      statements_.emplace_back(Statement{*this, observation.distribution, distribution.name()});
  for (const Node operand : distribution.operands())
    statement.arguments.push_back(lend_with_factors(operand));
  statement.table = {.size = sizeof(th_statement),
                     .argument_count = static_cast<std::uint32_t>(statement.arguments.size()),
                     .family = statement.family.c_str(),
                     .outcome = distribution.length() == 0
                                    ? lend(broadcast(observation.outcome, per_row))
                                    : nullptr,
                     .arguments = statement.arguments.data(),
                     .context = &statement};
  statement.table.moment = [](void* context, std::uint32_t order) noexcept -> const th_quantity* {
    const Statement& self = *static_cast<Statement*>(context);
    try {
      return self.owner.lend(moment_of(*self.distribution, order));
    } catch (...) {
      if (!self.owner.failure_) self.owner.failure_ = std::current_exception();
      return nullptr;
    }
  };
  tables_.push_back(&statement.table);
}

}  // namespace thetahat::fit
