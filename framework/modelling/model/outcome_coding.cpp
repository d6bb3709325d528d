#include "modelling/model/outcome_coding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/distributions/censored.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::model {

compiler::Axis OutcomeCoding::categories(const compiler::Axis* known) {
  if (levels_) return compiler::Axis::of(levels_);
  const compiler::LevelsPointer values = compiler_.levels_of(outcome_, name_.where);
  const auto is_given = [&](Node x) { return compiler_.scope().is_given(x); };
  const bool has_length = known != nullptr && !known->levels;
  if (has_length || !outcome_.is_single() || !is_given(outcome_.nodes[0]) ||
      std::ranges::count(values->numbers, 0.0) > 0) {
    const double greatest = std::clamp(std::floor(values->numbers.back()), 0.0, 1e9);
    return {static_cast<std::size_t>(greatest) + 1};
  }
  // Shares that another column has labelled serve a column with only some of those values.
  const auto has_share = [&](double x) {
    return std::ranges::count(known->levels->numbers, x) > 0;
  };
  const bool is_served = known != nullptr && std::ranges::all_of(values->numbers, has_share);
  levels_ = is_served ? known->levels : values;
  return compiler::Axis::of(levels_);
}

compiler::LevelsPointer OutcomeCoding::levels(bool needs_order) {
  if (!levels_) levels_ = compiler_.levels_of(outcome_, name_.where);
  if (levels_->labels.size() < 2)
    throw InputError(name_.where, fmt::format("'{}' has only one level", name_.text),
                     "list all its levels in data.levels");
  if (needs_order && outcome_.text && levels_->labels.size() > 2 &&
      !compiler_.scope().has_ordered_levels(name_.text)) {
    throw InputError(name_.where,
                     fmt::format("the order of the levels of '{}' is not known", name_.text),
                     fmt::format("list {} from the lowest, as levels.{} in [data]",
                                 text::list_of(levels_->labels), name_.text));
  }
  return levels_;
}

Node OutcomeCoding::coded(std::size_t i, const distributions::Distribution& distribution) const {
  const std::size_t shares = distribution.category_count();
  const Node x = outcome_.nodes[i];
  const bool has_order = compiler_.scope().has_ordered_levels(name_.text);
  if (shares == 0 && outcome_.text && !(has_order && distribution.is_discrete())) {
    throw InputError(
        name_.where,
        fmt::format("'{}' is text, which {} cannot score", name_.text, distribution.name()),
        fmt::format("use categorical, or define an outcome such as y = {} == '{}'", name_.text,
                    outcome_.text->labels.back()));
  }
  if (shares == 0 || !levels_) return x;
  if (levels_->labels.size() != shares) {
    throw InputError(name_.where,
                     fmt::format("'{}' has {} levels, but this {} is for {}", name_.text,
                                 levels_->labels.size(), distribution.name(), shares),
                     "the levels are " + text::list_of(levels_->labels));
  }
  if (outcome_.text) return recoded(outcome_, levels_).nodes[i];
  compiler_.scope().note_categorical(x);
  return place_among(*levels_, x);
}

Observation with_open_ends(Observation observation, const compiler::Scope& scope) {
  if (!is_interval_censored(*observation.distribution)) return observation;
  const auto open = [&](Node& end, double limit) {
    if (const Node is_missing = scope.where_missing(end)) end = select(is_missing, limit, end);
  };
  open(observation.outcome, -infinity);
  open(observation.further_outcomes[0], infinity);
  return observation;
}

}  // namespace thetahat::model
