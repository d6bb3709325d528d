#include "modelling/distributions/plain_arithmetic.hpp"

#include "base/numerics/operation.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/node_map.hpp"

namespace thetahat::distributions {
namespace {

/// The steps read places in one list, which holds the kernel's inputs and then their own results.
/// Input 0 is the place in `outputs`.
class StepsKernel final : public graph::Kernel {
 public:
  std::vector<PlainArithmetic::Step> steps;
  std::vector<std::uint32_t> outputs;

  void evaluate(const th_batch& batch) const override {
    const auto first = static_cast<std::size_t>(batch.inputs[0][0]);
    if (first == 0) {
      values_.clear();
      values_.reserve(batch.input_count + steps.size());
      for (std::size_t i = 0; i < batch.input_count; ++i) values_.push_back(*batch.inputs[i]);
      for (const auto& [operation, a, b] : steps)
        values_.push_back(compute(operation, values_[a], values_[b], 0));
    }
    for (std::size_t row = 0; row < batch.rows; ++row)
      batch.value[row] = values_[outputs[first + row]];
  }

 private:
  mutable std::vector<double> values_;
};

}  // namespace

bool PlainArithmetic::is_single(Term term) const {
  return is_step(term) || (term < graph_.size() && !graph_.node(term)->is_vector());
}

PlainArithmetic::Term PlainArithmetic::add(Step step) {
  steps_.push_back(step);
  return first_step + static_cast<Term>(steps_.size() - 1);
}

Node PlainArithmetic::node_of(Term term) {
  if (!is_step(term)) return graph_.node(term);
  const std::size_t place = term - first_step;
  if (nodes_.size() <= place) nodes_.resize(place + 1);
  if (!nodes_[place]) {
    const Step step = steps_[place];
    const Node a = node_of(step.a), b = node_of(step.b);
    nodes_[place] = apply(step.operation, a, b);
  }
  return nodes_[place];
}

Node PlainArithmetic::vector_of(std::span<const Term> terms) const {
  Nodes inputs{graph_.counter(terms.size())};
  graph::NodeMap<std::uint32_t> places;
  const auto list = [&](Term term) {
    if (is_step(term) || places.contains(graph_.node(term))) return;
    places.set(graph_.node(term), inputs.size());
    inputs.push_back(graph_.node(term));
  };
  for (const Step& step : steps_) {
    list(step.a);
    list(step.b);
  }
  for (const Term term : terms) list(term);

  const auto place_of = [&](Term term) -> std::uint32_t {
    return is_step(term) ? inputs.size() + (term - first_step) : places.at(graph_.node(term));
  };
  auto kernel = std::make_shared<StepsKernel>();
  kernel->steps.reserve(steps_.size());
  for (const Step& step : steps_)
    kernel->steps.push_back({step.operation, place_of(step.a), place_of(step.b)});
  for (const Term term : terms) kernel->outputs.push_back(place_of(term));
  return call(std::move(kernel), std::move(inputs));
}

}  // namespace thetahat::distributions
