#include "modelling/model/constraints/dependent_bounds.hpp"

#include <algorithm>
#include <cmath>

#include "modelling/graph/derivatives.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::model {
namespace {

/// The parameters with dependent bounds, each after those that it reads.
std::vector<std::uint32_t> in_order_of_dependence(std::span<const compiler::Parameter> parameters) {
  std::vector<std::uint32_t> order, pending;
  std::vector<bool> is_placed(parameters.size());
  const auto is_waiting = [&](std::uint32_t i) {
    return !is_placed[i] && parameters[i].has_dependent_bound();
  };
  for (std::uint32_t i = parameters.size(); i-- > 0;) {
    if (is_waiting(i)) pending.push_back(i);
  }
  while (!pending.empty()) {
    const std::uint32_t next = pending.back();
    const std::vector<std::uint32_t> reads = parameters[next].bounding_parameters();
    if (const auto first = std::ranges::find_if(reads, is_waiting); first != reads.end()) {
      pending.push_back(*first);
      continue;
    }
    pending.pop_back();
    if (!is_placed[next]) order.push_back(next);
    is_placed[next] = true;
  }
  return order;
}

/// Appends `end`, its gradient and its Hessian.
void append_expansion(Node end, const std::vector<std::uint32_t>& reads, Nodes& results) {
  graph::Differentiator differentiator;
  const auto append_gradient = [&](Node node) {
    const std::size_t first = results.size();
    results.resize(first + reads.size(), end->graph->constant(0));
    for (const auto& [parameter, derivative] : differentiator.by_parameter(node))
      results[first + (std::ranges::find(reads, parameter->index) - reads.begin())] = derivative;
  };
  results.push_back(end);
  const std::size_t gradient = results.size();
  append_gradient(end);
  for (std::size_t k = 0; k < reads.size(); ++k) append_gradient(results[gradient + k]);
}

}  // namespace

struct DependentBounds::Machine {
  explicit Machine(std::size_t parameter_count) : evaluator(no_data, parameter_count) {}

  graph::DataSet no_data;
  graph::Evaluator evaluator;
};

DependentBounds::DependentBounds(std::span<const compiler::Parameter> parameters,
                                 const std::vector<std::uint32_t>& parameter_of) {
  for (const std::uint32_t i : in_order_of_dependence(parameters)) {
    if (!machine_) machine_ = std::make_shared<Machine>(parameters.size());
    const Node lower = parameters[i].dependent_lower;
    const Node upper = parameters[i].dependent_upper;
    Graph& graph = *(lower ? lower : upper)->graph;
    const std::vector<std::uint32_t> reads = parameters[i].bounding_parameters();
    Nodes results;
    append_expansion(lower ? lower : graph.constant(-infinity), reads, results);
    append_expansion(upper ? upper : graph.constant(infinity), reads, results);
    entries_.push_back({.parameter = i,
                        .coordinate = static_cast<std::size_t>(
                            std::ranges::lower_bound(parameter_of, i) - parameter_of.begin()),
                        .reads = reads,
                        .tape = &machine_->evaluator.compile(results),
                        .ends = std::vector<double>(results.size()),
                        .slopes = std::vector<double>(reads.size())});
  }
}

graph::Bounds DependentBounds::load(Entry& entry, const double* parameters,
                                    graph::Bounds constant) {
  for (const std::uint32_t i : entry.reads) machine_->evaluator.parameters()[i] = parameters[i];
  entry.tape->run();
  for (std::size_t k = 0; k < entry.ends.size(); ++k) entry.ends[k] = entry.tape->number(k);
  const std::size_t half = entry.ends.size() / 2;
  const auto replace = [&](std::size_t first, double value) {
    std::fill_n(&entry.ends[first], half, 0.0);
    entry.ends[first] = value;
  };
  if (*entry.lower() < constant.lower) replace(0, constant.lower);
  if (*entry.upper() > constant.upper) replace(half, constant.upper);
  if (*entry.lower() <= *entry.upper()) return {*entry.lower(), *entry.upper()};
  return {not_a_number, not_a_number};
}

void DependentBounds::place(Entry& entry, double coordinate) {
  const bool has_lower = *entry.lower() > -infinity;
  const bool has_both = has_lower && *entry.upper() < infinity;
  const double share = has_both ? 1 / (1 + std::exp(-coordinate)) : has_lower ? 0 : 1;
  entry.upper_share = share;
  entry.share_slope = share * (1 - share);
  for (std::size_t k = 0; k < entry.slopes.size(); ++k)
    entry.slopes[k] = (1 - share) * entry.lower()[1 + k] + share * entry.upper()[1 + k];
}

void DependentBounds::pass_back(double* gradient) const {
  for (std::size_t e = entries_.size(); e-- > 0;) {
    const Entry& entry = entries_[e];
    for (std::size_t k = 0; k < entry.reads.size(); ++k) {
      if (entry.slopes[k] != 0)
        gradient[entry.reads[k]] += entry.slopes[k] * gradient[entry.parameter];
    }
  }
}

void DependentBounds::pass_on(double* change, std::size_t stride) const {
  for (const Entry& entry : entries_) {
    for (std::size_t k = 0; k < entry.reads.size(); ++k)
      change[entry.parameter * stride] += entry.slopes[k] * change[entry.reads[k] * stride];
  }
}

void DependentBounds::add_curvature(const double* gradient, const JacobianRow& row_of,
                                    double* point_hessian, std::size_t dimension) const {
  for (const Entry& entry : entries_) {
    const std::size_t count = entry.reads.size();
    const double weight = gradient[entry.parameter];
    for (std::size_t k = 0; k < count; ++k) {
      const double mixed = entry.share_slope * (entry.upper()[1 + k] - entry.lower()[1 + k]);
      if (mixed != 0) {
        const std::vector<double> row = row_of(entry.reads[k]);
        for (std::size_t j = 0; j < dimension; ++j) {
          point_hessian[entry.coordinate * dimension + j] += weight * mixed * row[j];
          point_hessian[j * dimension + entry.coordinate] += weight * mixed * row[j];
        }
      }
      for (std::size_t l = 0; l < count; ++l) {
        const std::size_t place = 1 + count + k * count + l;
        const double second = (1 - entry.upper_share) * entry.lower()[place] +
                              entry.upper_share * entry.upper()[place];
        if (second == 0) continue;
        const std::vector<double> left = row_of(entry.reads[k]), right = row_of(entry.reads[l]);
        for (std::size_t a = 0; a < dimension; ++a) {
          for (std::size_t b = 0; b < dimension && left[a] != 0; ++b)
            point_hessian[a * dimension + b] += weight * second * left[a] * right[b];
        }
      }
    }
  }
}

void DependentBounds::add_log_widths(double* gradient, double* hessian, std::size_t size) const {
  for (const Entry& entry : entries_) {
    const double width = *entry.upper() - *entry.lower();
    if (width == infinity) continue;
    const auto relative = [&](std::size_t place) {
      return (entry.upper()[place] - entry.lower()[place]) / width;
    };
    const std::size_t count = entry.reads.size();
    for (std::size_t k = 0; k < count; ++k) {
      gradient[entry.reads[k]] += relative(1 + k);
      for (std::size_t l = 0; l < count && hessian != nullptr; ++l) {
        hessian[entry.reads[k] * size + entry.reads[l]] +=
            relative(1 + count + k * count + l) - relative(1 + k) * relative(1 + l);
      }
    }
  }
}

}  // namespace thetahat::model
