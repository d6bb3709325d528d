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

constexpr int most_factored_nodes = 100;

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
class StatementsAdapter::Quantity {
 public:
  Quantity(StatementsAdapter& owner, Node node)
      : owner_(owner),
        evaluator_(owner.functions_.evaluator()),
        transform_(owner.functions_.transform()),
        node_(node),
        depends_on_(transform_.coordinates_behind(graph::parameters_of({&node, 1}))),
        point_(depends_on_.size()),
        pick_(evaluator_.parameters().size()),
        by_coordinate_(point_.size()) {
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
    const std::size_t count = node_->is_vector() ? owner_.rows_.size() : 1;
    const bool has_values = owner_.error_.attempt([&] {
      const graph::Tape& tape = run(point, jacobian != nullptr);
      std::copy_n(lent(tape.result(0)), count, values);
      if (jacobian != nullptr) fill_jacobian(tape, count, jacobian);
    });
    if (!has_values) std::fill_n(values, count, not_a_number);
  }

  /// A result of the tape, on the rows that the plugin sees. It holds until the next call.
  const double* lent(const double* result) {
    if (!node_->is_vector() || !owner_.rows_.are_written_out()) return result;
    written_out_.resize(owner_.rows_.size());
    owner_.rows_.copy(result, written_out_.data());
    return written_out_.data();
  }

  const graph::Tape& run(const double* point, bool with_derivatives) {
    if (node_->has_parameters()) owner_.functions_.load_bounds();
    const bool is_known = epoch_ == evaluator_.epoch() &&
                          (version_ == transform_.version() || !node_->has_parameters()) &&
                          std::equal(point_.begin(), point_.end(), point) &&
                          (!with_derivatives || last_ == tapes_[1]);
    if (node_->has_parameters() && (with_derivatives || !is_known))
      transform_.to_parameters(point, evaluator_.parameters().data());
    if (is_known) return *last_;
    epoch_ = 0;
    last_ = &compiled(with_derivatives);
    last_->run();
    std::copy_n(point, point_.size(), point_.begin());
    epoch_ = evaluator_.epoch();
    version_ = transform_.version();
    if (node_->has_parameters()) ++owner_.evaluations_;
    return *last_;
  }

  graph::Tape& compiled(bool with_derivatives) {
    graph::Tape*& tape = tapes_[with_derivatives ? 1 : 0];
    if (tape != nullptr) return *tape;
    Nodes results{node_};
    for (const auto& [parameter, derivative] :
         with_derivatives ? graph::Differentiator().by_parameter(node_) : graph::Partials()) {
      parameters_.push_back(parameter->index);
      results.push_back(broadcast(derivative, node_->extent));
    }
    return *(tape = &evaluator_.compile(results));
  }

  /// The chain rule, from the derivatives by the parameters to those by the coordinates.
  void fill_jacobian(const graph::Tape& tape, std::size_t count, double* jacobian) {
    std::fill_n(jacobian, point_.size() * count, 0.0);
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      pick_[parameters_[k]] = 1;
      transform_.pull_back(pick_.data(), nullptr, by_coordinate_.data(), nullptr);
      pick_[parameters_[k]] = 0;
      const double* const by_parameter = lent(tape.result(k + 1));
      for (std::size_t j = 0; j < by_coordinate_.size(); ++j) {
        const double derivative = by_coordinate_[j];
        if (derivative == 0) continue;
        for (std::size_t i = 0; i < count; ++i)
          jacobian[j * count + i] += derivative * by_parameter[i];
      }
    }
  }

  StatementsAdapter& owner_;
  graph::Evaluator& evaluator_;
  model::Transform& transform_;
  Node node_;
  std::vector<std::uint8_t> depends_on_;
  std::array<graph::Tape*, 2> tapes_{};    ///< without and with the derivatives
  std::vector<std::uint32_t> parameters_;  ///< those that the derivatives are by
  graph::Tape* last_ = nullptr;
  std::uint64_t epoch_ = 0, version_ = 0;  ///< of the evaluator and the transform, at the last run
  std::vector<double> point_, pick_, by_coordinate_, written_out_;
};

StatementsAdapter::StatementsAdapter(ModelFunctions& functions, const LentRows& rows,
                                     DeferredError& error)
    : functions_(functions), rows_(rows), error_(error) {}

StatementsAdapter::~StatementsAdapter() = default;

th_quantity* StatementsAdapter::quantity_of(Node node) {
  if (!node) return nullptr;
  return &quantities_
              .emplace_back(std::make_unique<Quantity>(*this, functions_.kinks().smoothed(node)))
              ->table;
}

th_quantity* StatementsAdapter::predictor_of(Node node) {
  th_quantity* const quantity = quantity_of(node);
  const model::Model& model = functions_.structure().model;
  const auto is_own_coordinate = [&](std::uint32_t j) {
    return model.parameters[j].bounds.is_whole_line() && !model.parameters[j].has_dependent_bound();
  };
  const auto is_fixed = [](const graph::Partial& partial) {
    return !partial.value->has_parameters();
  };
  if (model.has_one_optimum && model.covariances.empty() &&
      std::ranges::all_of(graph::parameters_of({&node, 1}), is_own_coordinate) &&
      std::ranges::all_of(graph::Differentiator().of(node), is_fixed))
    quantity->flags |= TH_QUANTITY_LINEAR;
  return quantity;
}

const th_quantity* StatementsAdapter::factored_quantity_of(Node node) {
  th_quantity* const quantity = predictor_of(node);
  int budget = most_factored_nodes;
  if (const std::optional<Factors> factors = factors_of(node, budget)) {
    quantity->factor = quantity_of(factors->number);
    quantity->known = quantity_of(broadcast(factors->known, per_row));
  }
  return quantity;
}

void StatementsAdapter::add(const model::Observation& observation) {
  const distributions::Distribution& distribution = *observation.distribution;
  Statement& statement =
      statements_.emplace_back(Statement{*this, observation.distribution, distribution.name()});
  for (const Node operand : distribution.operands())
    statement.arguments.push_back(factored_quantity_of(operand));
  statement.table = {.size = sizeof(th_statement),
                     .argument_count = static_cast<std::uint32_t>(statement.arguments.size()),
                     .family = statement.family.c_str(),
                     .outcome = distribution.length() == 0
                                    ? quantity_of(broadcast(observation.outcome, per_row))
                                    : nullptr,
                     .arguments = statement.arguments.data(),
                     .context = &statement};
  statement.table.moment = [](void* context, std::uint32_t order) noexcept -> const th_quantity* {
    const Statement& self = *static_cast<Statement*>(context);
    return self.owner.error_.guard<const th_quantity*>(
        nullptr, [&] { return self.owner.quantity_of(moment_of(*self.distribution, order)); });
  };
  tables_.push_back(&statement.table);
}

}  // namespace thetahat::fit
